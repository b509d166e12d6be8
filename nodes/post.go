package nodes

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
)

// Failures is what goes wrong in a run, and how the grid meets it.
type Failures struct {
	Outages  *outage.Schedule
	Timeout  clock.Duration // how much longer than a round trip an answer may take
	Requeues int            // how often a job is queued again before it fails
}

// ReplyTimeout returns how long an actor waits for answers from some others: for ever if nothing fails.
func (g *Grid) ReplyTimeout(self clock.ActorID, others ...clock.ActorID) clock.Duration {
	if g.Failures == nil {
		return clock.Forever
	}
	farthest := clock.Duration(0)
	for _, id := range others {
		farthest = max(farthest, g.Latency(self, id))
	}
	return 2*farthest + g.Failures.Timeout
}

// Severed returns from when an actor can never reach another again, or Never. A real one could not know.
// It is only for ending retries that would keep a finished run alive.
func (g *Grid) Severed(from, to clock.ActorID) clock.Time { return g.way(from, to).Severed() }

func (g *Grid) way(from, to clock.ActorID) outage.Way {
	return g.Failures.Outages.Way(from, to, g.Latency(from, to))
}

var ackKind = clock.Kind{Name: "ack"}

// post sends an actor's messages in a grid that has outages.
//
// A message that is not [clock.Kind.Perishable] is repeated until it is acknowledged, and its receiver takes
// each once and in order. The outages are known, so the fate of every copy is worked out at once, and only
// the one that counts becomes an event. No message can then be doubled.
type post struct {
	self     clock.ActorID
	grid     *Grid
	history  *outage.History
	late     map[clock.ActorID]clock.Time // by receiver: when the last delayed message leaves
	reminded bool                         // the last step left a timer that keeps the run alive
	losses   Losses
}

func newPost(self clock.ActorID, grid *Grid) post {
	return post{self: self, grid: grid, history: grid.Failures.Outages.Of(outage.Actor(self))}
}

// plan follows a message that must get through. It is not sent until those before it have.
func (p *post) plan(now clock.Time, to clock.ActorID) outage.Delivery {
	if p.late[to] == clock.Never {
		return outage.Delivery{Leaves: clock.Never, Acknowledged: clock.Never, Copies: 1, Lost: 1}
	}
	return p.grid.way(p.self, to).Deliver(max(now, p.late[to]), p.grid.ReplyTimeout(p.self, to))
}

// send returns when the sender hears that a message has arrived, and whether it ever does arrive.
func (p *post) send(c *clock.Context, to clock.ActorID, m clock.Message, background bool) (acknowledged clock.Time, arrives bool) {
	now := c.Now()
	d := outage.Delivery{Leaves: now, Copies: 1}
	if !m.Kind().Perishable {
		if d = p.plan(now, to); d.Leaves == now {
			delete(p.late, to)
		} else if p.late == nil {
			p.late = map[clock.ActorID]clock.Time{to: d.Leaves}
		} else {
			p.late[to] = d.Leaves
		}
	} else if p.grid.way(p.self, to).Loses(now) {
		d.Leaves, d.Lost = clock.Never, 1
	}
	p.losses.Lost, p.losses.Retries = p.losses.Lost+d.Lost, p.losses.Retries+d.Copies-1
	if d.Leaves == clock.Never {
		if onLoss := p.grid.Failures.Outages.OnLoss; onLoss != nil {
			onLoss(clock.Event{At: now, To: to, From: p.self, Counter: c.Sent(), Message: m})
		}
		c.Tally(m.Kind(), d.Copies)
		return clock.Never, false
	}
	if delay := d.Leaves.Sub(now) + p.grid.Latency(p.self, to); background {
		c.SendInBackground(to, delay, m)
	} else {
		c.Send(to, delay, m)
	}
	c.Tally(m.Kind(), d.Copies-1)
	return d.Acknowledged, true
}

// begin starts a step. It returns the outage that the actor is in, if any.
func (p *post) begin(c *clock.Context, inbox []clock.Event) (_ outage.Span, down bool) {
	span := p.history.Next(c.Now())
	if span.From <= c.Now() {
		if c.WakeInBackground(span.To); p.reminded {
			c.WakeAt(span.To)
		}
		return span, true
	}
	p.reminded = false
	c.WakeInBackground(span.From)
	for _, e := range inbox {
		if !e.Message.Kind().Perishable {
			c.Tally(&ackKind, 1)
		}
	}
	return span, false
}

func (p *post) remind(t clock.Time) { p.reminded = p.reminded || t < clock.Never }
