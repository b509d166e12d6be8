package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// queueText writes a node's queue as its changes, such as "0:1 25:0". The run must last 400 s, so that a column is a second.
func queueText(q *nodeQueues, node int) string {
	var changes []string
	last := 0.0
	for second, jobs := range q.means(node, nil) {
		jobs = math.Round(1000*jobs) / 1000 // A trip to a broker beside the node lengthens the run by microseconds.
		if jobs != last {
			changes = append(changes, fmt.Sprint(second, ":", jobs))
		}
		last = jobs
	}
	return strings.Join(changes, " ")
}

func TestANodesQueueIsTheJobsThatWaitThere(t *testing.T) {
	t.Parallel()
	const grid = `{nodes: [{name: a, cores: 2}, {name: b, cores: 2}, {name: c}], topology: {kind: full, latency: 1s},
		migration: {delay: 9s}, %s, workloads: [{shake: 0, start_at: 1000d, jobs: [{node: c, run_time: 400}, %s]}]}`
	for name, c := range map[string]struct {
		settings, jobs string
		a, b           string
		inTransit      float64
	}{
		"one after another": {
			"brokering: {kind: local}", "{node: a, cores: 2, run_time: 100.5}, {node: a, submit: 10, cores: 2, run_time: 20}, " +
				"{node: a, submit: 20, run_time: 1}", "10:1 20:2 100:1.5 101:1 120:0.5 121:0", "", 0,
		},
		"in transit": {
			"brokering: {kind: bouncing, moves: 1}", "{node: b, run_time: 50}, {node: a, submit: 5, cores: 2, run_time: 20}",
			"", "15:1 50:0", 10,
		},
		"parked for a broker": {
			"brokering: {kind: central-push, at: c}", "{node: a, submit: 5, cores: 2, run_time: 20}", "5:1 7:0", "", 0,
		},
		"interrupted": {
			"brokering: {kind: local}, outages: [{node: a, at: 86400030, for: 40}]", "{node: a, run_time: 50}",
			"30:1 70:0", "", 0,
		},
		"interrupted, and never run again": {
			"brokering: {kind: local}, outages: [{node: a, at: 86400030}]",
			"{node: a, cores: 2, run_time: 20}, {node: a, cores: 2, run_time: 50}", "0:1 20:0", "", 0,
		},
	} {
		q := readRun(t, simulate(t, fmt.Sprintf(grid, c.settings, c.jobs))).nodeQueues
		if a, b := queueText(q, 0), queueText(q, 1); a != c.a || b != c.b || q.inTransit != c.inTransit {
			t.Errorf("%s: the queues are %q and %q, with %v s in transit; want %+v", name, a, b, q.inTransit, c)
		}
		if says := strings.Contains(q.introduction(), "this run has 1 such job"); says != strings.Contains(name, "never") {
			t.Errorf("%s: the page says %q", name, q.introduction())
		}
	}
}

// The timeline is counted as the run goes, and not from the rows of the jobs.
func TestTheQueuesAndTheJobsInTransitAddUpToTheTimeline(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{
		"brokering: {kind: subgrid}", "brokering: {kind: central}", "brokering: {kind: bouncing, moves: 3}",
		"brokering: {kind: subgrid}, outages: [{node: all, mtbf: 3h, mttr: 10m}]",
	} {
		stored := simulate(t, `{nodes: [{count: 4, cores: 4}], migration: {delay: 1m}, measures: {timeline_step: 1h},
			`+settings+`,
			workloads: [{model: poisson, start_at: 9d, duration: 1d, load: [1.2, 0.4], cores: [1, 4], run_time: {mean: 5m}}]}`)
		r := readRun(t, stored)
		q, waited := r.nodeQueues, 0.0
		if q.neverRan > 0 || q.inTransit == 0 || q.byNode[0].differences == nil {
			t.Fatalf("%s: the run does not test what it should: %s", settings, q.introduction())
		}
		// With the timeline's own steps as columns, the two can be compared step by step.
		q.step = clock.Hour
		q.columns = len(r.steps)
		q.byNode = make([]nodeQueue, len(q.byNode)+1)
		transit := clock.ActorID(len(q.byNode) - 1)
		journeys := openJourneys(stored, r.grid, func(leg, clock.Duration) {})
		counted := q.atNodes + q.inTransit
		must(0, stored.Each(results.JobsFile, func(row *results.Reader) { q.add(journeys.of(row)) }))
		must(0, stored.Each(results.MigrationsFile, func(row *results.Reader) {
			q.addStay(transit, q.withinRun(row.Time("time"), row.Time("arrival")))
		}))
		must(0, journeys.close(t.Context()))
		for column, s := range r.steps {
			sum := 0.0
			for node := range q.byNode {
				sum += q.means(node, nil)[column]
			}
			if math.Abs(sum-s.waiting) > 1e-6 {
				t.Errorf("%s: in hour %d %v jobs wait, but the timeline has %v", settings, column, sum, s.waiting)
			}
			waited += s.waiting * s.length
		}
		if math.Abs(counted-waited) > 1e-6*r.makespan() || len(journeys.moved)+len(journeys.interrupted) > 0 {
			t.Errorf("%s: jobs waited for %v s, but the timeline has %v; or rows are left over", settings, counted, waited)
		}
	}
}

