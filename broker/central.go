package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// CentralMessages lists one of each message of [Central] and [CentralAgent].
func CentralMessages() []clock.Message {
	return []clock.Message{
		&submission{}, &order{}, &nodes.Transfer{}, &startOrder{}, &termination{}, nodes.Probe{}, &unreachedReport{},
	}
}

// startOrder is timed to reach the job's node at its planned start.
type startOrder struct {
	Job     nodes.Key
	At      clock.Time
	Attempt int32 // as in an order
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

// Central returns the centralised twin of distributed backfilling. It keeps a conservative plan of
// the whole grid, places each job where it will complete first, and places every waiting job again
// when a node reports a termination. Jobs are killed at their estimates and cores are freed early
// only on a report, so it never promises a busy core.
func Central(grid *nodes.Grid) nodes.Broker {
	c := &central{plan: newGridPlan(grid)}
	c.news = pace.Merged(c.work)
	return c
}

// work is that of placing the new jobs and, if room has been freed, every waiting job again.
func (c *central) work(ctx *nodes.BrokerContext, news []clock.Message) (d nodes.Decision) {
	again := false
	for _, message := range news {
		switch message.(type) {
		case *submission:
			d.Jobs++
		case *termination:
			again = true
		}
	}
	size := len(ctx.Grid().Specs)
	d.Candidates = d.Jobs * size
	if again {
		d.Candidates += len(c.plan.waiting) * size
	}
	return d
}

type central struct {
	plan *gridPlan
	news pace.Queue[*nodes.BrokerContext, clock.Message] // the messages that await a decision
}

// Planned returns a job's place in the plan, and the finish that its origin offered when it was placed.
// The broker does not use it; it serves to explain a job's story.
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

func (c *central) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		c.news.Add(e.Message)
	}
	var submitted []*entry
	if ctx.Returned() {
		submitted = c.plan.clear()
	}
	// A node that answers again offers room, just as a termination does.
	roomFreed := c.plan.readmit(ctx)
	for _, message := range c.news.Decided(ctx) {
		switch m := message.(type) {
		case *submission:
			if m.LostTo != nil { // The plan may have the job on a node that it never reached.
				submitted = slices.DeleteFunc(submitted, func(e *entry) bool { return e.Key == m.Job.Key })
				roomFreed = c.plan.cancel(ctx.Now(), m.Job.Key) || roomFreed
			}
			submitted = append(submitted, newEntry(m))
		case *unreachedReport:
			roomFreed = c.plan.noteUnreached(m) || roomFreed
		case *termination:
			roomFreed = true
			for _, key := range m.Jobs {
				c.plan.end(ctx.Now(), key)
			}
		}
	}
	slices.SortFunc(submitted, func(a, b *entry) int { return a.Compare(b.Key) })
	c.plan.place(ctx, submitted, roomFreed)
	ctx.SetTimer(min(c.plan.dispatch(ctx), c.news.Next(ctx)))
}
