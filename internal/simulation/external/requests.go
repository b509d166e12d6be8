package external

import (
	"encoding/json"
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/nodes"
)

type object = map[string]any

// An event is news for the scheduler.
type event struct {
	Timestamp json.Number `json:"timestamp"`
	Type      string      `json:"type"`
	Data      object      `json:"data"`
}

// seconds writes a time exactly, and always with a point, since a scheduler's parser may refuse 10 as a float.
func seconds[T clock.Time | clock.Duration](t T) json.Number {
	text := quantity.AppendInt(nil, int64(t/T(clock.Second)))
	return json.Number(fmt.Appendf(text, ".%06d", int64(t%T(clock.Second))))
}

// beginning is the data of SIMULATION_BEGINS. It has every member that batsched and pybatsim read, with the
// optional features off.
func beginning(node string, spec *nodes.Spec) object {
	type resource struct {
		ID             int      `json:"id"`
		Name           string   `json:"name"`
		State          string   `json:"state"`
		Properties     struct{} `json:"properties"`
		ZoneProperties struct{} `json:"zone_properties"`
	}
	cores := make([]resource, spec.Capacity())
	for i := range cores {
		cores[i] = resource{ID: i, Name: fmt.Sprint(node, "-", i), State: "idle"}
	}
	return object{
		"nb_resources": len(cores), "nb_compute_resources": len(cores), "nb_storage_resources": 0,
		"compute_resources": cores, "storage_resources": []resource{},
		"allow_compute_sharing": false, "allow_storage_sharing": false,
		"workloads": object{}, "profiles": object{},
		"config": object{
			"redis-enabled": false, "redis-hostname": "", "redis-port": 0, "redis-prefix": "",
			"profiles-forwarded-on-submission": false, "profile-reuse-enabled": false,
			"dynamic-jobs-enabled": false, "dynamic-jobs-acknowledged": false,
			"forward-unknown-events": false, "sched-config": "",
		},
	}
}

// submission is the data of JOB_SUBMITTED. It names a profile and does not give it, since that would reveal the
// true run time.
func submission(id string, b *nodes.Booking) object {
	return object{"job_id": id, "job": object{
		"id": id, "subtime": seconds(b.Submit), "res": b.Held, "walltime": seconds(b.Length), "profile": "unknown",
	}}
}

func completion(id, alloc string, killed bool) object {
	state, code := "COMPLETED_SUCCESSFULLY", 0
	if killed {
		state, code = "COMPLETED_WALLTIME_REACHED", -1
	}
	return object{"job_id": id, "job_state": state, "return_code": code, "alloc": alloc}
}
