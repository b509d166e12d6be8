package results

import (
	"fmt"

	"github.com/gridweave/gridweave/clock"
)

// fewJobs is the number below which neither a load nor a trend says anything.
const fewJobs = 100

// saturation returns a notice if queues grow for as long as jobs keep coming, and otherwise "".
// Mean waits then measure the length of the run as much as the scheduler.
func (w *Writer) saturation(s *Summary) string {
	const consequence = ", so waits grow with the length of the run"
	var work, capacity float64 // at speed 1
	last := w.Workloads.Began  // the last submission
	overloaded := 0
	for i, spec := range w.Grid.Specs {
		n, cores := &w.nodes[i], float64(spec.Capacity())
		work += float64(n.offered * spec.Speed)
		capacity += float64(cores * spec.Speed)
		last = max(last, n.lastSubmit)
		span := n.lastSubmit.Sub(w.Workloads.Began)
		if n.Submitted >= fewJobs && span > 0 && n.offered >= cores*span.Seconds() {
			overloaded++
		}
	}
	growing := 0
	for i := range w.nodes {
		if w.nodes[i].trend.rises(last.Sub(w.Workloads.Began).Seconds()) {
			growing++
		}
	}
	ran := s.Jobs.Completed + s.Jobs.Killed
	span := last.Sub(w.Workloads.Began)
	switch {
	case ran < fewJobs || span == 0:
	case work >= capacity*span.Seconds():
		return fmt.Sprintf("the grid is saturated: its offered load is %.2f%s", work/capacity/span.Seconds(), consequence)
	case overloaded > 0 && s.Migrations == 0:
		return fmt.Sprintf("the grid is saturated in part: no job migrates, "+
			"and the offered load is 1 or more at %d of its %d nodes%s", overloaded, len(w.Grid.Specs), consequence)
	case w.timeline.keepsGrowing(last, float64(ran)/20):
		return "the grid is saturated: its queues grew until the last submission" + consequence
	case growing > 0:
		return fmt.Sprintf("the grid is saturated in part: at %d of its %d nodes each job waits longer than the last%s",
			growing, len(w.Grid.Specs), consequence)
	}
	return ""
}

// trend is the running regression of one origin's waits on their submit times, by Welford's method.
type trend struct {
	n, submit, wait float64 // the count and the means
	xx, xy, yy      float64 // sums of products of deviations, with x the submit time and y the wait
}

func (t *trend) add(submit, wait float64) {
	t.n++
	dx, dy := submit-t.submit, wait-t.wait
	t.submit += dx / t.n
	t.wait += dy / t.n
	t.xx += float64(dx * (submit - t.submit))
	t.xy += float64(dx * (wait - t.wait))
	t.yy += float64(dy * (wait - t.wait))
}

// rises reports whether the waits grow by at least 1% of the time that passes, with a correlation
// above 0.9, among jobs that are spread over the span and not one burst.
func (t *trend) rises(span float64) bool {
	return t.n >= 5*fewJobs && t.xx/t.n > span*span/48 && t.xy > t.xx/100 && t.xy*t.xy > 0.81*t.xx*t.yy
}

// keepsGrowing reports whether the mean number of waiting jobs rose in every quarter up to the given
// time, at least trebled, and ended above a floor. Steady growth would give 1 : 3 : 5 : 7.
func (t *timeline) keepsGrowing(until clock.Time, floor float64) bool {
	rows := min(int(until.Sub(t.began)/t.step), len(t.rows)) / 4
	var quarters [4]float64
	for i, row := range t.rows[:4*rows] {
		quarters[i/rows] += row.waiting / (float64(rows) * t.step.Seconds())
	}
	rose := quarters[0] < quarters[1] && quarters[1] < quarters[2] && quarters[2] < quarters[3]
	return rose && quarters[3] >= max(3*quarters[0], floor)
}
