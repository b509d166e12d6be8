package nodes

import "github.com/gridweave/gridweave/clock"

// A Broker is the side of a brokering scheme that is no node. Jobs stay on nodes; it only learns of them,
// and gives orders, by message. It may have a method Close(*Desk), for its last records.
type Broker interface {
	// Act handles the messages of one instant, or a reminder.
	Act(d *Desk, inbox []clock.Event)
}

// A Desk is the actor for a broker, and the run as that broker sees it.
type Desk struct {
	id      clock.ActorID
	broker  Broker
	grid    *Grid
	ctx     *clock.Context
	traffic Traffic
}

// NewDesk seats a broker.
func NewDesk(id clock.ActorID, grid *Grid, broker Broker) *Desk {
	return &Desk{id: id, broker: broker, grid: grid}
}

// Now returns the virtual time.
func (d *Desk) Now() clock.Time { return d.ctx.Now() }

// Reaches returns when a message sent now would reach a node.
func (d *Desk) Reaches(node clock.ActorID) clock.Time {
	return d.Now().Add(d.grid.Latency(d.id, node))
}

// Send delivers a message to a node after the latency of the route to it.
func (d *Desk) Send(to clock.ActorID, m clock.Message) { d.ctx.Send(to, d.Reaches(to).Sub(d.Now()), m) }

// Remind asks for the broker to act again at t. Every step clears the reminder.
func (d *Desk) Remind(t clock.Time) { d.ctx.WakeToSend(t) }

// Emit adds a [Ledger] or an [Account] to the results.
func (d *Desk) Emit(r clock.Record) { d.ctx.Emit(r) }

// Name implements [clock.Actor].
func (d *Desk) Name() string {
	return "the broker at " + d.grid.Names[d.grid.BrokerAt+d.id-d.grid.Broker()]
}

// Open implements [clock.Actor].
func (d *Desk) Open(*clock.Context) {}

// Step implements [clock.Actor].
func (d *Desk) Step(c *clock.Context, inbox []clock.Event) {
	d.ctx = c
	d.traffic.Received += uint64(len(inbox))
	d.broker.Act(d, inbox)
}

// Close implements [clock.Actor].
func (d *Desk) Close(c *clock.Context, _ clock.Time) {
	d.ctx, d.traffic.Sent = c, c.Sent()
	if b, ok := d.broker.(interface{ Close(*Desk) }); ok {
		b.Close(d)
	}
	c.Emit(d.traffic)
}
