package nodes

import "github.com/gridweave/gridweave/clock"

// A Broker is an actor of a brokering scheme that is no node. Jobs stay on nodes: a broker only learns of
// them, and gives orders, by message.
type Broker interface {
	// Act handles the messages of one instant, or a timer. It is also called once when the grid begins,
	// or as soon afterwards as the broker is up, so that a broker can start by itself.
	Act(b *BrokerContext, inbox []clock.Event)
}

// A Closer is a broker that has something to add to the results when the run ends.
type Closer interface {
	// Close may count and add rows, but no longer send.
	Close(b *BrokerContext)
}

// A BrokerContext is the actor for a broker, and the run as that broker sees it.
type BrokerContext struct {
	endpoint
	broker   Broker
	silences silences
	final    clock.Time // the run's last finish once it is over, and Never until then
	down     bool
	returned bool // whether it was down until this step
	visits   visits
}

// NewBrokerContext returns the actor for one of the grid's brokers.
func NewBrokerContext(id clock.ActorID, grid *Grid, broker Broker) *BrokerContext {
	return &BrokerContext{endpoint: newEndpoint(id, grid), broker: broker, final: clock.Never}
}

// ID returns the broker's number among the actors.
func (b *BrokerContext) ID() clock.ActorID { return b.self }

// Grid returns what all actors know.
func (b *BrokerContext) Grid() *Grid { return b.common }

// Now returns the virtual time. In Close, that is the time of the last finish.
func (b *BrokerContext) Now() clock.Time { return min(b.context.Now(), b.final) }

// Reaches returns when a message sent now would reach another actor, if no outage is in its way.
func (b *BrokerContext) Reaches(actor clock.ActorID) clock.Time {
	return b.Now().Add(b.common.Latency(b.self, actor))
}

// Send delivers a message to a node or another broker, as [Node.Send] does.
func (b *BrokerContext) Send(to clock.ActorID, m clock.Message) {
	acknowledged := b.send(to, m, false).acknowledged
	if acknowledged == 0 {
		return
	}
	if overdue := b.Now().Add(b.common.ReplyTimeout(b.self, to)); acknowledged > overdue {
		b.silences.add(silence{to, overdue, acknowledged})
	}
}

// A Probe asks an actor for nothing but an acknowledgement. A scheme that probes lists it among its messages.
type Probe struct{}

var probeKind = clock.Kind{Name: "probe", Phase: clock.Query}

// Kind implements [clock.Message].
func (Probe) Kind() *clock.Kind { return &probeKind }

// Probe sends a [Probe] if the grid has outages, so that the broker will notice if the actor is out of reach.
func (b *BrokerContext) Probe(actor clock.ActorID) {
	if b.common.Failures != nil {
		b.Send(actor, Probe{})
	}
}

// Silent reports whether an actor's acknowledgement of some message from this broker is overdue.
func (b *BrokerContext) Silent(actor clock.ActorID) bool {
	return len(b.silences.silent) > 0 && b.silences.silent[actor] // the length spares most runs a look-up
}

// Noticed lists the actors that have fallen silent or answered again at this instant. The broker acts at
// every such instant.
func (b *BrokerContext) Noticed() []clock.ActorID { return b.silences.changed }

// Returned reports whether the broker has been down until now. The timers of that time are due now.
func (b *BrokerContext) Returned() bool { return b.returned }

// Name implements [clock.Actor].
func (b *BrokerContext) Name() string { return b.common.ActorName(b.self) }

// Open implements [clock.Actor].
func (b *BrokerContext) Open(c *clock.Context) {
	b.open(c)
	// Jobs may wait for a broker's first step, so the run lasts until then even if the broker begins in an outage.
	// A node's first step is not awaited, or an idle one would keep the others' heartbeats going.
	b.awaitReturn()
}

// Step implements [clock.Actor].
func (b *BrokerContext) Step(c *clock.Context, arrived []clock.Event) {
	b.common.ensureScratch().now = c.Now()
	inbox, down := b.beginStep(c, arrived)
	b.returned = b.down
	b.down = down
	if !down {
		b.silences.update(b.Now())
		b.broker.Act(b, inbox)
		b.SetTimer(b.silences.nextChange())
	}
	b.server.endStep(c, down)
}

// Close implements [clock.Actor].
func (b *BrokerContext) Close(c *clock.Context, final clock.Time) {
	b.final = final
	traffic := b.close(c)
	if closer, ok := b.broker.(Closer); ok {
		closer.Close(b)
	}
	c.Emit(traffic)
}
