package nodes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/outage"
)

// expectExecutions runs some jobs on the first node, and compares each one's start and finish in order of ending.
func expectExecutions(t *testing.T, grid *Grid, parts Parts, jobs jobList, want string) {
	t.Helper()
	records, err := runByHand(t, grid, parts, jobs)
	var spans []string
	for _, o := range recordsOf[*Outcome](records) {
		spans = append(spans, fmt.Sprint(o.Start, "-", o.Finish))
	}
	if got := strings.Join(spans, " "); err != nil || got != want {
		t.Errorf("the jobs ran %s, want %s (error %v)", got, want, err)
	}
}

func TestJobsThatShareACoreEachGetHalfOfIt(t *testing.T) {
	grid := newLine()
	grid.Specs[0].Shared = true
	jobs := jobList{newJob(0, 0, 10*clock.Second), newJob(1, seconds(4), 2*clock.Second)}
	expectExecutions(t, grid, local((*Cluster).Share), jobs, "4s-8s 0s-12s")
}

func TestAJobWaitsForItsHostToWakeUnlessThatHasNotStoppedYet(t *testing.T) {
	grid := newLine()
	grid.Specs[0].Power = &energy.Power{Idle: 1, Epsilon: 2, Full: 2}
	grid.Specs[0].Sleep = &energy.Sleep{After: 5 * clock.Second}
	grid.Specs[0].Sleep.Boot.Takes = 3 * clock.Second
	// The host would stop at 6 s, just as the second job comes, and does stop at 12 s.
	jobs := jobList{newJob(0, 0, clock.Second), newJob(1, seconds(6), clock.Second), newJob(2, seconds(20), clock.Second)}
	expectExecutions(t, grid, local((*Cluster).Start), jobs, "0s-1s 6s-7s 23s-24s")
}

func TestAJobThatAnOutageInterruptsRunsAgainBeforeOneThatCameMeanwhile(t *testing.T) {
	grid := newLine()
	takeDown(grid, 0, outage.Span{From: seconds(4), To: seconds(20)})
	jobs := jobList{newJob(0, 0, 10*clock.Second), newJob(1, seconds(5), clock.Second)}
	expectExecutions(t, grid, local((*Cluster).Reserve), jobs, "20s-30s 30s-31s")
}

func TestAPoolSaysWhatIsOversoldUntilItIsReleased(t *testing.T) {
	needs := func(key Key) *Needs { return &Needs{key.Position} }
	spec := &Spec{Hosts: 2, Memory: 4, Pooled: true, Resources: []Resource{{Name: "gpu", Count: 3}}, NeedsOf: needs}
	pool := newPoolState(0, &Grid{Specs: []*Spec{spec}})
	job := func(gpus int64, memory Bytes) *Job {
		return &Job{Request: Request{Key: Key{Position: gpus}, Memory: memory}}
	}
	if oversold := pool.launch(job(2, 6), 1); oversold != "" {
		t.Fatalf("the first job oversells %s", oversold)
	}
	for want, j := range map[string]*Job{"gpu": job(2, 0), "memory": job(0, 3), "": job(1, 2)} {
		if got := pool.launch(j, 1); got != want {
			t.Errorf("%+v oversells %q, want %q", j.Request, got, want)
		}
		pool.release(j, 1)
	}
}
