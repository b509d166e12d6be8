package traces

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

// Bags describes the bags of a trace.
type Bags struct {
	Count   int `json:"count"`
	Tasks   int `json:"tasks"`   // in all of them
	Largest int `json:"largest"` // the most tasks in one
}

// A bagTally adds up those of a bag's tasks that are in a list.
type bagTally struct {
	tasks   int
	runTime float64 // seconds
	stated  clock.Duration
}

func tallyBags(jobs []workload.Job) map[string]bagTally {
	bags := map[string]bagTally{}
	for i := range jobs {
		if j := &jobs[i]; j.Bag != "" {
			sum := bags[j.Bag]
			bags[j.Bag] = bagTally{sum.tasks + 1, sum.runTime + j.RunTime.Seconds(), j.BagEstimate}
		}
	}
	return bags
}

// bagsOf returns nil if there are none.
func bagsOf(jobs []workload.Job) *Bags {
	var all Bags
	for _, bag := range tallyBags(jobs) {
		all.Count++
		all.Tasks += bag.tasks
		all.Largest = max(all.Largest, bag.tasks)
	}
	if all.Count == 0 {
		return nil
	}
	return &all
}

// firstJobs returns at most so many jobs. It leaves out a bag that would be cut, since the rest of it would end too soon.
func firstJobs(jobs []workload.Job, most int) []workload.Job {
	if most >= len(jobs) {
		return jobs
	}
	cut := tallyBags(jobs[most:])
	return slices.DeleteFunc(slices.Clone(jobs[:most]), func(j workload.Job) bool { return cut[j.Bag].tasks > 0 })
}

// noticeOfBags is for a format that has no room for them.
func (l *List) noticeOfBags(format string) []string {
	if bagsOf(l.Jobs) == nil {
		return nil
	}
	return []string{format + " has no room for bags, so each task is written as a job in no bag; .csv keeps them"}
}

// noticeOfBagEstimates is for a table, in which a bag's estimate can only be the mean of its tasks.
func (l *List) noticeOfBagEstimates() []string {
	const rounding = 2e-6 // seconds; both the estimate and the run times are whole microseconds
	changed := 0
	for _, bag := range tallyBags(l.Jobs) {
		if math.Abs(bag.runTime/float64(bag.tasks)-bag.stated.Seconds()) > rounding {
			changed++
		}
	}
	if changed == 0 {
		return nil
	}
	return []string{fmt.Sprintf("CSV has no room for a bag's estimate, so the mean run time of its tasks stands in; "+
		"that changes the estimate of %s", human.Count(changed, "bag"))}
}
