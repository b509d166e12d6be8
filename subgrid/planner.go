package subgrid

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

// member is a node of a subgrid, as its centre sees it.
type member struct {
	id      clock.ActorID
	latency clock.Duration // from the centre
	copy    *snapshot      // during a round
}

// planner places jobs on the copies of a subgrid's schedules. It sends nothing.
type planner struct {
	grid    *nodes.Grid
	members []member
}

// plan places the copies' bookings and the centre's unplaced jobs, one at a time, in submit order.
func (p planner) plan(now clock.Time, unplaced []*nodes.Job) {
	for i := range p.members {
		m := &p.members[i]
		m.copy.acts = now.Add(m.latency)
	}
	for {
		holder, b := p.oldest()
		switch {
		case len(unplaced) > 0 && (b == nil || unplaced[0].Compare(b.Key) < 0):
			p.placeArrival(&unplaced[0].Request)
			unplaced = unplaced[1:]
		case b != nil:
			holder.copy.placed++
			p.placeAgain(holder, b)
		default:
			return
		}
	}
}

func (p planner) oldest() (holder *member, oldest *nodes.Booking) {
	for i := range p.members {
		if m := &p.members[i]; m.copy.placed < len(m.copy.Bookings) {
			if b := &m.copy.Bookings[m.copy.placed]; oldest == nil || b.Compare(oldest.Key) < 0 {
				holder, oldest = m, b
			}
		}
	}
	return holder, oldest
}

func (p planner) placeArrival(r *nodes.Request) {
	centre := &p.members[0]
	best := p.grid.OfferAtHome(r, centre.id, centre.copy.acts, centre.copy.Profile)
	p.accept(&best, centre, p.improve(&best, centre, r, false), r)
}

func (p planner) placeAgain(holder *member, b *nodes.Booking) {
	if b.Start <= holder.copy.acts {
		return // it will have started
	}
	best, to := b.Offer(holder.id, holder.copy.acts, holder.copy.Profile), holder
	if inTransit := b.Hold || b.Ready > holder.copy.acts; !inTransit {
		to = p.improve(&best, holder, &b.Request, true)
	}
	if to != holder || best.Start != b.Start {
		holder.copy.Profile.Give(b.Start, b.Length, b.Held)
		holder.copy.changed = true
		p.accept(&best, holder, to, &b.Request)
	}
}

// improve tries the other members in the order of ties, and returns the one with the best offer.
func (p planner) improve(best *nodes.Offer, holder *member, r *nodes.Request, reserved bool) *member {
	to, home := holder, *best
	for i := range p.members {
		if m := &p.members[i]; m != holder && p.grid.Improve(best, r, holder.id, holder.copy.acts, m.id, m.copy.Profile) {
			to = m
		}
	}
	if p.grid.Objective != nil {
		p.grid.Reconsider(best, home, reserved, r, holder.id, holder.copy.acts, p.profiles)
		to = &p.members[slices.IndexFunc(p.members, func(m member) bool { return m.id == best.Node })]
	}
	return to
}

func (p planner) profiles(yield func(clock.ActorID, profile.Profile) bool) {
	for _, m := range p.members {
		if !yield(m.id, m.copy.Profile) {
			return
		}
	}
}

func (p planner) accept(o *nodes.Offer, from, to *member, r *nodes.Request) {
	to.copy.Profile.Take(o.Start, o.Length(), o.Held)
	if to != from {
		mv := move{Job: *r, From: from.id, To: to.id, Arrival: o.Ready, Finish: o.Finish}
		from.copy.moves, to.copy.moves = append(from.copy.moves, mv), append(to.copy.moves, mv)
		from.copy.changed, to.copy.changed = true, true
	}
}
