package nodes

import (
	"reflect"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// runUnderTariff runs random jobs under a tariff that changes every second. It returns the records, and how many
// steps the nodes took.
func runUnderTariff(t *testing.T, seed uint64, wakeEverySecond bool) (records []clock.Record, steps int) {
	t.Helper()
	random := clock.NewStream(seed, "test", "tariff")
	carbon := &energy.Series{Steps: []energy.Step{{Value: 17}, {At: seconds(1), Value: 230}}, Period: 2 * clock.Second}
	grid := newLine()
	*grid.Specs[0] = Spec{
		Hosts: 2, Cores: 7, Speed: 1,
		Power: &energy.Power{Idle: 90.1, Epsilon: 121.3, Full: 240}, Site: energy.Site{PUE: 1.3, Carbon: carbon},
	}
	var jobs jobList
	submit := clock.Time(0)
	for position := range int64(20) {
		jobs = append(jobs, newJob(position, submit, clock.Duration(1+random.IntN(200))*clock.Second/2))
		submit += seconds(float64(random.IntN(80)) / 2)
	}
	parts := local((*Cluster).Reserve)
	agent := parts.Agent
	parts.Agent = agentFunc(func(n *Node, due Instant) {
		steps++
		agent.Act(n, due)
		if wakeEverySecond {
			n.step.ctx.WakeInBackground(n.Now() - n.Now()%seconds(1) + seconds(1))
		}
	})
	records, err := runByHand(t, grid, parts, jobs)
	if err != nil {
		t.Fatal(err)
	}
	return records, steps
}

func TestANodeThatDoesNotWakeForATariffRecordsTheSame(t *testing.T) {
	for seed := range uint64(20) {
		got, steps := runUnderTariff(t, seed, false)
		want, _ := runUnderTariff(t, seed, true)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("seed %d: the records differ", seed)
		}
		// Each of the 20 jobs starts and ends, which wakes the node once more. Each of the 3 nodes has a first step.
		if steps > 20*2*2+3 {
			t.Errorf("seed %d: the nodes took %d steps", seed, steps)
		}
	}
}
