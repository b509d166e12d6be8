package subgrid

import (
	"iter"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/gain"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// member is a node of a subgrid, as its centre sees it.
type member struct {
	id       clock.ActorID
	absent   bool           // whether it was out of the grid when the round opened, and so was not asked
	latency  clock.Duration // from the centre
	snapshot *snapshot      // nil except from the member's answer until the round closes
}

// planner places jobs on the snapshots of a subgrid's schedules. It sends nothing.
type planner struct {
	grid    *nodes.Grid
	members []member
	minGain *clock.Duration // as in the settings
}

// A placement is a job for which the planner is looking for a place.
type placement struct {
	request *nodes.Request
	job     *nodes.Job // nil unless the grid [needsJobs]
	holder  *member
	again   bool // whether it has a place already
}

func (p *planner) view(m *member) nodes.View { return p.grid.View(m.id, &m.snapshot.Forecast) }

func (p *planner) takes(m *member, j *nodes.Job) bool { return j == nil || takes(p.grid, m.id, j) }

// plan places the snapshots' bookings and the centre's unplaced jobs, one at a time, in submit order.
func (p *planner) plan(now clock.Time, unplaced []*nodes.Job) {
	holders := make([]*member, 0, 8) // This stays on the stack, unless the subgrid is large.
	for i := range p.members {
		m := &p.members[i]
		m.snapshot.planArrives = now.Add(m.latency)
		if len(m.snapshot.Bookings) > 0 {
			holders = append(holders, m)
		}
	}
	for len(holders) > 0 {
		i, b := oldest(holders)
		for ; len(unplaced) > 0 && unplaced[0].Compare(b.Key) < 0; unplaced = unplaced[1:] {
			p.placeArrival(unplaced[0])
		}
		p.placeAgain(holders[i], b)
		s := holders[i].snapshot
		s.placed++
		if s.placed == len(s.Bookings) {
			holders = append(holders[:i], holders[i+1:]...)
		}
	}
	for _, j := range unplaced {
		p.placeArrival(j)
	}
}

// oldest returns the first booking in submit order that has not been placed again, and the index of its holder. Each
// holder must have one left.
func oldest(holders []*member) (index int, first *nodes.Booking) {
	for i, m := range holders {
		if b := &m.snapshot.Bookings[m.snapshot.placed]; i == 0 || b.Compare(first.Key) < 0 {
			index, first = i, b
		}
	}
	return index, first
}

func (p *planner) placeArrival(j *nodes.Job) {
	centre := &p.members[0]
	job, now := placement{request: &j.Request, holder: centre}, centre.snapshot.planArrives
	if needsJobs(p.grid) {
		job.job = j
	}
	best := nodes.Offer{Finish: clock.Never}
	if p.takes(centre, job.job) {
		best = p.view(centre).Offer(&j.Request, now)
	}
	to := p.improve(&best, &job)
	p.accept(&best, centre, to, &j.Request)
	if deferred := to == centre && best.Ready > now; deferred {
		centre.snapshot.note(&move{Job: j.Request, From: centre.id, To: centre.id, Arrival: best.Ready, Finish: best.Finish})
	}
}

// placeAgain moves a waiting job to where it completes first. A job in transit or deferred can only move earlier
// on the member to which it is going.
func (p *planner) placeAgain(holder *member, b *nodes.Booking) {
	s := holder.snapshot
	if b.Start <= s.planArrives || b.Start == clock.Never {
		return // The job will have started by the time that a plan could arrive, or has no start to compare with.
	}
	best, to := p.view(holder).OfferAgain(b, s.planArrives), holder
	if inTransit := b.Hold || b.Ready > s.planArrives; !inTransit {
		job := placement{request: &b.Request, holder: holder, again: true}
		if s.Jobs != nil {
			job.job = &s.Jobs[s.placed]
		}
		to = p.improve(&best, &job)
	}
	if to != holder || best.Start != b.Start {
		p.view(holder).Give(b.Key, b.Start, b.Length, b.Held)
		s.changed = s.changed || !p.grid.Specs[holder.id].Forecasts
		p.accept(&best, holder, to, &b.Request)
	}
}

// improve replaces the holder's offer by the best one, and returns its member.
func (p *planner) improve(best *nodes.Offer, job *placement) *member {
	holder, finishAtHome := job.holder, best.Finish
	if (p.minGain != nil || p.grid.Forecasts) && (job.again || p.grid.Objective == nil) {
		best.Finish = gain.ToBeat(best.Finish, gain.Least(p.minGain, p.grid.Specs[holder.id], job.request))
	}
	toBeat, leaves := best.Finish, holder.snapshot.planArrives.Add(pace.MessageSlack(p.grid, len(p.members)))
	var to *member
	if p.grid.Objective == nil {
		to = p.earliest(best, job, leaves)
	} else {
		to = p.greenest(best, job, leaves)
	}
	if to == holder && best.Finish == toBeat {
		best.Finish = finishAtHome
	}
	return to
}

// earliest is improve by completion alone. A tie goes to the holder, then to the centre, and then by rank. Without
// random ties that is the order in which they are tried.
func (p *planner) earliest(best *nodes.Offer, job *placement, leaves clock.Time) *member {
	grid, members, holder := p.grid, p.members, job.holder
	to := holder
	for i := range members {
		m := &members[i]
		improved := false
		switch {
		case m == holder || !p.takes(m, job.job):
		case grid.RandomTies && to != &members[0]:
			improved = p.view(m).ImproveOrTie(best, job.request, holder.id, leaves)
		default:
			improved = p.view(m).Improve(best, job.request, holder.id, leaves)
		}
		if improved {
			to = m
		}
	}
	return to
}

// greenest is improve by the grid's objective.
func (p *planner) greenest(best *nodes.Offer, job *placement, leaves clock.Time) *member {
	choice := nodes.Choice{Job: job.request, Holder: job.holder.id, Leaves: leaves, Home: *best, Earliest: *best, Placed: job.again}
	p.earliest(&choice.Earliest, job, leaves)
	*best = p.grid.Greenest(&choice, p.viewsFor(job.job))
	return &p.members[slices.IndexFunc(p.members, func(m member) bool { return m.id == best.Node })]
}

func (p *planner) viewsFor(j *nodes.Job) iter.Seq[nodes.View] {
	return func(yield func(nodes.View) bool) {
		for i := range p.members {
			if m := &p.members[i]; p.takes(m, j) && !yield(p.view(m)) {
				return
			}
		}
	}
}

// accept books an offer on its member's snapshot. If the job changes members, both note the move, except for a
// receiver that forecasts: that one keeps no hold.
func (p *planner) accept(o *nodes.Offer, from, to *member, r *nodes.Request) {
	p.view(to).Take(r.Key, o)
	if to == from {
		return
	}
	mv := move{Job: *r, From: from.id, To: to.id, Arrival: o.Ready, Finish: o.Finish}
	from.snapshot.note(&mv)
	if !p.grid.Specs[to.id].Forecasts {
		to.snapshot.note(&mv)
	}
}

func (s *planningState) note(mv *move) {
	s.moves = append(s.moves, *mv)
	s.changed = true
}
