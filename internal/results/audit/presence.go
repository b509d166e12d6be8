package audit

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// A span is a stretch of time. It is empty unless it ends after it begins.
type span struct {
	from, to clock.Time
}

func (s span) seconds() float64 { return max(s.to.Sub(s.from), 0).Seconds() }

func (a *auditor) checkPresent(t *allocation) {
	node := &a.grid.Nodes[t.node]
	joins, leaves := node.Group.Presence()
	// A job that has been given its cores before the node leaves still waits for their hosts to wake.
	var wakeUp clock.Duration
	if p := node.Group.Power; p != nil && p.SleepAfter != nil {
		wakeUp = p.Shutdown.Time + p.Boot.Time
	}
	if t.start < joins {
		a.presence.failf(t.place, "the job starts at %v, but node %s joins at %v", t.start, node.Name, joins)
	}
	if t.start.Sub(leaves) >= wakeUp {
		a.presence.failf(t.place, "the job starts at %v, but node %s leaves at %v", t.start, node.Name, leaves)
	}
}

// presentSpan returns the part of the run for which a node counts. One that leaves counts until its last job has ended.
func presentSpan(n *results.Node, own *nodeTotals, all *jobTotals) span {
	joins, leaves := n.Group.Presence()
	return span{max(joins, all.first), min(max(leaves, own.lastEnd), all.end)}
}

// upAndDown divides the time for which a node was present, in seconds.
func (a *auditor) upAndDown(node clock.ActorID) (up, down float64) {
	present := presentSpan(&a.grid.Nodes[node], &a.nodes[node], &a.jobs)
	for _, d := range a.nodes[node].downtimes {
		down += span{max(d.from, present.from), min(d.to, present.to)}.seconds()
	}
	return present.seconds() - down, down
}
