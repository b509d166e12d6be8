package gridweave

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// randomShares returns the overrides that give a random grid a market, shared cores or queues.
func randomShares(g *randomGrid) (overrides []string) {
	set := func(format string, args ...any) { overrides = append(overrides, fmt.Sprintf(format, args...)) }
	s, kind := g.Stream, pick(g.Stream, "economy", "economy", "local", "stealing", "sender-initiated", "central-push", "central-capacity")
	set("brokering.kind=%s", kind)
	set("nodes.*.ties=instant")
	policies := []string{"capacity", "capacity", "capacity", "easy"}
	switch kind {
	case "economy":
		policies = []string{"time-shared", "fcfs", "conservative"}
		set("brokering.strategy=%s", pick(s, "cost", "time", "cost-time", "conservative-time", "none"))
		set("brokering.jobs_per_core=%d", pick(s, 1, 1, 3))
		set("brokering.%s", pick(s, "deadline=40", "deadline=500", "budget=300", "users=[{node: '0', budget: 900, deadline: 90}]"))
	case "local", "central-capacity":
		policies = append(policies, "time-shared")
	}
	hasGPUs := false
	for i := range g.nodes {
		policy := pick(s, policies...)
		set("nodes.%d.policy=%s", i, policy)
		set("nodes.%d.price=%d", i, s.IntN(4))
		switch policy {
		case "time-shared":
			set("nodes.%d.allocation=%s", i, pick(s, "pack", "spread"))
		case "capacity":
			set("nodes.%d.hosts=%d", i, 2+s.IntN(4))
			set("nodes.%d.resources=[{name: gpu, count: %d}]", i, 1+s.IntN(4))
			set("nodes.%d.calculator=%s", i, pick(s, "single", "dominant"))
			set("nodes.%d.queues=%s", i, randomQueues(s))
			set("nodes.%d.preemption={interval: %d, wait: %d, round_limit: %v, natural_termination: %v, dead_zone: %v, balance: %v, balance_wait: 5, conservative: %v, checkpoint: %d}",
				i, pick(s, 1, 3), pick(s, 0, 2), pick(s, 0.5, 1), pick(s, 0.5, 1), pick(s, 0, 0.1), pick(s, true, false), pick(s, true, false, false), pick(s, 0, 0, 3))
			hasGPUs = true
		}
	}
	for i := range g.jobs {
		if set("workloads.0.jobs.%d.user=%d", i, s.IntN(4)); hasGPUs && s.IntN(6) == 0 {
			set("workloads.0.jobs.%d.resources=[{name: gpu, count: %d}]", i, 1+s.IntN(2))
		}
	}
	return overrides
}

func randomQueues(s *clock.Stream) string {
	first := pick(s, 0, 30, 50, 80)
	return fmt.Sprintf(`[{name: a, guarantee: %d, max: %d, users: [0, 1], priority: %d, queues: [{name: x, guarantee: 50, users: 0}, {name: y, guarantee: 50, preemptable: %v}]},
		{name: b, guarantee: %d, %s}]`, first, pick(s, 80, 100), s.IntN(2), pick(s, true, true, false), 100-first, pick(s, "", "", "origin: local", "users: 2"))
}

// TestGuaranteesWithMarketsAndShares relies on the audit, since these grids' rows take more to check.
// That a run ends at all shows that preemption has not gone round in circles.
func TestGuaranteesWithMarketsAndShares(t *testing.T) {
	for seed := range *grids {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomGrid(uint64(len(kinds))*seed + 2) // its kind is central, so it is connected
			scenario := parse(g.String(), randomShares(g)...)
			a := &trial{T: t, grid: g, run: simulateWith(t, Options{}, scenario)}
			text := string(a.run.file("scenario.yaml"))
			defer func() {
				if t.Failed() {
					t.Logf("the scenario:\n%s", strings.Join(strings.Fields(text), " "))
				}
			}()
			a.theAuditPasses()
			expectSameFiles(t, a.run, simulateWith(t, Options{Shards: pick(g.Stream, 2, 5)}, parse(text)))
			if digestOverTheWire(t, scenario) != a.run.Digest {
				t.Error("serialising the messages changes the digest")
			}
			for _, j := range a.run.table("jobs") {
				if reason := j.text("reason"); j.text("final_state") == "UNFINISHED" && !strings.HasPrefix(reason, "out of") {
					t.Errorf("job %v", j)
				}
			}
			if attempts := a.run.table("attempts"); attempts != nil {
				if s := must(Explain(t.Context(), scenario, "w0!"+attempts[0].text("job_id"), Options{})); s.Digest != a.run.Digest {
					t.Error("the replay differs")
				}
			}
		})
	}
}
