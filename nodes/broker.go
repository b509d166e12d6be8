package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A Broker is the side of a brokering scheme that is no node. Jobs stay on nodes; it only learns of them,
// and gives orders, by message. It may have a method Close(*BrokerContext), for its last records.
type Broker interface {
	// Act handles the messages of one instant, or a reminder.
	Act(d *BrokerContext, inbox []clock.Event)
}

// A BrokerContext is the actor for a broker, and the run as that broker sees it.
type BrokerContext struct {
	id      clock.ActorID
	broker  Broker
	grid    *Grid
	ctx     *clock.Context
	traffic Traffic

	// These are for a grid with outages.
	post           *post
	down, returned bool
	silences       []silence // of the nodes that will leave a message unacknowledged, or have
	silent         map[clock.ActorID]bool
	noticed        []clock.ActorID
}

type silence struct {
	node     clock.ActorID
	from, to clock.Time
}

// NewBrokerContext seats a broker.
func NewBrokerContext(id clock.ActorID, grid *Grid, broker Broker) *BrokerContext {
	d := &BrokerContext{id: id, broker: broker, grid: grid}
	if grid.Failures != nil {
		d.post, d.silent = new(newPost(id, grid)), map[clock.ActorID]bool{}
	}
	return d
}

// Now returns the virtual time.
func (d *BrokerContext) Now() clock.Time { return d.ctx.Now() }

// Reaches returns when a message sent now would reach a node, but for outages.
func (d *BrokerContext) Reaches(node clock.ActorID) clock.Time {
	return d.Now().Add(d.grid.Latency(d.id, node))
}

// Send is as [Node.Send].
func (d *BrokerContext) Send(to clock.ActorID, m clock.Message) {
	if d.post == nil {
		d.ctx.Send(to, d.Reaches(to).Sub(d.Now()), m)
		return
	}
	acknowledged, _ := d.post.send(d.ctx, to, m, false)
	overdue := d.Now().Add(d.grid.ReplyTimeout(d.id, to))
	if m.Kind().Perishable || acknowledged <= overdue {
		return
	}
	if i := slices.IndexFunc(d.silences, func(s silence) bool { return s.node == to }); i >= 0 {
		d.silences[i].to = max(d.silences[i].to, acknowledged)
	} else {
		d.silences = append(d.silences, silence{to, overdue, acknowledged})
	}
}

// SendInBackground is Send for a perishable message that must not keep a finished run alive.
func (d *BrokerContext) SendInBackground(to clock.ActorID, m clock.Message) {
	if d.post == nil {
		d.ctx.SendInBackground(to, d.Reaches(to).Sub(d.Now()), m)
	} else {
		d.post.send(d.ctx, to, m, true)
	}
}

// A Probe asks a node for nothing but an acknowledgement. A scheme that probes lists it among its messages.
type Probe struct{}

var probeKind = clock.Kind{Name: "probe", Phase: clock.Query}

// Kind implements [clock.Message].
func (Probe) Kind() *clock.Kind { return &probeKind }

// Probe sends one if the grid has outages, so that the broker will notice if the node is out of reach.
func (d *BrokerContext) Probe(node clock.ActorID) {
	if d.post != nil {
		d.Send(node, Probe{})
	}
}

// Silent reports whether a node's acknowledgement of some message is overdue.
func (d *BrokerContext) Silent(node clock.ActorID) bool { return len(d.silent) > 0 && d.silent[node] }

// Noticed lists the nodes that have fallen silent or answered again at this instant. The broker acts then.
func (d *BrokerContext) Noticed() []clock.ActorID { return d.noticed }

// Returned reports whether the broker has been down until now. Reminders of that time are due.
func (d *BrokerContext) Returned() bool { return d.returned }

// SetTimer asks for the broker to act again at t. Every step clears the reminder.
func (d *BrokerContext) SetTimer(t clock.Time) {
	if d.ctx.WakeToSend(min(t, clock.Never)); d.post != nil {
		d.post.remind(t)
	}
}

// SetBackgroundTimer is SetTimer for a timer that must not keep a finished run alive.
func (d *BrokerContext) SetBackgroundTimer(t clock.Time) { d.ctx.WakeInBackground(t) }

// Emit adds a [Ledger] or an [Account] to the results.
func (d *BrokerContext) Emit(r clock.Record) { d.ctx.Emit(r) }

// Name implements [clock.Actor].
func (d *BrokerContext) Name() string {
	return "the broker at " + d.grid.Names[d.grid.BrokerAt+d.id-d.grid.Broker()]
}

// Open implements [clock.Actor].
func (d *BrokerContext) Open(c *clock.Context) {
	if d.post != nil {
		c.WakeInBackground(d.grid.Began)
	}
}

// Step implements [clock.Actor].
func (d *BrokerContext) Step(c *clock.Context, inbox []clock.Event) {
	d.ctx = c
	d.traffic.Received += uint64(len(inbox))
	if d.post == nil {
		d.broker.Act(d, inbox)
		return
	}
	d.returned = d.down
	if _, d.down = d.post.begin(c, inbox); d.down {
		return
	}
	d.listen()
	d.broker.Act(d, inbox)
	for _, s := range d.silences {
		if d.silent[s.node] {
			d.SetTimer(s.to)
		} else {
			d.SetTimer(s.from)
		}
	}
}

func (d *BrokerContext) listen() {
	d.noticed = d.noticed[:0]
	d.silences = slices.DeleteFunc(d.silences, func(s silence) bool {
		if silent := s.from <= d.Now() && d.Now() < s.to; silent != d.silent[s.node] {
			d.silent[s.node], d.noticed = silent, append(d.noticed, s.node)
		}
		return s.to <= d.Now()
	})
}

// Close implements [clock.Actor].
func (d *BrokerContext) Close(c *clock.Context, _ clock.Time) {
	if d.ctx, d.traffic.Sent = c, c.Sent(); d.post != nil {
		d.traffic.Losses = d.post.losses
	}
	if b, ok := d.broker.(interface{ Close(*BrokerContext) }); ok {
		b.Close(d)
	}
	c.Emit(d.traffic)
}
