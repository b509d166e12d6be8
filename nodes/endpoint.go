package nodes

import "github.com/gridweave/gridweave/clock"

// An endpoint is an actor's side of the network and of the clock. Nodes and brokers send, receive and set
// timers through it alone, so every scheme pays the same for a message and meets outages in the same way.
type endpoint struct {
	// Node embeds both an endpoint and a Cluster, so these fields cannot be named grid and id as Cluster's are.
	common   *Grid
	context  *clock.Context // of the present step
	received uint64
	delivery *delivery // nil if the grid has no outages
	server   *server   // nil if neither messages nor decisions cost time
	self     clock.ActorID
	mute     bool // whether it may not send: its scheme has promised not to, or the run is over
}

func newEndpoint(self clock.ActorID, grid *Grid) endpoint {
	return endpoint{self: self, common: grid, delivery: newDelivery(self, grid), server: newServer(self, grid), mute: grid.Silent}
}

// open asks for a first step when the grid begins, since an actor may have work before any job or message.
// It may send in that step even if its scheme otherwise sends only at ticks.
func (e *endpoint) open(c *clock.Context) { c.WakeToSend(e.common.Began) }

// beginStep receives the messages of an instant. It returns those that the scheme is to handle now, and whether
// the actor is down.
func (e *endpoint) beginStep(c *clock.Context, arrived []clock.Event) (inbox []clock.Event, down bool) {
	e.context = c
	e.received += uint64(len(arrived))
	down = e.delivery != nil && e.delivery.beginStep(c, arrived)
	if len(arrived) > 1 && e.common.RandomTies {
		e.common.shuffleSenders(arrived)
	}
	if e.server == nil {
		return arrived, down
	}
	return e.server.takeIn(c.Now(), arrived, down), down
}

// downUntil returns when the outage ends that the actor is in.
func (e *endpoint) downUntil() clock.Time { return e.delivery.history.Next(e.context.Now()).To }

// SetTimer asks for the agent or the broker to act again at t. Every step clears the timer, so set it in
// each step until it is due. Of several times in one step the earliest counts. An actor that is down at
// that time acts when it returns.
func (e *endpoint) SetTimer(t clock.Time) {
	e.context.WakeToSend(min(t, clock.Never))
	if t < clock.Never {
		e.awaitReturn()
	}
}

// awaitReturn keeps the run alive until the actor is up again, if its next step finds it down.
func (e *endpoint) awaitReturn() {
	if e.delivery != nil {
		e.delivery.timerIsSet = true
	}
}

// SetBackgroundTimer is SetTimer for a timer that must not keep a finished run alive, such as one that
// repeats for ever.
func (e *endpoint) SetBackgroundTimer(t clock.Time) { e.context.WakeToSendInBackground(t) }

// SendInBackground is Send for a message that must not keep a finished run alive, such as a heartbeat. It
// must carry no job.
func (e *endpoint) SendInBackground(to clock.ActorID, m clock.Message) { e.send(to, m, true) }

// send delivers a message after the latency of its route, or as the outages allow, and says what became of it.
func (e *endpoint) send(to clock.ActorID, m clock.Message, background bool) fate {
	if e.mute || !e.common.isNode(to) || to == e.self {
		e.checkSend(to, m.Kind())
	}
	latency := e.common.Latency(e.self, to)
	switch {
	case e.delivery != nil:
		return e.sendThroughOutages(to, latency, m, background)
	case background:
		e.context.SendInBackground(to, latency, m)
	default:
		e.context.Send(to, latency, m)
	}
	return fate{}
}

// A fate is what becomes of a message. The zero value is that of any message in a grid without outages.
type fate struct {
	lost bool // whether it never arrives
	// acknowledged is when the sender hears that it has arrived, or Never. It is 0 if no acknowledgement is awaited.
	acknowledged clock.Time
}

// sendThroughOutages makes an event of the one copy that counts, if any gets through, and only tallies the others.
func (e *endpoint) sendThroughOutages(to clock.ActorID, latency clock.Duration, m clock.Message, background bool) fate {
	course := e.delivery.follow(e.context, to, m)
	if course.Leaves == clock.Never {
		e.context.Tally(m.Kind(), course.Copies)
		return fate{lost: true, acknowledged: course.Acknowledged}
	}
	if delay := course.Leaves.Sub(e.context.Now()) + latency; background {
		e.context.SendInBackground(to, delay, m)
	} else {
		e.context.Send(to, delay, m)
	}
	e.context.Tally(m.Kind(), course.Copies-1)
	return fate{acknowledged: course.Acknowledged}
}

// checkSend stops the run if the message may not be sent.
func (e *endpoint) checkSend(to clock.ActorID, kind *clock.Kind) {
	if !e.common.isActor(to) {
		clock.Failf("sent a %s to actor %d, which does not exist", kind.Name, to)
	}
	if to == e.self && e.common.isNode(to) {
		clock.Failf("sent a %s to itself; use a timer to act later, and Enqueue to keep a job", kind.Name)
	}
	if e.context.Now() == clock.Never {
		clock.Failf("sent a %s, but the run is over; Close may only count and add rows", kind.Name)
	}
	if e.mute {
		clock.Failf("sent a %s, but its scheme is declared Silent; remove that, and list its Messages", kind.Name)
	}
}

// departure returns when a message that must get through would leave for good if it were sent now, or Never.
func (e *endpoint) departure(to clock.ActorID) clock.Time {
	if e.delivery == nil {
		return e.context.Now()
	}
	return e.delivery.plan(e.context.Now(), to).Leaves
}

// close returns the actor's messages over the whole run. From here on the actor may only emit.
func (e *endpoint) close(c *clock.Context) Traffic {
	e.context = c
	e.mute = true
	if e.server != nil {
		e.server.meter.close(c)
	}
	traffic := Traffic{Sent: c.Sent(), Received: e.received}
	if e.delivery != nil {
		traffic.Losses = e.delivery.losses
	}
	return traffic
}
