package subgrid

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// member is a node of a subgrid, as its centre sees it.
type member struct {
	id      clock.ActorID
	spec    *nodes.Spec
	latency clock.Duration // from the centre

	// During a round:
	copy    *snapshot
	acts    clock.Time // when a plan would reach it; its times count from then
	placed  int        // how many of the copy's bookings have had their turn
	moves   []move
	changed bool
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
		m.acts, m.placed = now.Add(m.latency), 0
	}
	for {
		holder, b := p.oldest()
		switch {
		case len(unplaced) > 0 && (b == nil || unplaced[0].Compare(b.Key) < 0):
			p.placeArrival(&unplaced[0].Request)
			unplaced = unplaced[1:]
		case b != nil:
			holder.placed++
			p.placeAgain(holder, b)
		default:
			return
		}
	}
}

func (p planner) oldest() (holder *member, oldest *nodes.Booking) {
	for i := range p.members {
		if m := &p.members[i]; m.placed < len(m.copy.Bookings) {
			if b := &m.copy.Bookings[m.placed]; oldest == nil || b.Compare(oldest.Key) < 0 {
				holder, oldest = m, b
			}
		}
	}
	return holder, oldest
}

func (p planner) placeArrival(r *nodes.Request) {
	centre := &p.members[0]
	best := p.grid.OfferAtHome(r, centre.id, centre.acts, centre.copy.Profile)
	p.accept(&best, centre, p.improve(&best, centre, r), r)
}

func (p planner) placeAgain(holder *member, b *nodes.Booking) {
	if b.Start <= holder.acts {
		return // it will have started
	}
	best, to := b.Offer(holder.id, holder.acts, holder.copy.Profile), holder
	if inTransit := b.Hold || b.Ready > holder.acts; !inTransit {
		to = p.improve(&best, holder, &b.Request)
	}
	if to != holder || best.Start != b.Start {
		holder.copy.Profile.Give(b.Start, b.Length, b.Held)
		holder.changed = true
		p.accept(&best, holder, to, &b.Request)
	}
}

// improve tries the other members in the order of ties, and returns the one with the best offer.
func (p planner) improve(best *nodes.Offer, holder *member, r *nodes.Request) *member {
	to := holder
	for i := range p.members {
		if m := &p.members[i]; m != holder && p.grid.Improve(best, r, holder.id, holder.acts, m.id, m.copy.Profile) {
			to = m
		}
	}
	return to
}

func (p planner) accept(o *nodes.Offer, from, to *member, r *nodes.Request) {
	to.copy.Profile.Take(o.Start, o.Length(), o.Held)
	if to != from {
		mv := move{Job: *r, From: from.id, To: to.id, Arrival: o.Ready, Finish: o.Finish}
		from.moves, to.moves = append(from.moves, mv), append(to.moves, mv)
		from.changed, to.changed = true, true
	}
}
