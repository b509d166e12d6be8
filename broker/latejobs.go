package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is what a node of [Central] does about jobs that shared links make late. As under distributed backfilling,
// such a job keeps its start until that falls due, and is not sent on while it is in transit.

// lateJobs follows the jobs that are in transit to a node.
type lateJobs struct {
	inTransit []*nodes.Transfer
	recalled  map[nodes.Key]bool // those that have been taken out of the plan, until they arrive
}

func (l *lateJobs) expect(n *nodes.Node, t *nodes.Transfer) {
	if n.Grid().Moves.Sharing != nil {
		l.inTransit = append(l.inTransit, t)
	}
}

// takeRecalled reports whether a job that has arrived must be submitted again.
func (l *lateJobs) takeRecalled(job nodes.Key) bool {
	recalled := l.recalled[job]
	delete(l.recalled, job)
	return recalled
}

// recallLateJobs reports a late job as ended once it is ordered to start or to move on, so that the broker can use the
// cores. Left in the plan, it would collect orders for moves that would all be out of date when it arrived.
func (a *centralAgent) recallLateJobs(n *nodes.Node) {
	l := &a.late
	l.inTransit = slices.DeleteFunc(l.inTransit, func(t *nodes.Transfer) bool {
		if t.Arrival != clock.Never || !a.isOrdered(n, t.Job) {
			return t.Arrival <= n.Now()
		}
		if l.recalled == nil {
			l.recalled = map[nodes.Key]bool{}
		}
		key := t.Job.Key
		l.recalled[key] = true
		t.Job.Recalls++ // This voids the orders that other nodes have for it.
		a.planned.remove(key)
		a.reporter.noteEnd(n, key)
		return true
	})
}

// isOrdered reports whether a valid order waits for a job, other than one to stay.
func (a *centralAgent) isOrdered(n *nodes.Node, j *nodes.Job) bool {
	return slices.ContainsFunc(a.deferred[j.Key], func(m clock.Message) bool {
		move, isMove := m.(*order)
		return attemptOf(m) >= j.Recalls && !(isMove && move.To == n.ID())
	})
}
