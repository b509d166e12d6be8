package subgrid

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is what distributed backfilling needs only in a grid with outages. A timeout is longer than
// a round trip, and a lost message is never late, so no snapshot outlives its round.

// resume restarts a node that has been down. A round that has timed out meanwhile is too stale to plan with.
func (a *agent) resume(n *nodes.Node, due *nodes.Instant) {
	n.Schedule()
	if a.open && a.expires <= n.Now() {
		for i := range a.members {
			a.members[i].snapshot = nil
		}
		a.open = false
		a.fullRoundDue = a.fullRoundDue || a.full
	}
	a.fullRoundDue = a.fullRoundDue || a.fullOnTermination && n.Waiting()+len(due.Interrupted) > 0
}

// answered returns the members whose snapshots are in.
func (a *agent) answered() []member {
	if a.awaited == 0 {
		return a.members
	}
	return slices.DeleteFunc(slices.Clone(a.members), func(m member) bool { return m.snapshot == nil })
}

// setAside leaves for a later round the jobs that no member that has answered can hold. If every member
// that could hold a job is gone for good, the job is parked, and so ends unfinished.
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
	a.unplaced = slices.Concat(placing, aside, a.unplaced[a.placing:])
	a.placing = len(placing)
}

// reachable reports whether a message to another node can ever get through again.
func reachable(n *nodes.Node, id clock.ActorID) bool { return n.Grid().Severed(n.ID(), id) > n.Now() }
