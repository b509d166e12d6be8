package results

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

// fewJobs is the number below which neither a load nor a trend says anything.
const fewJobs = 100

const consequence = ", so waits grow with the length of the run"

// saturation returns notices if queues grow for as long as jobs keep coming. Mean waits then measure the length
// of the run as much as the scheduler.
func (w *Writer) saturation(s *Summary) (notices []string) {
	if text := w.serverSaturation(); text != "" {
		notices = append(notices, text)
	}
	if text := w.gridSaturation(s, notices != nil); text != "" {
		notices = append(notices, text)
	}
	return notices
}

// serverSaturation returns a notice that names the broker or node that has fallen furthest behind, or "" if all keep up.
func (w *Writer) serverSaturation() string {
	var saturated []clock.ActorID
	for id := range clock.ActorID(len(w.servers)) {
		if w.isSaturated(id) {
			saturated = append(saturated, id)
		}
	}
	if saturated == nil {
		return ""
	}
	worst := slices.MaxFunc(saturated, w.compareBacklogs)
	name, others := w.Grid.ActorName(worst), ""
	if len(saturated) > 1 {
		others = fmt.Sprintf(" (the worst of %s)", humanize.Comma(int64(len(saturated))))
	}
	remedies := "raise brokering.costs.broker_speed, use a scheme with more brokers, such as hierarchical"
	if worst < w.Grid.Broker() {
		name = "the brokering of " + name
		remedies = "have each node ask fewer others, lower brokering.costs"
	}
	if !w.Grid.Costs.Any() {
		remedies = "shorten brokering.decision_time"
	}
	t := w.servers[worst]
	return fmt.Sprintf("%s is saturated%s: its busyness is %.2f and its backlog grew to %s s%s; "+
		"%s, or submit fewer jobs a second", name, others, t.Busy.Seconds()/w.submissionSpan().Seconds(),
		human.Figure(t.LongestBacklog.Seconds()), consequence, remedies)
}

// isSaturated reports whether a server fell ever further behind, for half of the time of the submissions or more.
// Busyness cannot tell that. A broker that merges what has piled up may always be busy and yet keep up, and one that is
// overloaded may rest towards the end, when only some nodes still submit.
func (w *Writer) isSaturated(id clock.ActorID) bool {
	if w.totals.ended < fewJobs || w.submissionSpan() == 0 {
		return false
	}
	samples := &w.servers[id].BacklogSamples
	var rises []clock.Duration // since the server last had no backlog
	previous := clock.Duration(0)
	for _, backlog := range samples {
		rises = append(rises, backlog-previous)
		previous = backlog
		if backlog == 0 {
			rises = rises[:0]
		}
		if len(rises) < len(samples)/2 {
			continue
		}
		// The two greatest rises are left out, so that one burst does not count even if it lies across a sample.
		slices.Sort(rises)
		burst := rises[len(rises)-1] + max(rises[len(rises)-2], 0)
		if (backlog - burst).Seconds() > w.harmlessBacklog(id) {
			return true
		}
	}
	return false
}

// harmlessBacklog returns the seconds by which a server that keeps up may fall behind. By chance, the work of n jobs
// varies by about 1/sqrt(n) of itself, and twice that is allowed. Besides, one decision may run while another waits.
func (w *Writer) harmlessBacklog(id clock.ActorID) float64 {
	var jobs int64
	if id < w.Grid.Broker() {
		jobs = max(w.totals.ended/int64(len(w.nodes)), w.nodes[id].Submitted)
	} else {
		jobs = w.totals.ended / int64(len(w.Grid.Brokers()))
	}
	return 2*w.submissionSpan().Seconds()/math.Sqrt(float64(max(jobs, 1))) + (2 * w.Grid.DecisionTime).Seconds()
}

// gridSaturation returns a notice if the cores cannot keep up, and otherwise "". Queues that grow are no sign of
// that if a server is saturated.
func (w *Writer) gridSaturation(s *Summary, serverIsSaturated bool) string {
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
	case serverIsSaturated:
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