// The first copy goes to b, which is cut off before it can confirm. The second goes to c, but the first ends sooner.
func TestAJobWithCopiesWaitsAtOneNodeAtATime(t *testing.T) {
	const s = clock.Time(clock.Second)
	q := newNodeQueues(&run{ended: 400 * s, grid: &results.Grid{Nodes: make([]results.Node, 3)}})
	q.add(&journey{submit: 0, ran: true, legs: []leg{
		{2 * s, 12 * s, 0, 1}, {30 * s, 40 * s, 0, 2}, {60 * s, 70 * s, 0, 2}, {50 * s, 90 * s, 1, 1},
	}})
	got := []string{queueText(q, 0), queueText(q, 1), queueText(q, 2)}
	if want := []string{"0:1 2:0 12:1 30:0", "40:1 50:0", ""}; !slices.Equal(got, want) || q.inTransit != 20 {
		t.Errorf("the queues are %q, with %v s in transit; want %q", got, q.inTransit, want)
	}
}

// The broker gives up on b while it is cut off with the job, which then runs again on c.
func TestTheMovesOfEveryCopyAreCounted(t *testing.T) {
	t.Parallel()
	stored := simulate(t, `{nodes: [{name: a}, {name: b, cores: 2}, {name: c, cores: 2}], topology: {kind: star},
		brokering: {kind: central-capacity, at: a}, outages: [{link: [a, b], at: 10, for: 200}],
		workloads: [{shake: 0, jobs: [{node: a, cores: 2, run_time: 100}]}]}`)
	r := readRun(t, stored)
	m, q := r.migration, r.nodeQueues
	if stored.Summary.Lost.Attempts != 1 || m.byNode[0].departures != 2 || m.mostMoves != 2 || m.moved != 1 || m.returned != 0 {
		t.Errorf("%d attempts, and the moves %+v", stored.Summary.Lost.Attempts, m)
	}
	if waited, want := q.atNodes+q.inTransit, *stored.Summary.MeanWait; math.Abs(waited-want) > 1e-6 {
		t.Errorf("the job waited for %v s, want %v", waited, want)
	}
}

func TestOneHotNodeShowsAmongTenThousand(t *testing.T) {
	r := &run{ended: 400, grid: &results.Grid{Nodes: make([]results.Node, 10_000)}}
	r.grid.Nodes[7777].Name = "hot"
	q := newNodeQueues(r)
	for node := range clock.ActorID(len(q.byNode)) {
		q.addStay(node, stay{0, 400})
	}
	for range 299 {
		q.addStay(7777, stay{100, 101})
	}
	all, peaks := q.mapOfAll(100)
	if got := []float64{all.rows[77][99], all.rows[77][100], all.rows[76][100]}; !slices.Equal(got, []float64{1, 300, 1}) {
		t.Errorf("the cells at and beside the hot node are %v", got)
	}
	if longest := q.mapOfLongest(peaks); longest.labels[0] != "hot" || longest.rows[0][100] != 300 {
		t.Errorf("the longest queues are those of %q", longest.labels)
	}
}
