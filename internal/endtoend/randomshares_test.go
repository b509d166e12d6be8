package endtoend

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
)

// randomShares returns the overrides that give a random grid a market, shared cores or queues.
func randomShares(g *randomGrid, checkpoint int) (overrides []string) {
	set := func(format string, args ...any) { overrides = append(overrides, fmt.Sprintf(format, args...)) }
	s := g.Stream
	kind := pick(g.Stream, "economy", "economy", "local", "stealing", "sender-initiated", "central-push", "central-capacity")
	set("brokering.kind=%s", kind)
	set("nodes.*.ties=instant")
	policies := []string{"capacity", "capacity", "capacity", "easy"}
	switch kind {
	case "economy":
		policies = []string{"time-shared", "fcfs", "conservative"}
		set("brokering.strategy=%s", pick(s, "cost", "time", "cost-time", "conservative-time", "none"))
		set("brokering.jobs_per_core=%d", pick(s, 1, 1, 3))
		set("brokering.%s",
			pick(s, "deadline=40", "deadline=500", "budget=300", "users=[{node: '0', budget: 900, deadline: 90}]"))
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
			set("nodes.%d.preemption={interval: %d, wait: %d, round_limit: %v, natural_termination: %v, "+
				"dead_zone: %v, balance: %v, balance_wait: 5, conservative: %v, checkpoint: %d}",
				i, pick(s, 1, 3), pick(s, 0, 2), pick(s, 0.5, 1), pick(s, 0.5, 1), pick(s, 0, 0.1),
				pick(s, true, false), pick(s, true, false, false), pick(s, 0, 0, checkpoint))
			hasGPUs = true
		}
	}
	for i := range g.jobs {
		set("workloads.0.jobs.%d.user=%d", i, s.IntN(4))
		if hasGPUs && s.IntN(6) == 0 {
			set("workloads.0.jobs.%d.resources=[{name: gpu, count: %d}]", i, 1+s.IntN(2))
		}
	}
	return overrides
}

func randomQueues(s *clock.Stream) string {
	first := pick(s, 0, 30, 50, 80)
	const format = `[{name: a, guarantee: %d, max: %d, users: [0, 1], priority: %d,
		queues: [{name: x, guarantee: 50, users: 0}, {name: y, guarantee: 50, preemptable: %v}]},
		{name: b, guarantee: %d, %s}]`
	return fmt.Sprintf(format, first, pick(s, 80, 100), s.IntN(2), pick(s, true, true, false),
		100-first, pick(s, "", "", "origin: local", "users: 2"))
}

// checkByAudit runs a grid whose rows are too hard for the tests to check directly. It relies on the audit,
// and on getting the same result on other shards, over the wire and in a replay.
func checkByAudit(t *testing.T, g *randomGrid, overrides []string) *checkedRun {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the scenario:\n%v\nwith %q", g, overrides)
		}
	})
	scenario := parse(g.String(), overrides...)
	c := &checkedRun{T: t, grid: g, scenario: scenario, run: simulateWith(t, gridweave.Options{}, scenario)}
	c.theAuditPasses()
	stored := parse(string(c.run.file("scenario.yaml")))
	expectSameFiles(t, c.run, simulateWith(t, gridweave.Options{Shards: pick(g.Stream, 2, 5)}, stored))
	if digestOverTheWire(t, scenario) != c.run.Digest {
		t.Error("serialising the messages changes the digest")
	}
	job := pick(g.Stream, append(c.run.table("attempts"), c.run.table("jobs")[0])...)
	s, err := gridweave.Explain(t.Context(), scenario, "w0!"+job.text("job_id"), gridweave.Options{})
	if err != nil || s.Digest != c.run.Digest {
		t.Errorf("the replay differs: %v", err)
	}
	return c
}

func TestGuaranteesWithMarketsAndShares(t *testing.T) {
	for seed := range *grids {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomGrid(uint64(len(kinds))*seed + 2) // its kind is central, so it is connected
			c := checkByAudit(t, g, randomShares(g, 3))
			c.everyKillStartsAJob()
			for _, j := range c.run.table("jobs") {
				if reason := j.text("reason"); j.text("final_state") == "UNFINISHED" && !strings.HasPrefix(reason, "out of") {
					t.Errorf("job %v", j)
				}
			}
		})
	}
}

// everyKillStartsAJob checks that another job starts on the node at the instant of each preemption.
func (c *checkedRun) everyKillStartsAJob() {
	jobs, attempts := c.run.table("jobs"), c.run.table("attempts")
	for _, kill := range attempts {
		startsThen := func(column string) func(row) bool {
			return func(r row) bool {
				return r.text("node") == kill.text("node") && r.text(column) == kill.text("end") &&
					r.text("job_id") != kill.text("job_id")
			}
		}
		if !slices.ContainsFunc(jobs, startsThen("starting_time")) && !slices.ContainsFunc(attempts, startsThen("start")) {
			c.Errorf("nothing starts for the kill %v", kill)
		}
	}
}

// A job within its guarantee gets the room before any victim has it back, whichever queue comes first.
func TestAKillServesTheQueueThatItWasFor(t *testing.T) {
	t.Parallel()
	kills := 0
	for seed := range uint64(40) {
		s := clock.NewStream(seed, "test", "kills")
		var jobs []string
		for range 20 {
			jobs = append(jobs, fmt.Sprintf("1 1 %d %d %d", s.IntN(2000), 100+s.IntN(500), 1+s.IntN(10)))
		}
		for i := range 10 { // one at a time, and within its guarantee
			jobs = append(jobs, fmt.Sprintf("1 2 %d 50 %d", 200*i+s.IntN(50), 1+s.IntN(5)))
		}
		got := simulate(t, shared, batches(jobs...),
			"nodes.0.preemption.dead_zone=0", fmt.Sprint("nodes.0.queues.0.priority=", s.IntN(2)))
		for _, j := range got.table("jobs") {
			// The next round, within 5 s, warns. The kill is 10 s later, and twice that if a's jobs end meanwhile.
			if j.text("queue") == "b" && j.number("waiting_time") > 30 {
				t.Errorf("seed %d: %v", seed, j)
			}
		}
		kills += int(got.Lost.Attempts)
	}
	if kills < 100 {
		t.Errorf("only %d kills", kills)
	}
}
