package workload

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/nodes"
)

// A bagTable has the bags of a trace or a list. Each of its lists is indexed by a bag's number.
type bagTable struct {
	Bags   []nodes.Bag
	IDs    []string
	Firsts []int64 // the position of each bag's first task, if the tasks have no ids of their own; otherwise nil
}

// add gives a bag the next number, and returns what its tasks have in [record.bag].
func (t *bagTable) add(id string, bag nodes.Bag) int32 {
	bag.Number = int32(len(t.Bags))
	t.Bags = append(t.Bags, bag)
	t.IDs = append(t.IDs, id)
	return bag.Number + 1
}

// of returns the zero value for a job that is in no bag.
func (t *bagTable) of(r *record) nodes.Bag {
	if r.bag == 0 {
		return nodes.Bag{}
	}
	return t.Bags[r.bag-1]
}

// measure gives each bag the number of its tasks, and their mean run time.
func (t *bagTable) measure(records []record) {
	if len(t.Bags) == 0 {
		return
	}
	sums := make([]float64, len(t.Bags))
	for i := range records {
		if r := &records[i]; r.bag > 0 {
			t.Bags[r.bag-1].Tasks++
			sums[r.bag-1] += float64(r.runTime)
		}
	}
	for i := range t.Bags {
		t.Bags[i].Estimate = microseconds(sums[i] / float64(t.Bags[i].Tasks))
	}
}

// longestTasks returns the longest run time in each bag, by [record.bag].
func (t *bagTable) longestTasks(records []record) []clock.Duration {
	longest := make([]clock.Duration, len(t.Bags)+1)
	for i := range records {
		if r := &records[i]; r.bag > 0 {
			longest[r.bag] = max(longest[r.bag], r.runTime)
		}
	}
	return longest
}

// only returns the table of some records, among which each bag is whole, and gives them its numbers.
func (t *bagTable) only(records []record) (kept bagTable) {
	renumbered := make([]int32, len(t.Bags)+1)
	for i := range records {
		r := &records[i]
		if r.bag > 0 && renumbered[r.bag] == 0 {
			renumbered[r.bag] = kept.add(t.IDs[r.bag-1], t.of(r))
			if t.Firsts != nil {
				kept.Firsts = append(kept.Firsts, r.position)
			}
		}
		r.bag = renumbered[r.bag]
	}
	return kept
}

// appendTaskID names a task after its bag. The table must have Firsts.
func (t *bagTable) appendTaskID(b []byte, position int64) []byte {
	after, _ := slices.BinarySearch(t.Firsts, position+1)
	return appendTaskSuffix(append(b, t.IDs[after-1]...), position-t.Firsts[after-1])
}

// appendTaskSuffix turns the id of a bag into that of one of its tasks, as Slurm names those of an array. With a point in
// place of the underscore, a spreadsheet would take the tasks 7.1 and 7.10 for one.
func appendTaskSuffix(bagID []byte, index int64) []byte {
	return quantity.AppendInt(append(bagID, '_'), index+1)
}

// oncePerBag returns a function that makes one draw for each job outside any bag, and one for all the tasks of a bag.
func (t *bagTable) oncePerBag(draw func() int) func(*record) int {
	drawn := slices.Repeat([]int{-1}, len(t.Bags)+1)
	return func(r *record) int {
		if r.bag == 0 || drawn[r.bag] < 0 {
			drawn[r.bag] = draw()
		}
		return drawn[r.bag]
	}
}

// BagsBytes returns the memory that the bags of traces and lists take, in every process of a run.
func (s *Set) BagsBytes() (bytes int) {
	const bagBytes = 56 // with an id of a few characters
	for _, w := range s.workloads {
		if p, isHeld := w.(*replay); isHeld {
			bytes += bagBytes * len(p.bags.Bags)
		}
	}
	return bytes
}

// LargestBag returns the most tasks that any bag has, or 0 if there is none.
func (s *Set) LargestBag() (tasks int) {
	for _, w := range s.workloads {
		if p, isHeld := w.(*replay); isHeld {
			for _, bag := range p.bags.Bags {
				tasks = max(tasks, int(bag.Tasks))
			}
		} else {
			tasks = max(tasks, valueOr(w.(*model).settings.Tasks, 0))
		}
	}
	return tasks
}

// AppendBagID appends a bag's id, which is unique within its workload. It knows every bag, also in a worker's share and
// after [Set.DropTraces].
func (s *Set) AppendBagID(b []byte, bag nodes.BagID) []byte {
	return s.workloads[bag.Workload].appendBagID(b, bag.Number)
}

// HasBags reports whether any workload has bags, at whichever node.
func (s *Set) HasBags() bool { return slices.ContainsFunc(s.workloads, workload.hasBags) }
