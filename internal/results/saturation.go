package results

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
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

// A supply is the cores or a named resource. It gives how many of them a node has, and the seconds of them that the node's
// own jobs asked for, at its speed.
type supply func(node clock.ActorID) (count, offered float64)

// offeredLoad returns the load on a supply of the whole grid until the last submission, and at how many nodes it is 1 or
// more. A node counts only while it is present.
func (w *Writer) offeredLoad(of supply, last clock.Time) (load float64, overloaded int) {
	var work, capacity float64 // at speed 1
	span := last.Sub(w.Workloads.Began)
	for node := range clock.ActorID(len(w.nodes)) {
		spec, n := w.Grid.Specs[node], &w.nodes[node]
		count, offered := of(node)
		work += float64(offered * spec.Speed)
		presentShare := float64(PresentBetween(spec, w.Workloads.Began, last)) / float64(max(span, 1))
		capacity += float64(count * spec.Speed * presentShare)
		available := float64(count * PresentBetween(spec, w.Workloads.Began, n.lastSubmit).Seconds())
		if n.Submitted >= fewJobs && available > 0 && offered >= available {
			overloaded++
		}
	}
	if capacity == 0 {
		return 0, overloaded // as with a bag of jobs, all the work came before any could be done
	}
	return work / capacity / span.Seconds(), overloaded
}

// overload returns a notice if the jobs ask for more of the cores or of a named resource than there is, and otherwise "".
func (w *Writer) overload(s *Summary, last clock.Time) string {
	subjects := []string{"offered load"}
	supplies := []supply{func(node clock.ActorID) (count, offered float64) {
		return float64(w.Grid.Specs[node].Capacity()), w.nodes[node].offered
	}}
	for k, name := range w.resourceNames {
		subjects = append(subjects, "offered load of "+name)
		supplies = append(supplies, func(node clock.ActorID) (count, offered float64) {
			return float64(w.Grid.Specs[node].Resources[k].Count), w.resourcesOf(node)[k].offered
		})
	}
	inPart := ""
	for i, of := range supplies {
		switch load, overloaded := w.offeredLoad(of, last); {
		case load >= 1:
			return fmt.Sprintf("the grid is saturated: its %s is %.2f%s", subjects[i], load, consequence)
		case overloaded > 0 && s.Migrations == 0 && inPart == "":
			inPart = fmt.Sprintf("the grid is saturated in part: no job migrates, "+
				"and the %s is 1 or more at %d of its %d nodes%s", subjects[i], overloaded, len(w.nodes), consequence)
		}
	}
	return inPart
}

// gridSaturation returns a notice if the nodes cannot keep up, and otherwise "". Queues that grow are no sign of
// that if a server is saturated.
func (w *Writer) gridSaturation(s *Summary, serverIsSaturated bool) string {
	last := w.Workloads.Began // the last submission
	for i := range w.nodes {
		last = max(last, w.nodes[i].lastSubmit)
	}
	ran := s.Jobs.Completed + s.Jobs.Killed
	if ran < fewJobs || last == w.Workloads.Began {
		return ""
	}
	if text := w.overload(s, last); text != "" {
		return text
	}
	span, growing := last.Sub(w.Workloads.Began).Seconds(), 0
	for i := range w.nodes {
		if w.nodes[i].trend.rises(span, 5*fewJobs) {
			growing++
		}
	}
	switch {
	case serverIsSaturated:
	case w.timeline.keepsGrowing(last, float64(ran)/20):
		return "the grid is saturated: its queues grew until the last submission" + consequence
	case growing > 0:
		return fmt.Sprintf("the grid is saturated in part: at %d of its %d nodes each job waits longer than the last%s",
			growing, len(w.Grid.Specs), consequence)
	// One class may be overloaded alone, as long bags are if too many nodes are reserved. Its tasks may be few.
	case w.bags != nil && w.bags.long.trend.rises(span, fewJobs):
		return "the grid is saturated in part: each long bag waits longer than the last" + consequence
	case w.bags != nil && w.bags.short.trend.rises(span, fewJobs):
		return "the grid is saturated in part: each short bag waits longer than the last" + consequence
	}
	return ""
}

// trend is the running regression of one origin's waits on their submit times, by Welford's method.
type trend struct {
	n, submit, wait float64 // the count and the means
	xx, xy, yy      float64 // sums of products of deviations, with x the submit time and y the wait
}

func (w *Writer) addToTrend(j *nodes.Job, wait clock.Duration) {
	w.nodes[j.Origin].trend.add(j.Submit.Sub(w.Workloads.Began).Seconds(), wait.Seconds())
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
// above 0.9, among at least so many jobs that are spread over the span and not one burst.
func (t *trend) rises(span, least float64) bool {
	return t.n >= least && t.xx/t.n > span*span/48 && t.xy > t.xx/100 && t.xy*t.xy > 0.81*t.xx*t.yy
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
