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

// An offer is a hole for a job on one member.
type offer struct {
	at            *member
	start, finish clock.Time
	held          int
	arrival       clock.Time // if the job has to move
}

func (p planner) placeArrival(r *nodes.Request) {
	centre := &p.members[0]
	best := offer{finish: clock.Never}
	if held := centre.spec.Held(r); held <= centre.spec.Capacity() {
		length := centre.spec.Length(r)
		start := centre.copy.Profile.Earliest(centre.acts, clock.Never, length, held)
		best = offer{at: centre, start: start, finish: start.Add(length), held: held}
	}
	p.improve(&best, centre, r)
	p.accept(&best, centre, r)
}

func (p planner) placeAgain(holder *member, b *nodes.Booking) {
	if b.Start <= holder.acts {
		return // it will have started
	}
	start := holder.copy.Profile.Earlier(max(holder.acts, b.Ready), b.Start, b.Length, b.Held)
	best := offer{at: holder, start: start, finish: start.Add(b.Length), held: b.Held}
	if inTransit := b.Hold || b.Ready > holder.acts; !inTransit {
		p.improve(&best, holder, &b.Request)
	}
	if best.at != holder || best.start != b.Start {
		holder.copy.Profile.Give(b.Start, b.Length, b.Held)
		holder.changed = true
		p.accept(&best, holder, &b.Request)
	}
}

// improve replaces the offer with any that completes strictly earlier on another member.
func (p planner) improve(best *offer, holder *member, r *nodes.Request) {
	// Most members lose even at this bound on the arrival, and then need no route looked up.
	soonest := holder.acts.Add(p.grid.MigrationDelay)
	for i := range p.members {
		m := &p.members[i]
		held := m.spec.Held(r)
		if m == holder || held > m.spec.Capacity() {
			continue
		}
		length := m.spec.Length(r)
		limit := best.finish.Add(-length)
		start := m.copy.Profile.Earliest(soonest, limit, length, held)
		if start >= limit {
			continue
		}
		arrival := holder.acts.Add(p.grid.Transit(holder.id, m.id))
		if start < arrival {
			start = m.copy.Profile.Earliest(arrival, limit, length, held)
		}
		if start < limit {
			*best = offer{at: m, start: start, finish: start.Add(length), held: held, arrival: arrival}
		}
	}
}

func (p planner) accept(o *offer, holder *member, r *nodes.Request) {
	o.at.copy.Profile.Take(o.start, o.finish.Sub(o.start), o.held)
	if o.at != holder {
		mv := move{Job: *r, From: holder.id, To: o.at.id, Arrival: o.arrival, Finish: o.finish}
		holder.moves, o.at.moves = append(holder.moves, mv), append(o.at.moves, mv)
		holder.changed, o.at.changed = true, true
	}
}
