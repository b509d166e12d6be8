package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

const (
	timelineHeader  = "time,duration,busy_cores,waiting_jobs,power"
	maxTimelineRows = 2048
)

// timeline integrates the grid's totals over steps of equal length. A row is a mean and not a
// sample, so power x duration adds up to the energy. When the rows run out, the step doubles.
type timeline struct {
	began    clock.Time
	settled  clock.Time // the rows cover the time up to here
	step     clock.Duration
	metered  bool     // whether any node has a power model
	level    levels   // the present values
	rows     []levels // the integral of each level over each step, in seconds
	spent    float64  // joules that were spent at the settled instant, and are in no row yet
	deferred []deferredChange
}

type levels struct {
	busy, waiting, power float64
}

func (l *levels) add(o levels, weight float64) {
	l.busy += float64(o.busy * weight)
	l.waiting += float64(o.waiting * weight)
	l.power += float64(o.power * weight)
}

func newTimeline(began clock.Time, step clock.Duration, specs []*nodes.Spec) *timeline {
	t := &timeline{began: began, settled: began, step: step}
	for _, spec := range specs {
		if spec.Power != nil {
			t.metered = true
			t.level.power += float64(spec.Power.Idle.Times(spec.Hosts))
		}
	}
	return t
}

type deferredChange struct {
	at clock.Time
	nodes.Change
}

// change takes in a change. The timeline ends at the last finish, so a change while no job runs is
// deferred until it is known that one will.
func (t *timeline) change(at clock.Time, c nodes.Change) {
	if t.level.busy == 0 && c.Busy == 0 {
		t.deferred = append(t.deferred, deferredChange{at, c})
		return
	}
	t.catchUp(at)
	t.apply(c)
}

func (t *timeline) catchUp(to clock.Time) {
	for _, d := range t.deferred {
		if d.at <= to {
			t.settle(d.at)
			t.apply(d.Change)
		}
	}
	t.deferred = t.deferred[:0]
	t.settle(to)
}

func (t *timeline) apply(c nodes.Change) {
	t.level.add(levels{float64(c.Busy), float64(c.Waiting), float64(c.Power)}, 1)
	t.spent += float64(c.Spent)
}

func (t *timeline) settle(to clock.Time) {
	for (to.Sub(t.began)-1)/t.step >= maxTimelineRows {
		t.coarsen()
	}
	for t.settled < to {
		row := t.settled.Sub(t.began) / t.step
		if int(row) == len(t.rows) {
			t.rows = append(t.rows, levels{})
		}
		end := min(to, t.began.Add((row+1)*t.step))
		t.rows[row].add(t.level, end.Sub(t.settled).Seconds())
		t.rows[row].power += t.spent
		t.settled = end
		t.spent = 0
	}
}

func (t *timeline) coarsen() {
	merged := make([]levels, (len(t.rows)+1)/2)
	for i, row := range t.rows {
		merged[i/2].add(row, 1)
	}
	t.rows = merged
	t.step *= 2
}

func (t *timeline) write(files Files, final clock.Time) error {
	t.catchUp(final)
	if len(t.rows) > 0 {
		t.rows[len(t.rows)-1].power += t.spent
	}
	out, err := newTable(files, TimelineFile, timelineHeader)
	if err != nil {
		return err
	}
	for i, row := range t.rows {
		from := t.began.Add(clock.Duration(i) * t.step)
		span := min(t.step, t.settled.Sub(from))
		out.time(from)
		out.duration(span)
		out.decimal(row.busy / span.Seconds())
		out.decimal(row.waiting / span.Seconds())
		if t.metered {
			out.decimal(row.power / span.Seconds())
		} else {
			out.empty(1)
		}
		if err := out.endRow(); err != nil {
			return err
		}
	}
	return out.close()
}
