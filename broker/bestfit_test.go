package broker

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

type vectorRequest struct {
	Agent string
	Free  int64
	Types []string
}

type vectorJob struct {
	ID   int
	Size int64
	Type string
}

// The vectors restate the tests of oncue (Apache-2.0), with cases added.
func TestBestFitVectors(t *testing.T) {
	var file struct {
		Cases []struct {
			Name, Scheduler string
			Requests        []vectorRequest
			Jobs            []vectorJob
			Assigned        map[string][]int
			Waiting         []int
		}
	}
	text, _ := os.ReadFile("testdata/capacity-broker-cases.json")
	if err := json.Unmarshal(text, &file); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, c := range file.Cases {
		if c.Scheduler != "best-fit" {
			continue
		}
		var bids []bid
		for _, r := range c.Requests {
			first := slices.IndexFunc(c.Requests, func(o vectorRequest) bool { return o.Agent == r.Agent })
			bids = append(bids, bid{clock.ActorID(first), r.Free})
		}
		assigned, waiting := map[string][]int{}, []int{}
		size := func(j vectorJob, node clock.ActorID) (int64, bool) {
			return j.Size, c.Requests[node].Types == nil || slices.Contains(c.Requests[node].Types, j.Type)
		}
		for _, j := range bestFit(c.Jobs, bids, size, nil, func(j vectorJob, node clock.ActorID) {
			assigned[c.Requests[node].Agent] = append(assigned[c.Requests[node].Agent], j.ID)
		}) {
			waiting = append(waiting, j.ID)
		}
		checked++
		if !reflect.DeepEqual(assigned, c.Assigned) || !slices.Equal(waiting, c.Waiting) {
			t.Errorf("%s: assigned %v and left %v, want %v and %v", c.Name, assigned, waiting, c.Assigned, c.Waiting)
		}
	}
	if checked != 9 {
		t.Errorf("%d cases were checked, want 9", checked)
	}
}
