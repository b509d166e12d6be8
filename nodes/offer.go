package nodes

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes/profile"
)

// An Offer is a hole for a job on one node. Every scheme that places by earliest estimated
// completion compares offers in the same way, and so pays the same for a migration.
type Offer struct {
	Node          clock.ActorID
	Ready         clock.Time // when the job can be there
	Start, Finish clock.Time // Finish is Never if there is no offer yet
	Held          int
}

// Length returns the planned length.
func (o *Offer) Length() clock.Duration { return o.Finish.Sub(o.Start) }

// A View is one node as a planner sees it: by a forecast, on which it may book jobs. It counts the node's cores, its
// named resources and its guests' share, and knows its fixed rules for guests. For all else, ask [Grid.Admits].
type View struct {
	grid     *Grid
	node     clock.ActorID
	forecast *Forecast
}

// View returns the view of a node that has a forecast.
func (g *Grid) View(node clock.ActorID, f *Forecast) View { return View{g, node, f} }

// earliest is [profile.Profile.Earliest] for all that a job needs.
func (v View) earliest(job Key, from, limit clock.Time, length clock.Duration, held int) clock.Time {
	f := v.forecast
	if len(f.Pools) == 0 {
		return f.Free.Earliest(from, limit, length, held)
	}
	needs := v.grid.PoolNeeds(v.node, job, held)
	return f.Pools.Earliest(f.Free, from, limit, length, held, &needs)
}

// Offer returns the earliest hole, from a time on, for a job that is on the node by then.
func (v View) Offer(r *Request, from clock.Time) Offer {
	spec := v.grid.Specs[v.node]
	held, length := spec.Held(r), spec.Length(r)
	if held > spec.Capacity() || spec.Guests != nil && !v.grid.Accepts(v.node, r) {
		return Offer{Finish: clock.Never}
	}
	start := v.earliest(r.Key, from, clock.Never, length, held)
	return Offer{v.node, from, start, start.Add(length), held}
}

// OfferAgain returns the best that one of the node's bookings can get there, from a time on.
func (v View) OfferAgain(b *Booking, from clock.Time) Offer {
	f, start := v.forecast, max(from, b.Ready)
	if len(f.Pools) == 0 {
		start = f.Free.Earlier(start, b.Start, b.Length, b.Held)
	} else {
		needs := v.grid.PoolNeeds(v.node, b.Key, b.Held)
		start = f.Pools.Earlier(f.Free, start, b.Start, b.Length, b.Held, &needs)
	}
	return Offer{v.node, b.Ready, start, start.Add(b.Length), b.Held}
}

// Fits reports whether there is room for a job from a start on. The node must accept the job.
func (v View) Fits(r *Request, start clock.Time) bool {
	spec := v.grid.Specs[v.node]
	return v.earliest(r.Key, start, start+1, spec.Length(r), spec.Held(r)) == start
}

// HasRoom reports whether a job could take an offer.
func (v View) HasRoom(job Key, o *Offer) bool {
	return v.earliest(job, o.Start, o.Start+1, o.Length(), o.Held) == o.Start
}

// Improve replaces an offer, and reports so, if the job would complete strictly earlier by leaving its holder for this
// node at the given time.
func (v View) Improve(best *Offer, r *Request, holder clock.ActorID, leaves clock.Time) bool {
	g, spec := v.grid, v.grid.Specs[v.node]
	held, length := spec.Held(r), spec.Length(r)
	if held > spec.Capacity() {
		return false
	}
	// Most candidates lose by their cores alone, even if the route costs nothing. It then need not be looked up.
	limit := best.Finish.Add(-length)
	start := v.forecast.Free.Earliest(leaves.Add(g.leastDelay()), limit, length, held)
	if start >= limit || spec.Guests != nil && !g.Accepts(v.node, r) {
		return false
	}
	arrival := leaves.Add(g.TransitOf(r, holder, v.node))
	if start < arrival || len(v.forecast.Pools) > 0 {
		start = v.earliest(r.Key, max(start, arrival), limit, length, held)
		if start >= limit {
			return false
		}
	}
	*best = Offer{v.node, arrival, start, start.Add(length), held}
	return true
}

// ImproveOrTie is [View.Improve], but also replaces an offer that is as early and has a higher [Grid.TieRank]. The
// holder's own offer wins every tie. The result is therefore the same in whatever order the candidates are tried.
func (v View) ImproveOrTie(best *Offer, r *Request, holder clock.ActorID, leaves clock.Time) bool {
	if best.Node == holder || best.Finish == clock.Never {
		return v.Improve(best, r, holder, leaves)
	}
	offer := Offer{Finish: best.Finish + 1}
	if !v.Improve(&offer, r, holder, leaves) {
		return false
	}
	if offer.Finish == best.Finish && v.grid.TieRank(r.Key, v.node) >= v.grid.TieRank(r.Key, best.Node) {
		return false
	}
	*best = offer
	return true
}

// Add gives a job its earliest hole from ready on. That is Never for a job that is late, which may come at any moment.
func (v View) Add(r *Request, ready clock.Time) {
	if ready == clock.Never {
		ready = v.grid.now()
	}
	spec := v.grid.Specs[v.node]
	v.add(r.Key, ready, spec.Length(r), spec.Held(r))
}

func (v View) add(job Key, ready clock.Time, length clock.Duration, held int) (start clock.Time) {
	start = v.earliest(job, max(ready, v.forecast.Free[0].At), clock.Never, length, held)
	v.Take(job, &Offer{Ready: ready, Start: start, Finish: start.Add(length), Held: held})
	return start
}

// Take books an offer for a job.
func (v View) Take(job Key, o *Offer) {
	f := v.forecast
	if len(f.Pools) > 0 {
		v.takeWithPools(job, o)
		return
	}
	f.Free.Take(o.Start, o.Length(), o.Held)
	if f.InOrder {
		v.holdUp(&f.Free, o)
	}
}

func (v View) takeWithPools(job Key, o *Offer) {
	f, needs := v.forecast, v.grid.PoolNeeds(v.node, job, o.Held)
	heldUp := &f.Free
	// A guest that waits for its share holds up only the guests behind it.
	if guests := v.grid.Specs[v.node].guestCores(); f.InOrder && needs[guests] > 0 {
		from := max(o.Ready, f.Free[0].At)
		if f.Pools[:guests].Earliest(f.Free, from, o.Start, o.Length(), o.Held, &needs) < o.Start {
			heldUp = &f.Pools[guests]
		}
	}
	f.Free.Take(o.Start, o.Length(), o.Held)
	f.Pools.Take(o.Start, o.Length(), &needs)
	if f.InOrder {
		v.holdUp(heldUp, o)
	}
}

// holdUp keeps later jobs from overtaking one in a forecast that is in order. A deferred job is in no queue until it is
// ready, so it holds nobody up before that.
func (v View) holdUp(free *profile.Profile, o *Offer) {
	if v.grid.Defers() {
		free.Close(max(o.Ready, (*free)[0].At), o.Start)
	} else {
		free.CloseUntil(o.Start)
	}
}

// Give frees what a job has booked for a span.
func (v View) Give(job Key, start clock.Time, length clock.Duration, held int) {
	f := v.forecast
	f.Free.Give(start, length, held)
	if len(f.Pools) > 0 {
		needs := v.grid.PoolNeeds(v.node, job, held)
		f.Pools.Give(start, length, &needs)
	}
}
