package subgrid

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/forwarding"
	"github.com/gridweave/gridweave/nodes"
)

// This file is what distributed backfilling needs only in a grid with outages, or with nodes that join or leave.

// resume restarts a node that has been down. A round that has timed out meanwhile is too stale to plan with, but one
// whose decision is being paid for goes on. Dropping that would either waive its cost or have it paid twice.
func (a *agent) resume(n *nodes.Node, due *nodes.Instant) {
	n.Schedule()
	paying := a.decisionEnds != clock.Never && n.Grid().Costs.Any()
	if a.open && a.expires <= n.Now() && !paying {
		for i := range a.members {
			a.members[i].snapshot = nil
		}
		a.endRound()
		a.fullRoundDue = a.fullRoundDue || a.full
	}
	a.fullRoundDue = a.fullRoundDue || a.fullOnTermination && n.Waiting()+len(due.Interrupted) > 0
}

// answered returns the members whose snapshots are in.
func (a *agent) answered() []member {
	return slices.DeleteFunc(slices.Clone(a.members), func(m member) bool { return m.snapshot == nil })
}

// setAside takes out of the round the jobs that no member that has answered takes.
func (a *agent) setAside(n *nodes.Node, answered []member) {
	var members []clock.ActorID
	for _, m := range a.members[1:] {
		members = append(members, m.id)
	}
	var placing, aside []*nodes.Job
	for _, j := range a.unplaced[:a.placing] {
		if slices.ContainsFunc(answered, func(m member) bool { return takes(n.Grid(), m.id, j) }) {
			placing = append(placing, j)
		} else if awaitMembers(n, j, members) {
			aside = append(aside, j)
		}
	}
	a.unplaced = slices.Concat(placing, aside, a.unplaced[a.placing:])
	a.placing = int32(len(placing))
}

// awaitMembers deals with a job that only silent members of the subgrid admit, and reports whether to ask them
// again. It does not if the job can go to a node outside the subgrid, or if those members are gone for good.
func awaitMembers(n *nodes.Node, j *nodes.Job, members []clock.ActorID) bool {
	if to, found := forwarding.NearestBeyond(n, j, slices.Concat(members, n.Unreached())); found {
		n.TryMigrate(j, to, clock.Never)
		return false
	}
	grid := n.Grid()
	mayReturn := func(id clock.ActorID) bool {
		return takes(grid, id, j) && (grid.Failures == nil || grid.Severed(n.ID(), id) > n.Now())
	}
	if !slices.ContainsFunc(members, mayReturn) {
		forwarding.Forward(n, j)
		return false
	}
	return true
}

// offerItself opens a full round for a node that has joined or come back, or whose link has come back. Its neighbours
// may have jobs that it could not take until now. Random outages never cease, so the round is in the background.
func (a *agent) offerItself(n *nodes.Node) {
	a.fullRoundDue = true
	a.openRound(n, true)
}

// setRoundTimer keeps the run alive for the open round, unless that is in the background and nothing waits for it.
func (a *agent) setRoundTimer(n *nodes.Node, t clock.Time) {
	if a.background && !a.fullRoundDue && len(a.unplaced) == 0 {
		n.SetBackgroundTimer(t)
	} else {
		n.SetTimer(t)
	}
}

func send(n *nodes.Node, to clock.ActorID, m clock.Message, background bool) {
	if background {
		n.SendInBackground(to, m)
	} else {
		n.Send(to, m)
	}
}
