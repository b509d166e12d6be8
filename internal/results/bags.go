package results

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

const bagsHeader = "bag_id,workload_name,submission_time,tasks,class,response_time,longest_task"

// The classes of bags, as bags.csv names them.
const (
	ShortClass = "short"
	LongClass  = "long"
)

// ClassOf returns a bag's class, given the scenario's measures.long_bag.
func ClassOf(bag nodes.Bag, longBag *clock.Duration) string {
	if longBag != nil && bag.Estimate > *longBag {
		return LongClass
	}
	return ShortClass
}

// Bags is what became of a run's bags of tasks.
type Bags struct {
	RelativeError float64    `json:"relative_error"` // by which a percentile may be below the exact one
	All           BagFigures `json:"all"`
	Short         BagFigures `json:"short"`
	Long          BagFigures `json:"long"`
}

// BagFigures describes the bags of one class, or of both. A response time runs from a bag's submission to the end of
// its last task. A task that was killed at its own limit has run, as it has for the means over jobs.
type BagFigures struct {
	Count      int64 `json:"count"`
	Incomplete int64 `json:"incomplete"` // those with a task that did not run, which have no response time
	Measured   int64 `json:"measured"`   // the others, less the warm-up and the cool-down

	MeanResponseTime *float64     `json:"mean_response_time"`
	Percentiles      *Percentiles `json:"percentiles"` // of the response time
}

// An openBag has some tasks that have ended, and some that have not.
type openBag struct {
	ended, ran            int32
	responseTime, longest clock.Duration // over the tasks that ran
}

type bagTotals struct {
	count, incomplete int64
	seconds           float64 // the sum of the measured response times
	responseTimes     fineHistogram
	trend             trend // of the time by which each complete bag took longer than its longest task
}

func (t *bagTotals) add(responseTime clock.Duration, complete, measured bool) {
	t.count++
	switch {
	case !complete:
		t.incomplete++
	case measured:
		t.seconds += responseTime.Seconds()
		t.responseTimes.add(responseTime.Seconds())
	}
}

func (t *bagTotals) figures() BagFigures {
	measured := t.responseTimes.count
	return BagFigures{
		Count: t.count, Incomplete: t.incomplete, Measured: measured,
		MeanResponseTime: ratio(t.seconds, float64(measured)), Percentiles: t.responseTimes.percentiles(),
	}
}

// bagOutput is bags.csv and the totals of its rows.
type bagOutput struct {
	table            *table
	open             map[nodes.BagID]*openBag
	all, short, long bagTotals
}

func newBagOutput(files Files) (*bagOutput, error) {
	t, err := newTable(files, BagsFile, bagsHeader)
	return &bagOutput{table: t, open: map[nodes.BagID]*openBag{}}, err
}

// countTask takes the outcome that gives a task its row in jobs.csv, and so no attempt and no superseded copy. After a
// bag's last task it writes the bag's row.
func (w *Writer) countTask(o *nodes.Outcome, m *measures) error {
	id := o.Job.BagID()
	bag := w.bags.open[id]
	if bag == nil {
		bag = new(openBag)
		w.bags.open[id] = bag
	}
	bag.ended++
	if o.State.Ran() {
		bag.ran++
		bag.responseTime = max(bag.responseTime, m.turnaround) // all its tasks were submitted at one instant
		bag.longest = max(bag.longest, m.execution)
	}
	if bag.ended < o.Job.Bag.Tasks {
		return nil
	}
	delete(w.bags.open, id)
	if o.State.Ran() {
		w.addToTrend(o.Job, m.wait)
	}
	return w.writeBag(o.Job, bag, m.measured)
}

// writeBag counts a bag and writes its row. A complete bag is measured if its last task is.
func (w *Writer) writeBag(last *nodes.Job, bag *openBag, measured bool) error {
	complete := bag.ran == bag.ended
	class := ClassOf(last.Bag, w.Scenario.Measures.LongBag)
	ofClass := &w.bags.short
	if class == LongClass {
		ofClass = &w.bags.long
	}
	ofClass.add(bag.responseTime, complete, measured)
	if complete {
		ofClass.trend.add(last.Submit.Sub(w.Workloads.Began).Seconds(), (bag.responseTime - bag.longest).Seconds())
	}
	w.bags.all.add(bag.responseTime, complete, measured)

	t := w.bags.table
	w.writeBagID(t, last)
	t.word(w.workloadNames[last.Workload])
	t.time(last.Submit)
	t.integer(int64(last.Bag.Tasks))
	t.word(class)
	t.optionalDuration(complete, bag.responseTime)
	t.optionalDuration(bag.ran > 0, bag.longest)
	return t.endRow()
}

// writeBagID leaves the cell empty for a job that is in no bag.
func (f *rowFormat) writeBagID(t *table, j *nodes.Job) {
	if !j.InBag() {
		t.empty(1)
		return
	}
	offset := len(t.buffer)
	t.buffer = f.workloads.AppendBagID(t.buffer, j.BagID())
	t.escapeFrom(offset)
}

// finishBags closes bags.csv, and puts its totals into the summary. It is called once every job is accounted for.
func (w *Writer) finishBags(s *Summary) error {
	b := w.bags
	if b == nil {
		return nil
	}
	if len(b.open) > 0 {
		return fmt.Errorf("every job has ended, but tasks are missing from %s; "+
			"a scheme or a policy must not change a job's Bag", human.Count(len(b.open), "bag"))
	}
	s.Bags = &Bags{RelativeError: finePercentileError, All: b.all.figures(), Short: b.short.figures(), Long: b.long.figures()}
	if n := b.all.incomplete; n > 0 {
		w.Notify(fmt.Sprintf("bags with a task that did not run: %s; they have no response time, so the means and "+
			"percentiles leave them out", humanize.Comma(n)))
	}
	return b.table.close()
}
