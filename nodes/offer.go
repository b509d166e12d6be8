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

// Offer returns the best that a booking can get, from the given time on, on the node where it is.
func (b *Booking) Offer(node clock.ActorID, from clock.Time, free profile.Profile) Offer {
	start := free.Earlier(max(from, b.Ready), b.Start, b.Length, b.Held)
	return Offer{node, b.Ready, start, start.Add(b.Length), b.Held}
}

// OfferAtHome returns the earliest hole, from the given time on, on the node that holds a job.
func (g *Grid) OfferAtHome(r *Request, holder clock.ActorID, from clock.Time, free profile.Profile) Offer {
	spec := g.Specs[holder]
	if !spec.CanHold(r) {
		return Offer{Finish: clock.Never}
	}
	b := Booking{Held: spec.Held(r), Length: spec.Length(r), Ready: from, Start: clock.Never}
	return b.Offer(holder, from, free)
}

// Improve replaces an offer, and reports so, if the job would complete strictly earlier by leaving
// its holder at the given time for a candidate with these free cores.
func (g *Grid) Improve(
	best *Offer, r *Request, holder clock.ActorID, leaves clock.Time, candidate clock.ActorID, free profile.Profile,
) bool {
	spec := g.Specs[candidate]
	held, length := spec.Held(r), spec.Length(r)
	if held > spec.Capacity() {
		return false
	}
	// Most candidates lose even if the route costs nothing, and then it need not be looked up.
	limit := best.Finish.Add(-length)
	start := free.Earliest(leaves.Add(g.MigrationDelay), limit, length, held)
	if start >= limit {
		return false
	}
	arrival := leaves.Add(g.Transit(holder, candidate))
	if start < arrival {
		start = free.Earliest(arrival, limit, length, held)
		if start >= limit {
			return false
		}
	}
	*best = Offer{candidate, arrival, start, start.Add(length), held}
	return true
}

// ImproveOrTie is [Grid.Improve], but also replaces an offer that is as early and has a higher [Grid.TieRank]. The
// holder's own offer wins every tie. The result is therefore the same in whatever order the candidates are tried.
func (g *Grid) ImproveOrTie(
	best *Offer, r *Request, holder clock.ActorID, leaves clock.Time, candidate clock.ActorID, free profile.Profile,
) bool {
	if best.Node == holder || best.Finish == clock.Never {
		return g.Improve(best, r, holder, leaves, candidate, free)
	}
	offer := Offer{Finish: best.Finish + 1}
	if !g.Improve(&offer, r, holder, leaves, candidate, free) {
		return false
	}
	if offer.Finish == best.Finish && g.TieRank(r.Key, candidate) >= g.TieRank(r.Key, best.Node) {
		return false
	}
	*best = offer
	return true
}
