package endtoend

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// randomOutages strike at whole and half seconds, as the grid's messages travel, so they often fall between a
// plan and its transfer. allRecover says whether every outage ends.
func randomOutages(g *randomGrid) (overrides []string, allRecover bool) {
	s := g.Stream
	allRecover = g.IntN(3) > 0
	var list []string
	for range 1 + s.IntN(8) {
		what := pick(s, "node: all", fmt.Sprint("node: ", s.IntN(len(g.nodes))), fmt.Sprint("node: ", s.IntN(len(g.nodes))),
			"link: all", "broker: all", "broker: 0")
		if len(g.links) > 0 && s.IntN(3) == 0 {
			l := pick(s, g.links...)
			what = fmt.Sprintf("link: [%d, %d]", l.a, l.b)
		}
		when := []string{
			fmt.Sprintf("at: %v, for: %v", float64(s.IntN(400))/2, pick(s, 0.5, 1, 3, 20, 200)),
			fmt.Sprintf("mtbf: %d, mttr: %v", pick(s, 60, 300), pick(s, 0.5, 5, 30)),
		}
		if !allRecover {
			when = append(when, fmt.Sprint("at: ", s.IntN(200)), "mtbf: 400")
		}
		list = append(list, "{"+what+", "+pick(s, when...)+"}")
	}
	overrides = []string{
		"outages=[" + strings.Join(list, ", ") + "]",
		fmt.Sprintf("recovery={jobs: %s, max_requeues: %d, timeout: %v}",
			pick(s, "requeue", "requeue", "fail"), pick(s, 2, 20), pick(s, 0.25, 1, 5)),
	}
	if timeout := pick(s, 5, 15); !g.slowMessages {
		overrides = append(overrides, fmt.Sprint("brokering.heartbeat_timeout=", timeout))
	}
	return overrides, allRecover
}

func randomPower(g *randomGrid, mayShareCores bool) (overrides []string) {
	set := func(format string, args ...any) { overrides = append(overrides, fmt.Sprintf(format, args...)) }
	s := g.Stream
	for i := range g.nodes {
		set("nodes.%d.power.down=%d", i, s.IntN(3))
		set("nodes.%d.pue=%v", i, pick(s, 1, 1.5))
		set("nodes.%d.carbon={steps: [{at: 0, value: %d}, {at: %d, value: %d}], repeat: 70}",
			i, s.IntN(500), 1+s.IntN(60), s.IntN(500))
		set("nodes.%d.electricity_price=%s", i, pick(s, "0.25", "[{at: 0, value: 2}, {at: 90, value: -1}]"))
		set("nodes.%d.power.states=[{name: slow, speed: 0.5, idle: 5, full: 50}, "+
			"{name: fast, speed: 1.25, curve: [{load: 0, watts: 20}, {load: 0.4, watts: 120}, {load: 1, watts: 150}]}]", i)
		set("nodes.%d.power.state=%s", i, pick(s, "nominal", "slow", "fast"))
		if s.IntN(2) == 0 {
			set("nodes.%d.power.changes=[{at: %d, state: slow}, {at: %d, state: %s}]",
				i, s.IntN(50), 50+s.IntN(100), pick(s, "nominal", "fast"))
		}
		if !mayShareCores && s.IntN(3) > 0 {
			set("nodes.%d.power.sleep_after=%d", i, pick(s, 0, 2, 15))
			set("nodes.%d.power.asleep=3", i)
			set("nodes.%d.power.shutdown={time: %d, watts: 40}", i, pick(s, 0, 1, 4))
			set("nodes.%d.power.boot={time: %d, watts: 70}", i, pick(s, 0, 2, 9))
		}
	}
	set("migration.joules_per_byte=1e-6")
	set("brokering.objective=%s", pick(s, "completion", "energy", "carbon"))
	allowance := pick(s, 0, 20, 500)
	set("brokering.allowance=%d", allowance)
	if allowance == 0 {
		set("brokering.period=0")
	}
	return overrides
}

// TestGuaranteesWithOutages covers every scheme and policy, and half its grids have power states too. The audit
// checks that every job has one row, and that none ran on a node that was down.
func TestGuaranteesWithOutages(t *testing.T) {
	for _, seed := range seedsAnd(628, 869, 913, 1709, 2886, 17260, 19111, 19205, 19337, 19584) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomGrid(seed)
			overrides, allRecover := randomOutages(g)
			if strings.HasPrefix(g.kind, "central") && g.IntN(3) == 0 {
				overrides = append(overrides, randomShares(g, 0)...)
			}
			if g.IntN(2) == 0 {
				overrides = append(overrides, randomPower(g, strings.Contains(strings.Join(overrides, ""), "time-shared"))...)
			}
			c := checkByAudit(t, g, overrides)
			for _, j := range c.run.table("jobs") {
				// A market gives up jobs for reasons of its own.
				if allRecover && j.text("final_state") == "UNFINISHED" && !strings.HasPrefix(j.text("reason"), "out of") {
					t.Errorf("everything came back, but not job %v", j)
				}
			}
		})
	}
}

func TestGuaranteesWithPowerStates(t *testing.T) {
	for seed := range *grids / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomGrid(seed)
			c := checkByAudit(t, g, randomPower(g, false))
			if c.run.Jobs.Unfinished > 0 {
				t.Errorf("jobs %+v", c.run.Jobs)
			}
			plans := g.kind == "central" || (g.kind == "subgrid" || g.kind == "neighbour") && c.run.Regrets == 0
			if plans && !g.plansMaySlip {
				c.everyPromiseIsKept()
			}
			for i, n := range c.run.table("nodes") {
				integrate(c, clock.ActorID(i), n)
			}
		})
	}
}

// A promise is a reservation's end, so a wake-up or a slow state that had not been allowed for would break it.
func (c *checkedRun) everyPromiseIsKept() {
	jobs, last := c.run.jobsByID(), map[string]row{}
	for _, m := range c.run.table("migrations") {
		last[m.text("job_id")] = m
	}
	for id, m := range last {
		if m.text("promised_finish") != "" && jobs[id].time("finish_time") > m.time("promised_finish") {
			c.Errorf("job %v was promised %s", jobs[id], m.text("promised_finish"))
		}
	}
}

// Unless something does fail, the mechanisms for recovering from failures must not change a schedule. That holds only
// without costs, since those mechanisms send messages, and their timeouts do not wait for a busy node.
func TestAnOutageThatNeverComesChangesNoSchedule(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3 * len(kinds)) {
		g := newRandomGrid(seed)
		const free = "brokering.costs={}"
		plain := simulate(t, g.String(), free)
		withOutage := simulate(t, g.String(), free, "outages=[{node: all, at: 1000d, for: 1}]")
		if !bytes.Equal(plain.file("jobs.csv"), withOutage.file("jobs.csv")) {
			t.Errorf("seed %d: %s differs", seed, g.kind)
		}
	}
}

// A tariff wakes a node at times of its own, which must not change what its agent does.
func TestATariffChangesNoSchedule(t *testing.T) {
	for seed := range uint64(len(kinds)) {
		g := newRandomGrid(seed)
		plain := simulate(t, g.String())
		metered := simulate(t, g.String(), "nodes.*.carbon={steps: [{at: 0, value: 1}, {at: 1.5, value: 2}], repeat: 4}")
		same := func(a, b row) bool { return slices.Equal(a.cells[:14], b.cells[:14]) }
		if !slices.EqualFunc(plain.table("jobs"), metered.table("jobs"), same) || plain.Messages != metered.Messages {
			t.Errorf("%s differs", g.kind)
		}
	}
}
