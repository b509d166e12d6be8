package external

import (
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

func FuzzReply(f *testing.F) {
	f.Add(`{"now": 2, "events": [{"timestamp": 1.5, "type": "EXECUTE_JOB", "data": {"job_id": "w0!1", "alloc": "0-1"}}]}`,
		"0-1 5")
	f.Add(`{"now": 1, "events": [{"timestamp": 1, "type": "CALL_ME_LATER", "data": {"timestamp": 9}}]}`, "7 2-3")
	f.Fuzz(func(t *testing.T, reply, alloc string) {
		const asked = clock.Time(clock.Second)
		decisions, done, err := readReply([]byte(reply), asked)
		outOfRange := func(d decision) bool { return d.at < asked || d.at > done }
		if err == nil && (done < asked || slices.ContainsFunc(decisions, outOfRange)) {
			t.Errorf("decisions %+v, done at %v", decisions, done)
		}
		resources, err := readAlloc(alloc, 3, 8)
		if err == nil && (len(resources) != 3 || slices.Min(resources) < 0 || slices.Max(resources) >= 8) {
			t.Errorf("resources %v", resources)
		}
	})
}
