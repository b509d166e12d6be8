package subgrid

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is what distributed backfilling needs only in a grid with outages. A timeout is longer than
// a round trip, and a lost message is never late, so no snapshot outlives its round.

// resume is for a node that has been down. A round that has timed out meanwhile is too stale to plan with.
func (a *agent) resume(n *nodes.Node, due *nodes.Instant) {
	n.Schedule()
	if a.open && a.expires <= n.Now() {
		for i := range a.members {
			a.members[i].copy = nil
		}
		a.open, a.fullNext = false, a.fullNext || a.full
	}
	a.fullNext = a.fullNext || a.replans && n.Waiting()+len(due.Interrupted) > 0
}

// answered returns the members whose snapshots are in.
func (a *agent) answered() []member {
	if a.awaited == 0 {
		return a.members
	}
	return slices.DeleteFunc(slices.Clone(a.members), func(m member) bool { return m.copy == nil })
}

// setAside moves the jobs that none of those members can hold behind the ones to be placed, for a later round.
// One whose every chance is gone for good is parked, and so ends unfinished.
func (a *agent) setAside(n *nodes.Node, answered []member) {
	var placing, aside []*nodes.Job
	for _, j := range a.unplaced[:a.placing] {
		able := func(m member) bool { return n.Grid().Specs[m.id].CanHold(&j.Request) }
		switch {
		case slices.ContainsFunc(answered, able):
			placing = append(placing, j)
		case slices.ContainsFunc(a.members, func(m member) bool { return able(m) && reachable(n, m.id) }):
			aside = append(aside, j)
		default:
			n.Park(j)
		}
	}
	a.unplaced, a.placing = slices.Concat(placing, aside, a.unplaced[a.placing:]), len(placing)
}

func reachable(n *nodes.Node, id clock.ActorID) bool { return n.Grid().Severed(n.ID(), id) > n.Now() }
