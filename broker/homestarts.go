package broker

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file fits into the plan of [Central] the jobs that nodes start by themselves. Such a job may have taken cores
// that the plan had promised. The node then delays the other job, and the plan follows suit as best it can tell.

// bookings lists the entries that hold cores in the plan, by node. It is nil unless nodes may start jobs themselves.
type bookings [][]*entry

func (b bookings) add(e *entry) {
	if b != nil {
		b[e.node] = append(b[e.node], e)
	}
}

func (b bookings) remove(e *entry) {
	if b != nil {
		b[e.node] = slices.DeleteFunc(b[e.node], func(other *entry) bool { return other == e })
	}
}

// matching returns some of a node's entries, in order of their starts.
func (b bookings) matching(node clock.ActorID, wanted func(*entry) bool) (found []*entry) {
	for _, e := range b[node] {
		if wanted(e) {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(x, y *entry) int { return cmp.Or(cmp.Compare(x.Start, y.Start), x.Compare(y.Key)) })
	return found
}

// keep books a job that its node has started. Any that were to start there after it give way.
func (p *gridPlan) keep(now clock.Time, node clock.ActorID, s homeStart) {
	spec := p.grid.Specs[node]
	e := &entry{node: node, guessed: true}
	e.Booking = nodes.Booking{Request: s.Job, Held: spec.Held(&s.Job), Length: spec.Length(&s.Job), Start: s.At}
	p.started[e.Key] = e
	p.free[node].Forget(now)
	var displaced []*entry
	if !p.stillFits(now, e) {
		displaced = p.booked.matching(node, func(other *entry) bool { return other.Start >= s.At })
	}
	for _, other := range displaced {
		p.release(now, other)
	}
	p.bookAgain(now, e)
	for _, other := range displaced {
		p.bookAgain(now, other)
	}
}

// stillFits reports whether the plan has room for what is left of a booking that it does not have.
func (p *gridPlan) stillFits(now clock.Time, e *entry) bool {
	rest := e.rest(now)
	return rest.Length() == 0 || p.view(e.node).HasRoom(e.Key, &rest)
}

// bookAgain gives a job the cores for what is left of its booking, or else the next hole on its node.
func (p *gridPlan) bookAgain(now clock.Time, e *entry) {
	if !p.stillFits(now, e) {
		e.Start = p.view(e.node).Offer(&e.Request, max(now, e.Start)).Start
		e.looked = unseen
		e.guessed = p.started[e.Key] == e
	}
	p.take(now, e)
}

// advanceDelayed follows a node that starts its delayed jobs earlier because another has ended.
func (p *gridPlan) advanceDelayed(now clock.Time, node clock.ActorID) {
	for _, e := range p.booked.matching(node, func(e *entry) bool { return e.guessed && e.Start > now }) {
		p.release(now, e)
		e.Start = p.view(node).Offer(&e.Request, max(now, e.ordered)).Start
		p.take(now, e)
	}
}
