package nodes

import (
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
)

// line is a network of nodes in a row, a second apart.
type line struct{ Network }

func (line) Route(a, b clock.ActorID) Route {
	return Route{Latency: clock.Duration(max(a-b, b-a)) * clock.Second}
}

// newLine returns a grid of the one-core nodes a, b and c.
func newLine() *Grid {
	spec := &Spec{Hosts: 1, Cores: 1, Speed: 1}
	return &Grid{
		Network: line{}, Specs: []*Spec{spec, spec, spec}, Names: []string{"a", "b", "c"},
		JobName: func(Key) string { return "the job" },
	}
}

func seconds(n float64) clock.Time { return clock.Time(n * float64(clock.Second)) }

// takeDown gives a grid one outage of one actor, and a timeout of five seconds.
func takeDown(grid *Grid, actor clock.ActorID, span outage.Span) {
	plan := &outage.Plan{Rules: []outage.Rule{{Once: span, Covers: func(p outage.Part) bool { return p == outage.Actor(actor) }}}}
	noLinks := func(_, _ clock.ActorID) []outage.Part { return nil }
	grid.Failures = &Failures{Outages: plan.Schedule(noLinks), Timeout: 5 * clock.Second, Requeues: 1}
}

type (
	agentFunc  func(*Node, Instant)
	brokerFunc func(*BrokerContext, []clock.Event)
	policyFunc func(*Cluster)
	jobList    []*Job
)

func (f agentFunc) Act(n *Node, due Instant)                   { f(n, due) }
func (f brokerFunc) Act(b *BrokerContext, inbox []clock.Event) { f(b, inbox) }
func (f policyFunc) Schedule(c *Cluster, _ News)               { f(c) }

func (l *jobList) Next() *Job {
	if len(*l) == 0 {
		return nil
	}
	j := (*l)[0]
	*l = (*l)[1:]
	return j
}

func newJob(position int64, submit clock.Time, runTime clock.Duration) *Job {
	key := Key{Submit: submit, Position: position}
	return &Job{Request: Request{Key: key, Cores: 1, Estimate: runTime}, RunTime: Seal(runTime)}
}

type oneShard struct{ *clock.Shard }

func (s oneShard) Run(windows []*clock.Window) { s.Shard.Run(windows[0], nil) }

// runByHand gives every node the same parts, but only the first has jobs. It returns the run's records.
func runByHand(t *testing.T, grid *Grid, parts Parts, jobs jobList, brokers ...clock.Actor) (records []clock.Record, _ error) {
	t.Helper()
	var actors []clock.Actor
	for id := range grid.Broker() {
		parts.Source = new(jobs)
		actors = append(actors, New(id, grid, parts))
		jobs = nil
	}
	actors = append(actors, brokers...)
	layout := clock.NewLayout(make([]int, len(actors)), clock.Forever)
	_, err := clock.Coordinate(t.Context(), layout, oneShard{clock.NewShard(layout, 0, actors)}, func(e *clock.Entry) error {
		records = append(records, e.Record)
		return nil
	})
	return records, err
}

func recordsOf[T clock.Record](records []clock.Record) (some []T) {
	for _, r := range records {
		if r, ok := r.(T); ok {
			some = append(some, r)
		}
	}
	return some
}

// local is the parts of a node that keeps its jobs, under a policy that does one thing to each that waits.
func local(act func(*Cluster, *Waiting)) Parts {
	return Parts{
		PolicyName: "test",
		Agent: agentFunc(func(n *Node, due Instant) {
			for _, j := range due.Submitted {
				n.Enqueue(j)
			}
			n.Schedule()
		}),
		Policy: policyFunc(func(c *Cluster) {
			for w := range c.Queue() {
				act(c, w)
			}
		}),
	}
}
