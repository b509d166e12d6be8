package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
	"github.com/gridweave/gridweave/nodes"
)

// This file says for how long a node counts as part of the grid.

// PresentBetween returns how much of a span of time a node is in the grid for.
func PresentBetween(spec *nodes.Spec, from, to clock.Time) clock.Duration {
	if p := spec.Presence; p != nil {
		from = max(from, p.Joins)
		to = min(to, p.Leaves)
	}
	return max(to.Sub(from), 0)
}

// presentSpan returns the part of the run for which a node was in the grid. One that leaves stays until its last job has
// ended.
func (w *Writer) presentSpan(node clock.ActorID, final clock.Time) (from, to clock.Time) {
	from, to = w.Workloads.Began, final
	if p := w.Grid.Specs[node].Presence; p != nil {
		from = max(from, p.Joins)
		to = min(to, max(p.Leaves, w.lastEnds[node]))
	}
	return from, max(from, to)
}

func (w *Writer) presentTime(node clock.ActorID, final clock.Time) clock.Duration {
	from, to := w.presentSpan(node, final)
	return to.Sub(from)
}

// poweredTime is the present time less the node's outages.
func (w *Writer) poweredTime(node clock.ActorID, final clock.Time) clock.Duration {
	from, to := w.presentSpan(node, final)
	powered := to.Sub(from)
	if w.Failures != nil {
		for down := range w.Failures.Within(outage.Actor(node), from, to) {
			powered -= max(min(down.To, to).Sub(max(down.From, from)), 0)
		}
	}
	return powered
}

// presentCoreSeconds returns the core-seconds that the whole grid had to give in the run.
func (w *Writer) presentCoreSeconds(final clock.Time) float64 {
	var lastingCores, others float64
	for i, spec := range w.Grid.Specs {
		if spec.Presence == nil {
			lastingCores += float64(spec.Capacity())
		} else {
			others += float64(float64(spec.Capacity()) * w.presentTime(clock.ActorID(i), final).Seconds())
		}
	}
	return float64(lastingCores*w.window(final).Seconds()) + others
}
