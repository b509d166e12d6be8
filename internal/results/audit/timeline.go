package audit

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// A step is a row of the timeline, and what the jobs give for it.
type step struct {
	place         string
	from, to      clock.Time
	power         float64
	busy, waiting level
}

// A level is the mean number of busy cores or waiting jobs in one step.
type level struct {
	stated  float64
	partial float64 // what the spans that begin or end within the step add to the mean
	change  int64   // by how much the weight of the spans that cover the step's start differs from the step before
}

func (a *auditor) readTimeline() error {
	return a.stored.Each(results.TimelineFile, func(r *results.Reader) {
		s := step{place: r.Place(), from: r.Time("time"), power: r.Number("power")}
		s.to = s.from.Add(r.Duration("duration"))
		s.busy.stated = r.Number("busy_cores")
		s.waiting.stated = r.Number("waiting_jobs")
		if last := len(a.timeline) - 1; last >= 0 && s.from != a.timeline[last].to || s.to == s.from {
			a.order.failf(s.place, "the row is empty, or does not begin where the last ends")
		} else {
			a.timeline = append(a.timeline, s)
		}
	})
}

// addToTimeline adds a wait and the execution after it to the steps. It touches only the steps at their edges, so
// a long one costs no more than a short one.
func (a *auditor) addToTimeline(waits, starts, ends clock.Time, cores int64) {
	// Each edge counts from its time to the end of the timeline.
	edge := func(at clock.Time, weight int64, of func(*step) *level) {
		i, _ := slices.BinarySearchFunc(a.timeline, at, func(s step, at clock.Time) int {
			return cmp.Compare(s.to, at+1)
		})
		if i < len(a.timeline) {
			s := &a.timeline[i]
			of(s).partial += float64(weight) * float64(s.to.Sub(max(at, s.from))) / float64(s.to.Sub(s.from))
		}
		if i+1 < len(a.timeline) {
			of(&a.timeline[i+1]).change += weight
		}
	}
	busy := func(s *step) *level { return &s.busy }
	waiting := func(s *step) *level { return &s.waiting }
	edge(waits, +1, waiting)
	edge(starts, -1, waiting)
	edge(starts, +cores, busy)
	edge(ends, -cores, busy)
}

func (a *auditor) checkTimeline() error {
	var busy, waiting int64
	var joules, work, length float64
	shared := slices.ContainsFunc(a.grid.Nodes, func(n results.Node) bool { return n.Shared })
	for _, s := range a.timeline {
		place := func() string { return s.place }
		busy += s.busy.change
		waiting += s.waiting.change
		// Jobs that share cores keep fewer cores busy than there are jobs. A step then has only an upper bound, and
		// only the sum over all steps is exact.
		if derived := float64(busy) + s.busy.partial; !shared || s.busy.stated > derived {
			a.figures.equal(place, "busy_cores", s.busy.stated, derived, 1)
		}
		work += float64(s.busy.stated * s.to.Sub(s.from).Seconds())
		derived := float64(waiting) + s.waiting.partial
		if !a.hasCopies && (!a.jobs.unknownWaits || s.waiting.stated < derived) {
			a.figures.equal(place, "waiting_jobs", s.waiting.stated, derived, 1)
		}
		if s.power < 0 {
			a.energy.failf(s.place, "the power is negative")
		}
		joules += float64(s.power * s.to.Sub(s.from).Seconds())
		length = s.to.Sub(a.jobs.first).Seconds()
	}
	place := func() string { return a.stored.Path(results.TimelineFile) }
	seconds := a.makespan()
	a.figures.equal(place, "the time from the first submission to the end", length, seconds, 0)
	if len(a.timeline) > 0 {
		a.figures.equal(place, "the beginning", a.timeline[0].from.Seconds(), a.jobs.first.Seconds(), 0)
		cells := seconds + float64(a.jobs.rows) + float64(len(a.attempts))
		a.figures.equal(place, "the sum of busy_cores x duration", work, a.busy(), cells)
		a.energy.equal(place, "the sum of power x duration", joules, results.OrNaN(a.summary.Energy.Total), seconds)
	}
	return nil
}
