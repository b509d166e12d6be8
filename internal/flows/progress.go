package flows

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/minheap"
)

// work is an amount of data, as the microseconds that it takes over an empty route. A flow that nothing slows then ends
// when it is due, with no error from rounding.
type work = float64

// A flow is a move whose data is yet to arrive.
type flow struct {
	Departure
	from    clock.ActorID
	arrived bool
}

// progress is how far the flows of one route have come. They all advance alike, so one count serves them all, and a change
// of rate costs the same however many they are.
type progress struct {
	ends      [2]clock.ActorID
	bandwidth rate // of its narrowest channel

	since clock.Time // when done was last brought up to date
	done  work       // what a flow would have sent that had been there from the first
	speed float64    // the share of the bandwidth that each flow has had since then

	sending minheap.Heap[sendingFlow]
	next    clock.Time // when the first of those ends
	place   int        // in the network's heap of routes
}

type sendingFlow struct {
	until work // the route's count at which it ends
	*flow
}

func (f sendingFlow) Before(o sendingFlow) bool { return f.until < o.until }

func (p *progress) advance(now clock.Time) {
	p.done += float64(p.speed * float64(now.Sub(p.since)))
	p.since = now
}

func (p *progress) add(f *flow) {
	const bitMicroseconds = 8 * float64(clock.Second)
	p.advance(f.Begins)
	size := min(float64(f.Bytes)*bitMicroseconds/p.bandwidth, float64(f.Due.Sub(f.Begins)))
	p.sending.Push(sendingFlow{p.done + size, f})
}

// firstEnd returns the first whole microsecond by which a flow has sent all its data, at the present speed.
func (p *progress) firstEnd() clock.Time {
	const roundingError = 1e-3 // microseconds
	left := math.Ceil((p.sending[0].until-p.done)/p.speed - roundingError)
	if float64(p.since)+left > float64(clock.Never/2) {
		clock.Failf("a transfer runs past the end of virtual time; check the units of the data and of the bandwidths")
	}
	return p.since.Add(clock.Duration(max(left, 0)))
}

// byNextEnd is a [container/heap.Interface] of the routes that have flows.
type byNextEnd []*route

func (h byNextEnd) Len() int           { return len(h) }
func (h byNextEnd) Less(i, j int) bool { return h[i].next < h[j].next }

func (h byNextEnd) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].place = i
	h[j].place = j
}

func (h *byNextEnd) Push(x any) {
	r := x.(*route)
	r.place = len(*h)
	*h = append(*h, r)
}

func (h *byNextEnd) Pop() any {
	last := len(*h) - 1
	r := (*h)[last]
	*h = (*h)[:last]
	return r
}
