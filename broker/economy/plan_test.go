package economy

import (
	"math"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// These plans are worked by hand, from time 0.

var unlimited = math.Inf(1)

// idle returns a resource that has a lane for each core, and no job. The price is for a core and a second.
func idle(node clock.ActorID, cores int, speed, price float64) *resource {
	spec := &nodes.Spec{Hosts: 1, Cores: cores, Speed: speed}
	return &resource{node: node, spec: spec, unitPrice: price / speed, cores: cores, width: cores, rate: speed}
}

// cheapAndFast returns node 0, on which a job of 10 s takes 10 s and costs 10, and node 1, on which it takes
// 4 s and costs 20.
func cheapAndFast() []*resource { return []*resource{idle(0, 1, 1, 1), idle(1, 1, 2.5, 5)} }

func newJob(cores int, length, deadline float64) *job {
	return &job{Request: nodes.Request{Cores: cores}, length: length, work: length * float64(cores), deadline: deadline}
}

// bag returns so many jobs of one core and 10 s.
func bag(count int, deadline float64) (jobs []*job) {
	for range count {
		jobs = append(jobs, newJob(1, 10, deadline))
	}
	return jobs
}

// leftOut stands for the node of a job that a plan does not commit.
const leftOut = -1

func nodesOf(jobs []*job) (chosen []clock.ActorID) {
	for _, j := range jobs {
		if j.on == nil {
			chosen = append(chosen, leftOut)
		} else {
			chosen = append(chosen, j.on.node)
		}
	}
	return chosen
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestEachStrategyOnACheapAndAFastNode(t *testing.T) {
	for _, c := range []struct {
		name, strategy  string
		deadline, money float64
		want            []clock.ActorID
		cost, end       float64
	}{
		{"cost keeps to the cheap node", "cost", unlimited, unlimited, []clock.ActorID{0, 0, 0, 0}, 40, 40},
		{"cost buys only what the deadline needs", "cost", 20, unlimited, []clock.ActorID{0, 0, 1, 1}, 60, 20},
		{"a deadline leaves a job out", "cost", 10, unlimited, []clock.ActorID{0, 1, 1, leftOut}, 50, 10},
		{"a budget leaves a job out", "cost", 20, 50, []clock.ActorID{0, 0, 1, leftOut}, 40, 20},
		{"time takes the earliest finish", "time", unlimited, unlimited, []clock.ActorID{1, 1, 0, 1}, 70, 12},
		// The money for each unit of work is 60/40, 50/30, and then 40/20 and 20/10, which pay for the fast node.
		{"time spends what it has saved", "time", unlimited, 60, []clock.ActorID{0, 0, 1, 1}, 60, 20},
		// It stays at 60/40 here.
		{"conservative-time does not", "conservative-time", unlimited, 60, []clock.ActorID{0, 0, 0, 0}, 40, 40},
		// The starts are 0, 0, 4 and 8, and the tie at 0 goes to the first node.
		{"none takes the earliest start", "none", unlimited, unlimited, []clock.ActorID{0, 1, 1, 1}, 70, 12},
	} {
		t.Run(c.name, func(t *testing.T) {
			jobs := bag(4, c.deadline)
			cost, end := newPlanner(c.strategy, cheapAndFast(), 0, c.money).plan(jobs)
			if got := nodesOf(jobs); !slices.Equal(got, c.want) || !near(cost, c.cost) || !near(end, c.end) {
				t.Errorf("nodes %v, cost %v and end %v, want %v, %v and %v", got, cost, end, c.want, c.cost, c.end)
			}
		})
	}
}

func TestOnlyCostTimeSpreadsJobsOverEquallyCheapNodes(t *testing.T) {
	// Under cost-time the ties go to node 1, which can do more. Neither strategy uses the dear node 2.
	for strategy, want := range map[string][]clock.ActorID{"cost": {0, 0, 0, 0}, "cost-time": {1, 1, 0, 1}} {
		jobs := bag(4, unlimited)
		resources := []*resource{idle(0, 1, 1, 1), idle(1, 2, 1, 1), idle(2, 8, 1, 2)}
		newPlanner(strategy, resources, 0, unlimited).plan(jobs)
		if got := nodesOf(jobs); !slices.Equal(got, want) {
			t.Errorf("%s: nodes %v, want %v", strategy, got, want)
		}
	}
}

func TestAPlanNotesWhetherMoneyKeptAJobOut(t *testing.T) {
	tooLate, tooDear := newJob(1, 10, 3), newJob(1, 10, 5)
	newPlanner("cost", cheapAndFast(), 0, 15).plan([]*job{tooLate, tooDear})
	if tooLate.on != nil || tooLate.unaffordable || tooDear.on != nil || !tooDear.unaffordable {
		t.Errorf("the late job is %+v, and the dear one %+v", tooLate, tooDear)
	}
}

func TestADeadlineMayBeMissedByAMillisecond(t *testing.T) {
	for deadline, want := range map[float64]clock.ActorID{9.9995: 0, 9.998: 1} {
		jobs := bag(1, deadline)
		newPlanner("cost", cheapAndFast(), 0, unlimited).plan(jobs)
		if got := nodesOf(jobs)[0]; got != want {
			t.Errorf("deadline %v: node %d, want %d", deadline, got, want)
		}
	}
}

func TestAWideJobTakesTheEarliestLanes(t *testing.T) {
	// Of four lanes, job 1 takes two until 10 and job 2 one until 30. Job 3 needs three, so it starts at 10.
	// Job 4 does not go back to the lane that was idle until then. Job 5 is wider than the node.
	jobs := []*job{
		newJob(2, 10, unlimited), newJob(1, 30, unlimited), newJob(3, 5, unlimited),
		newJob(1, 1, unlimited), newJob(5, 1, unlimited),
	}
	cost, _ := newPlanner("cost", []*resource{idle(0, 4, 1, 1)}, 0, unlimited).plan(jobs)
	for i, want := range []float64{10, 30, 15, 16} {
		if jobs[i].finish != want {
			t.Errorf("job %d ends at %v, want %v", i+1, jobs[i].finish, want)
		}
	}
	if jobs[4].on != nil || cost != 20+30+15+1 {
		t.Errorf("nodes %v and cost %v", nodesOf(jobs), cost)
	}
}

func TestAJobThatWasSentKeepsItsLaneAtTheObservedRate(t *testing.T) {
	// At half speed, the job that was sent at 5 should be back at 25. Once it is overdue, its lane counts as free.
	for now, want := range map[float64]float64{8: 45, 30: 50} {
		r := idle(0, 1, 1, 1)
		r.rate = 0.5
		r.sent = bag(1, unlimited)
		r.sent[0].sentAt = clock.Time(5 * clock.Second)
		r.taken = 1
		if _, end := newPlanner("cost", []*resource{r}, now, unlimited).plan(bag(1, unlimited)); end != want {
			t.Errorf("planned at %v, the next job ends at %v, want %v", now, end, want)
		}
	}
}

func TestTheBoundsOfTheDeadline(t *testing.T) {
	// At best the fast node does three jobs in 12 s and the slow node one. At worst the slow node does all four.
	b := timeBounds(bag(4, 0), cheapAndFast())
	if !near(b.least, 12) || !near(b.most, 40) || !near(b.at(0.25), 19) {
		t.Errorf("bounds %+v with %v at 0.25, want 12, 40 and 19", b, b.at(0.25))
	}
}

func TestTheBoundsOfTheBudget(t *testing.T) {
	for deadline, want := range map[float64]bounds{
		40: {40, 80}, // Either node can do all four jobs.
		20: {60, 80}, // The cheap node can do two.
		12: {70, 70}, // The cheap node can do one, and the fast node three.
	} {
		if b := costBounds(bag(4, 0), cheapAndFast(), deadline); !near(b.least, want.least) || !near(b.most, want.most) {
			t.Errorf("deadline %v: bounds %+v, want %+v", deadline, b, want)
		}
	}
}
