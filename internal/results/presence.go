package results

import (
	"github.com/gridweave/gridweave/clock"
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

// presentTime returns how much of the run a node was in the grid for. One that leaves stays until its last job has ended.
func (w *Writer) presentTime(node clock.ActorID, final clock.Time) clock.Duration {
	spec := w.Grid.Specs[node]
	if end, overstayed := w.lastEnds[node]; overstayed {
		return end.Sub(max(w.Workloads.Began, spec.Presence.Joins))
	}
	return PresentBetween(spec, w.Workloads.Began, final)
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
