package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// CentralMessages lists one of each message of [Central] and [CentralAgent].
func CentralMessages() []clock.Message {
	return []clock.Message{&submission{}, &order{}, &nodes.Transfer{}, &startOrder{}, &termination{}, nodes.Probe{}}
}

// startOrder is timed to reach the job's node at its planned start.
type startOrder struct {
	Job nodes.Key
	At  clock.Time
}

// termination reports the jobs that ended at one instant.
type termination struct {
	Jobs []nodes.Key
}

var (
	startKind       = clock.Kind{Name: "start", Phase: clock.Reply}
	terminationKind = clock.Kind{Name: "termination", Phase: clock.Reply}
)

func (*startOrder) Kind() *clock.Kind  { return &startKind }
func (*termination) Kind() *clock.Kind { return &terminationKind }

// CentralAgent returns a node's side of [Central]. It decides nothing.
func CentralAgent(grid *nodes.Grid) nodes.Agent {
	if grid.Failures != nil {
		return &lenient{deferred: map[nodes.Key][]clock.Message{}}
	}
	return obedient{}
}

type obedient struct{}

func (obedient) Act(n *nodes.Node, due nodes.Instant) {
	if len(due.Ended) > 0 {
		report := new(termination)
		for _, j := range due.Ended {
			report.Jobs = append(report.Jobs, j.Key)
		}
		n.Send(n.Grid().Broker(), report)
	}
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			n.Expect(m)
		case *order:
			parkArrivals(n)
			n.Migrate(n.Unpark(m.Job), m.To, m.Promised)
		case *startOrder:
			parkArrivals(n)
			n.Start(n.Enqueue(n.Unpark(m.Job)))
		}
	}
	parkArrivals(n)
	for _, j := range due.Submitted {
		submit(n, j)
	}
}

// parkArrivals is all that lets an order find a job, so one that comes too early stops the run.
func parkArrivals(n *nodes.Node) {
	for j := range n.Arrivals() {
		n.Park(j)
	}
}

// Central returns the centralised twin of distributed backfilling. It keeps a conservative plan of
// the whole grid, places each job where it will complete first, and places every waiting job again
// when a node reports a termination. Jobs are killed at their estimates and cores are freed early
// only on a report, so it never promises a busy core.
func Central(grid *nodes.Grid) nodes.Broker { return &central{plan: newGridPlan(grid)} }

type central struct {
	plan *gridPlan
	news pace.Queue[clock.Message]
}

// Planned returns a job's place in the plan, and the finish that its origin offered when it was placed. It is for
// whoever watches the job.
func (c *central) Planned(key nodes.Key) (place nodes.Offer, atHome clock.Time, ok bool) {
	e := c.plan.started[key]
	if i, waiting := c.plan.search(key); waiting {
		e = c.plan.waiting[i]
	}
	if e == nil {
		return place, 0, false
	}
	return e.offer(), e.atHome, true
}

func (c *central) Act(d *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		c.news.Add(e.Message)
	}
	var submitted []*entry
	if d.Returned() {
		submitted = c.plan.clear()
	}
	terminated := c.plan.readmit(d)
	for _, message := range c.news.Decided(d.Now(), c.plan.grid.DecisionTime) {
		switch m := message.(type) {
		case *submission:
			submitted = append(submitted, &entry{Booking: nodes.Booking{Request: m.Job}, node: m.Origin})
		case *termination:
			terminated = true
			for _, key := range m.Jobs {
				c.plan.end(d.Now(), key)
			}
		}
	}
	slices.SortFunc(submitted, func(a, b *entry) int { return a.Compare(b.Key) })
	c.plan.place(d, submitted, terminated)
	d.SetTimer(min(c.plan.dispatch(d), c.news.Next()))
}
