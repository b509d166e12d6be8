package nodes

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
)

var ackKind = clock.Kind{Name: "ack"}

// delivery is the part of an endpoint that only a grid with outages needs.
//
// A message that is not [clock.Kind.Perishable] is repeated until it is acknowledged, and its receiver takes
// each once and in order. The outages are known, so the fate of every copy is worked out at once, and only
// the one that counts becomes an event. No message can then be doubled.
type delivery struct {
	self       clock.ActorID
	grid       *Grid
	history    *outage.History              // the actor's own outages
	delayed    map[clock.ActorID]clock.Time // for each receiver, when the last delayed message to it leaves
	timerIsSet bool                         // whether the last step left a timer that keeps the run alive
	losses     Losses
}

// newDelivery returns nil if the grid has no outages.
func newDelivery(self clock.ActorID, grid *Grid) *delivery {
	if grid.Failures == nil {
		return nil
	}
	return &delivery{self: self, grid: grid, history: grid.Failures.Outages.Of(outage.Actor(self))}
}

// beginStep reports whether the actor is down. It wakes the actor at the next change.
func (d *delivery) beginStep(c *clock.Context, inbox []clock.Event) (down bool) {
	span := d.history.Next(c.Now())
	if span.From <= c.Now() {
		c.WakeInBackground(span.To)
		if d.timerIsSet {
			c.WakeAt(span.To)
		}
		return true
	}
	d.timerIsSet = false
	c.WakeInBackground(span.From)
	for _, e := range inbox {
		if !e.Message.Kind().Perishable {
			c.Tally(&ackKind, 1)
		}
	}
	return false
}

// follow works out the course of a message that is sent now, and counts its losses.
func (d *delivery) follow(c *clock.Context, to clock.ActorID, m clock.Message) outage.Delivery {
	now := c.Now()
	course := outage.Delivery{Leaves: now, Copies: 1}
	if !m.Kind().Perishable {
		course = d.plan(now, to)
		d.keepOrder(to, course.Leaves, now)
	} else if d.grid.way(d.self, to).Loses(now) {
		course = outage.Delivery{Leaves: clock.Never, Copies: 1, Lost: 1}
	}
	d.losses.Lost += course.Lost
	d.losses.Retries += course.Copies - 1
	if course.Leaves == clock.Never {
		d.show(d.grid.Failures.Outages.OnLoss, c, to, m)
	} else if course.Leaves > now {
		d.show(d.grid.Failures.Outages.OnDelay, c, to, m)
	}
	return course
}

// lose counts a message that cannot get through now, and is not repeated.
func (d *delivery) lose(c *clock.Context, to clock.ActorID, m clock.Message) {
	d.losses.Lost++
	d.show(d.grid.Failures.Outages.OnLoss, c, to, m)
	c.Tally(m.Kind(), 1)
}

// probe counts a [Probe] that is repeated from some time on, and returns when it is acknowledged, or Never. Its
// receiver has nothing else to do about it, so it need not become an event.
func (d *delivery) probe(c *clock.Context, to clock.ActorID, from clock.Time) clock.Time {
	course := d.plan(from, to)
	d.losses.Lost += course.Lost
	d.losses.Retries += max(course.Copies, 1) - 1
	c.Tally(&probeKind, course.Copies)
	if course.Leaves != clock.Never {
		c.Tally(&ackKind, 1)
	}
	return course.Acknowledged
}

// show tells a transcript, if there is one, of a message that is being sent.
func (d *delivery) show(tell func(clock.Event), c *clock.Context, to clock.ActorID, m clock.Message) {
	if tell != nil {
		tell(clock.Event{At: c.Now(), To: to, From: d.self, Counter: c.Sent(), Message: m})
	}
}

// plan follows a message that must get through. It is not sent until those before it have got through.
func (d *delivery) plan(now clock.Time, to clock.ActorID) outage.Delivery {
	if d.delayed[to] == clock.Never {
		return outage.Delivery{Leaves: clock.Never, Acknowledged: clock.Never, Copies: 1, Lost: 1}
	}
	return d.grid.way(d.self, to).Deliver(max(now, d.delayed[to]), d.grid.ReplyTimeout(d.self, to))
}

// keepOrder notes when a message leaves, so that no later one to the same receiver overtakes it.
func (d *delivery) keepOrder(to clock.ActorID, leaves, now clock.Time) {
	if leaves == now {
		delete(d.delayed, to)
		return
	}
	if d.delayed == nil {
		d.delayed = map[clock.ActorID]clock.Time{}
	}
	d.delayed[to] = leaves
}
