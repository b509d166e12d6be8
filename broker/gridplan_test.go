package broker_test

import (
	"fmt"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/broker"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/nodes"
)

func TestSearchingOnlyWhereCoresWereFreedChangesNothing(t *testing.T) {
	options := gridweave.Options{Extensions: []gridweave.Extension{gridweave.Scheme[gridweave.NoSettings]{
		Name: "exhaustive", Messages: broker.CentralMessages(),
		Agent: func(_ gridweave.NoSettings, _ clock.ActorID, grid *nodes.Grid) nodes.Agent {
			return broker.CentralAgent(grid)
		},
		Broker: func(_ gridweave.NoSettings, grid *nodes.Grid) nodes.Broker { return broker.Exhaustive(grid) },
	}}}
	for seed := range 40 {
		tieBreak := []string{"lowest", "random"}[seed/2%2]
		var digests []string
		for _, kind := range []string{"central", "exhaustive"} {
			text := fmt.Appendf(nil, `{seed: %d, brokering: {kind: %s, decision_time: %d, tie_break: %s},
				nodes: [{count: 6, cores: 8}, {count: 5, cores: 4, speed: 1.5}], migration: {delay: %d, data: 10MB},
				topology: {kind: random, latency: 1s, links: [{between: [0, 7], latency: 1ms, bandwidth: 2Mbit/s}]},
				workloads: [{model: poisson, jobs: 80, load: [1.4, 0.6], cores: [1, 2, 8],
					run_time: {mean: 1m}, estimates: uniform}]}`, seed, kind, seed%2, tieBreak, seed%3*20)
			scenario, err := configs.Parse("test.yaml", text)
			if err != nil {
				t.Fatal(err)
			}
			summary, err := gridweave.Run(t.Context(), scenario, options)
			if err != nil || summary.Migrations == summary.JobsMigrated {
				t.Fatalf("seed %d: error %v, or no job moved twice", seed, err)
			}
			digests = append(digests, summary.Digest)
		}
		if digests[0] != digests[1] {
			t.Errorf("seed %d: the schedules differ", seed)
		}
	}
}
