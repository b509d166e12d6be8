package subgrid

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

// member is a node of a subgrid, as its centre sees it.
type member struct {
	id       clock.ActorID
	latency  clock.Duration // from the centre
	snapshot *snapshot      // nil except from the member's answer until the round closes
}

// planner places jobs on the snapshots of a subgrid's schedules. It sends nothing.
type planner struct {
	grid    *nodes.Grid
	members []member
}

// plan places the snapshots' bookings and the centre's unplaced jobs, one at a time, in submit order.
func (p planner) plan(now clock.Time, unplaced []*nodes.Job) {
	for i := range p.members {
		m := &p.members[i]
		m.snapshot.planArrives = now.Add(m.latency)
	}
	for {
		holder, b := p.oldest()
		switch {
		case len(unplaced) > 0 && (b == nil || unplaced[0].Compare(b.Key) < 0):
			p.placeArrival(&unplaced[0].Request)
			unplaced = unplaced[1:]
		case b != nil:
			holder.snapshot.placed++
			p.placeAgain(holder, b)
		default:
			return
		}
	}
}

// oldest returns the first booking in submit order that has not been placed again, or nil, and its member.
func (p planner) oldest() (holder *member, oldest *nodes.Booking) {
	for i := range p.members {
		if m := &p.members[i]; m.snapshot.placed < len(m.snapshot.Bookings) {
			if b := &m.snapshot.Bookings[m.snapshot.placed]; oldest == nil || b.Compare(oldest.Key) < 0 {
				holder, oldest = m, b
			}
		}
	}
	return holder, oldest
}

func (p planner) placeArrival(r *nodes.Request) {
	centre := &p.members[0]
	best := p.grid.OfferAtHome(r, centre.id, centre.snapshot.planArrives, centre.snapshot.Profile)
	p.accept(&best, centre, p.improve(&best, centre, r, false), r)
}

// placeAgain moves a waiting job to where it completes first. A job in transit can only move earlier
// on the member to which it is going.
func (p planner) placeAgain(holder *member, b *nodes.Booking) {
	if b.Start <= holder.snapshot.planArrives {
		return // The job will have started by the time that a plan could arrive.
	}
	best, to := b.Offer(holder.id, holder.snapshot.planArrives, holder.snapshot.Profile), holder
	if inTransit := b.Hold || b.Ready > holder.snapshot.planArrives; !inTransit {
		to = p.improve(&best, holder, &b.Request, true)
	}
	if to != holder || best.Start != b.Start {
		holder.snapshot.Profile.Give(b.Start, b.Length, b.Held)
		holder.snapshot.changed = true
		p.accept(&best, holder, to, &b.Request)
	}
}

// improve tries the other members, and returns the one with the best offer. A tie goes to the holder, then to the
// centre, and then by rank. Without random ties that is the order in which they are tried.
func (p planner) improve(best *nodes.Offer, holder *member, r *nodes.Request, reserved bool) *member {
	to, home := holder, *best
	leaves := holder.snapshot.planArrives.Add(messageSlack(p.grid, len(p.members)))
	for i := range p.members {
		m := &p.members[i]
		improved := false
		switch {
		case m == holder:
		case p.grid.RandomTies && to != &p.members[0]:
			improved = p.grid.ImproveOrTie(best, r, holder.id, leaves, m.id, m.snapshot.Profile)
		default:
			improved = p.grid.Improve(best, r, holder.id, leaves, m.id, m.snapshot.Profile)
		}
		if improved {
			to = m
		}
	}
	if p.grid.Objective != nil {
		// Reconsider makes its offer escape to the heap, so only this branch may pay for one.
		reconsidered := *best
		p.grid.Reconsider(&reconsidered, home, reserved, r, holder.id, leaves, p.profiles)
		*best = reconsidered
		to = &p.members[slices.IndexFunc(p.members, func(m member) bool { return m.id == best.Node })]
	}
	return to
}

func (p planner) profiles(yield func(clock.ActorID, profile.Profile) bool) {
	for _, m := range p.members {
		if !yield(m.id, m.snapshot.Profile) {
			return
		}
	}
}

// accept books an offer on its member's snapshot. If the job changes members, both note the move.
func (p planner) accept(o *nodes.Offer, from, to *member, r *nodes.Request) {
	to.snapshot.Profile.Take(o.Start, o.Length(), o.Held)
	if to != from {
		mv := move{Job: *r, From: from.id, To: to.id, Arrival: o.Ready, Finish: o.Finish}
		from.snapshot.note(&mv)
		to.snapshot.note(&mv)
	}
}

func (s *planningState) note(mv *move) {
	s.moves = append(s.moves, *mv)
	s.changed = true
}
