package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is what a node of [Central] does about jobs that shared links make late. As under distributed backfilling,
// such a job keeps its start until that falls due, and then loses it to the jobs that are there.

// lateJobs follows the jobs that are in transit to a node.
type lateJobs struct {
	inTransit []*nodes.Transfer
	missed    map[nodes.Key]bool // the jobs whose starts have been given back, until they arrive
}

func (l *lateJobs) expect(n *nodes.Node, t *nodes.Transfer) {
	if n.Grid().Moves.Sharing != nil {
		l.inTransit = append(l.inTransit, t)
	}
}

// takeMissed reports whether a job that has arrived had missed its start.
func (l *lateJobs) takeMissed(job nodes.Key) bool {
	missed := l.missed[job]
	delete(l.missed, job)
	return missed
}

// giveBackMissedStarts reports a late job as ended once its start order has come, so that the broker can use the cores.
func (a *centralAgent) giveBackMissedStarts(n *nodes.Node) {
	l := &a.late
	l.inTransit = slices.DeleteFunc(l.inTransit, func(t *nodes.Transfer) bool {
		if t.Arrival != clock.Never || !a.isToStartNext(t.Job) {
			return t.Arrival <= n.Now()
		}
		if l.missed == nil {
			l.missed = map[nodes.Key]bool{}
		}
		l.missed[t.Job.Key] = true
		a.planned.remove(t.Job.Key)
		a.reporter.noteEnd(n, t.Job.Key)
		return true
	})
}

// isToStartNext reports whether the first valid order that waits for a job is to start it.
func (a *centralAgent) isToStartNext(j *nodes.Job) bool {
	for _, m := range a.deferred[j.Key] {
		if attemptOf(m) >= j.Recalls {
			_, starts := m.(*startOrder)
			return starts
		}
	}
	return false
}
