package nodes

import "github.com/gridweave/gridweave/clock"

// A Broker is the central side of a brokering scheme. Jobs stay on nodes; it only learns of them,
// and gives orders, by message.
type Broker interface {
	// Act handles the messages of one instant, or a reminder.
	Act(d *Desk, inbox []clock.Event)
}

// A Desk is the actor for a central broker, and the run as that broker sees it.
type Desk struct {
	broker  Broker
	grid    *Grid
	ctx     *clock.Context
	traffic Traffic
}

// NewDesk seats a broker.
func NewDesk(grid *Grid, broker Broker) *Desk { return &Desk{broker: broker, grid: grid} }

// Now returns the virtual time.
func (d *Desk) Now() clock.Time { return d.ctx.Now() }

// Reaches returns when a message sent now would reach a node.
func (d *Desk) Reaches(node clock.ActorID) clock.Time {
	return d.Now().Add(d.grid.Latency(d.grid.Broker(), node))
}

// Send delivers a message to a node after the latency of the route to it.
func (d *Desk) Send(to clock.ActorID, m clock.Message) { d.ctx.Send(to, d.Reaches(to).Sub(d.Now()), m) }

// Remind asks for the broker to act again at t. Every step clears the reminder.
func (d *Desk) Remind(t clock.Time) { d.ctx.WakeToSend(t) }

// Name implements [clock.Actor].
func (d *Desk) Name() string { return "the broker" }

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
	d.traffic.Sent = c.Sent()
	c.Emit(d.traffic)
}
