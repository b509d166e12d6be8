package endtoend

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// taskSchemes lists every scheme for tasks of one core, with each of Sparrow's rules.
var taskSchemes = []string{
	"sparrow, rule: late", "sparrow, rule: late-cancel", "sparrow, rule: batch", "sparrow, rule: per-task",
	"sparrow, rule: random", "hawk", "eagle", "pigeon", "central-queue",
}

// newRandomBags returns a random grid in which most jobs are tasks of bags. Even seeds get the schemes for tasks in turn,
// and odd ones all the others.
func newRandomBags(seed uint64) *randomGrid {
	if seed%2 == 1 {
		g := newRandomGrid(seed / 2)
		g.drawBags()
		return g
	}
	g := newRandomGrid(uint64(len(kinds))*seed + 2) // Its kind is central, so it is connected.
	scheme := taskSchemes[seed/2%uint64(len(taskSchemes))]
	g.kind, _, _ = strings.Cut(scheme, ",")
	g.brokering = fmt.Sprintf("{kind: %s, probe_ratio: %d, cutoff: %d, reserved: %d, groups: %d, decision_time: %s%s}",
		scheme, 1+g.IntN(3), pick(g.Stream, 0, 5, 15), pick(g.Stream, 0, 25, 50), 1+g.IntN(3), pick(g.Stream, "0", "0", "1s"),
		pick(g.Stream, "", ", at: 3"))
	g.drawCosts(g.Stream)
	for i := range g.nodes {
		n := &g.nodes[i]
		n.hosts = pick(g.Stream, 1, n.hosts)
		n.cores = pick(g.Stream, 1, n.cores)
		n.policy = pick(g.Stream, "fcfs", "easy", "conservative")
		n.allocation = pick(g.Stream, "pack", "spread")
	}
	for i := range g.jobs {
		g.jobs[i].cores = 1
		g.jobs[i].memory = 0
	}
	g.drawBags()
	return g
}

// drawBags puts most jobs into a few bags, whose tasks are mixed in the list, and gives some grids a cost for a bag.
func (g *randomGrid) drawBags() {
	bags := 2 + g.IntN(12)
	for i := range g.jobs {
		j := &g.jobs[i]
		if j.bag = g.IntN(bags); j.bag == 0 {
			continue
		}
		first := g.jobs[slices.IndexFunc(g.jobs, func(other randomJob) bool { return other.bag == j.bag })]
		j.node = first.node
		j.submit = first.submit / 20 * 20
		j.estimate = max(j.estimate, 1)
	}
	g.brokering = strings.Replace(g.brokering, "costs: {", "costs: {bag: "+pick(g.Stream, "0", "1ms", "3s")+", ", 1)
}

func (g *randomGrid) hasBags() bool {
	return slices.ContainsFunc(g.jobs, func(j randomJob) bool { return j.bag > 0 })
}

// TestGuaranteesWithBags checks every scheme from the files alone.
func TestGuaranteesWithBags(t *testing.T) {
	for seed := range *grids {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomBags(seed)
			defer func() {
				if t.Failed() {
					t.Logf("the scenario:\n%v", g)
				}
			}()
			c := newCheckedRun(t, g)
			c.jobsMoveOnlyAlongRoutesAndInTime()
			c.everyJobIsAccountedFor()
			c.noCoreIsUsedTwice()
			c.energyAddsUp()
			c.aBagEndsWithItsLastTask()
			c.theAuditPasses()
			if seed%2 == 0 {
				c.noBoundTaskWaitsAtItsWorker()
				c.theStoryAgreesWithTheFiles()
			}
		})
	}
}

// TestGuaranteesWithBagsAndOutages also compares shards, and messages that are serialised as between workers.
func TestGuaranteesWithBagsAndOutages(t *testing.T) {
	for _, seed := range seedsAnd(326, 388) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomBags(seed)
			overrides, allRecover := randomOutages(g)
			if g.IntN(4) == 0 {
				overrides = append(overrides, randomPower(g, false)...)
			}
			c := checkByAudit(t, g, overrides)
			c.jobs = c.run.table("jobs")
			c.aBagEndsWithItsLastTask()
			for _, j := range c.jobs {
				if allRecover && j.text("final_state") == "UNFINISHED" && !strings.HasPrefix(j.text("reason"), "out of") {
					t.Errorf("everything came back, but not job %v", j)
				}
			}
		})
	}
}

func (c *checkedRun) aBagEndsWithItsLastTask() {
	tasks := map[string][]row{}
	for _, j := range c.jobs {
		if bag := c.input(j).bag; bag > 0 {
			j.expect(c.T, "bag", fmt.Sprint("b", bag))
			tasks[j.text("bag")] = append(tasks[j.text("bag")], j)
		}
	}
	bags := c.run.table("bags")
	if len(bags) != len(tasks) {
		c.Errorf("%d bags gave %d rows", len(tasks), len(bags))
	}
	for _, b := range bags {
		own, last := tasks[b.text("bag_id")], clock.Time(0)
		b.expect(c.T, "tasks", fmt.Sprint(len(own)))
		if slices.ContainsFunc(own, func(j row) bool { return j.text("finish_time") == "" }) {
			b.expect(c.T, "response_time", "")
			continue
		}
		for _, j := range own {
			last = max(last, j.time("finish_time"))
		}
		if b.time("submission_time")+b.time("response_time") != last {
			c.Errorf("bag %v ends at %v", b, last)
		}
	}
}

// noBoundTaskWaitsAtItsWorker holds for the schemes that send a task only to a core that is kept free for it, unless the
// transfer itself has to queue.
func (c *checkedRun) noBoundTaskWaitsAtItsWorker() {
	bindsEarly := c.grid.kind == "sparrow" && !strings.Contains(c.grid.brokering, "rule: late")
	if bindsEarly || strings.Contains(c.grid.brokering, "costs") {
		return
	}
	jobs := c.run.jobsByID()
	for _, m := range c.run.table("migrations") {
		jobs[m.text("job_id")].expect(c.T, "starting_time", m.text("arrival"))
	}
}

func TestAnOutageThatNeverComesChangesNoTasksSchedule(t *testing.T) {
	t.Parallel()
	for i := range uint64(len(taskSchemes)) {
		g := newRandomBags(2 * i)
		const free = "brokering.costs={}"
		plain := simulate(t, g.String(), free)
		withOutage := simulate(t, g.String(), free, "outages=[{node: all, at: 1000d, for: 1}]")
		if !bytes.Equal(plain.file("jobs.csv"), withOutage.file("jobs.csv")) {
			t.Errorf("%s differs", taskSchemes[i])
		}
	}
}
