package flows

import (
	"container/heap"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/minheap"
)

// A Link is one direction of a link of the topology.
type Link struct {
	Ends          [2]clock.ActorID // from and to
	BitsPerSecond int64
}

// Paths returns the links of the route from one node to another, in a list that is valid until the next call.
type Paths func(from, to clock.ActorID) []Link

// A Network is the actor that follows every flow. At each step it is at the flows' time, which is ahead of the nodes' by
// the [Address.Lead].
type Network struct {
	lead  clock.Duration
	paths Paths

	toBegin  minheap.Heap[timedFlow]
	due      minheap.Heap[timedFlow] // the flows that have begun, until they are due
	active   byNextEnd
	routes   map[[2]clock.ActorID]*route   // those that have flows
	channels map[[2]clock.ActorID]*channel // those that have ever had any
	solver   solver
	effort   int // how many routes have changed in large solutions
}

type timedFlow struct {
	at clock.Time
	*flow
}

func (f timedFlow) Before(o timedFlow) bool { return f.at < o.at }

func firstOf(h minheap.Heap[timedFlow]) clock.Time {
	if len(h) == 0 {
		return clock.Never
	}
	return h[0].at
}

// New returns an empty network.
func New(address *Address, paths Paths) *Network {
	return &Network{
		lead: address.Lead, paths: paths, routes: map[[2]clock.ActorID]*route{}, channels: map[[2]clock.ActorID]*channel{},
	}
}

// Name implements [clock.Actor].
func (*Network) Name() string { return "the network" }

// Open implements [clock.Actor].
func (*Network) Open(*clock.Context) {}

// Close implements [clock.Actor].
func (*Network) Close(*clock.Context, clock.Time) {}

// PrefetchStage implements [clock.StagedPrefetcher], without which no actor of its shard would be prefetched.
func (*Network) PrefetchStage(int, clock.Time) (more bool) { return false }

// Step implements [clock.Actor].
func (n *Network) Step(c *clock.Context, inbox []clock.Event) {
	for _, e := range inbox {
		d := e.Message.(*Departure)
		n.toBegin.Push(timedFlow{d.Begins, &flow{Departure: *d, from: e.From}})
	}
	for n.next() <= c.Now().Add(n.lead) {
		n.runInstant(c, n.next())
	}
	if next := n.next(); next != clock.Never {
		c.WakeToSend(next.Add(-n.lead))
	}
}

func (n *Network) next() clock.Time { return min(n.nextEnd(), firstOf(n.due), firstOf(n.toBegin)) }

func (n *Network) nextEnd() clock.Time {
	if len(n.active) == 0 {
		return clock.Never
	}
	return n.active[0].next
}

// runInstant makes all the changes of an instant, and then shares the bandwidth out once.
func (n *Network) runInstant(c *clock.Context, now clock.Time) {
	for n.nextEnd() == now {
		n.endFirst(c, now)
	}
	for firstOf(n.due) == now {
		if f := n.due.Pop(); !f.arrived {
			c.Signal(f.To, now.Sub(c.Now()), &Overdue{f.Move})
		}
	}
	for firstOf(n.toBegin) == now {
		n.begin(n.toBegin.Pop().flow)
	}
	changes := n.solver.solve()
	n.noteEffort(c, len(changes))
	for _, r := range changes {
		if len(r.sending) > 0 {
			r.advance(now)
			r.speed = r.rate / r.bandwidth
			r.next = max(r.firstEnd(), now+1)
			heap.Fix(&n.active, r.place)
		}
	}
}

// noteEffort emits [Crowded] once large solutions have taken some seconds in all.
func (n *Network) noteEffort(c *clock.Context, changes int) {
	const large, slow = 500, 3_000_000
	if changes < large || n.effort >= slow {
		return
	}
	n.effort += changes
	if n.effort >= slow {
		c.Emit(Crowded{len(n.routes)})
	}
}

// endFirst ends the flow that is the first to have sent its data.
func (n *Network) endFirst(c *clock.Context, now clock.Time) {
	r := n.active[0]
	f := r.sending.Pop()
	f.arrived = true
	arrival := &Arrival{f.Move, max(now, f.Due)}
	c.Emit(arrival)
	if now > f.Due {
		c.Signal(f.To, now.Sub(c.Now()), arrival)
	}
	n.solver.setFlows(r, len(r.sending))
	if len(r.sending) == 0 {
		heap.Pop(&n.active)
		delete(n.routes, r.ends)
		return
	}
	r.next = max(r.firstEnd(), now)
	heap.Fix(&n.active, 0)
}

func (n *Network) begin(f *flow) {
	ends := [2]clock.ActorID{f.from, f.To}
	r := n.routes[ends]
	if r == nil {
		r = n.newRoute(ends)
		n.routes[ends] = r
		heap.Push(&n.active, r)
	}
	r.add(f)
	n.solver.setFlows(r, len(r.sending))
	n.due.Push(timedFlow{f.Due, f})
}

func (n *Network) newRoute(ends [2]clock.ActorID) *route {
	path := n.paths(ends[0], ends[1])
	r := &route{channels: make([]*channel, 0, len(path)), progress: progress{ends: ends, bandwidth: unlimited, next: clock.Never}}
	for _, link := range path {
		c := n.channels[link.Ends]
		if c == nil {
			c = newChannel(rate(link.BitsPerSecond))
			n.channels[link.Ends] = c
		}
		r.channels = append(r.channels, c)
		r.bandwidth = min(r.bandwidth, c.bandwidth)
	}
	return r
}
