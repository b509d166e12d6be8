package results

import (
	"errors"
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

const handOnOnce = "the brokering scheme and the policy must queue, send or reject each job exactly once"

// accounting finds the faults of a scheme that no single node can see: a job that is lost, that ends twice,
// or that gets to a node without paying for the way.
type accounting struct {
	grid       *nodes.Grid
	ended      *workload.Checklist
	stops      map[nodes.Key]stop // of the jobs that have migrated and not ended
	duplicated bool               // whether the scheme has made copies, after which a job has no one place

	unpaid      int    // how often a job started or left before its migrations had brought it there
	firstUnpaid string // the first such case, in words
}

// A stop is where a job's migrations so far leave it, and when it is there.
type stop struct {
	node    clock.ActorID
	arrival clock.Time
}

func newAccounting(grid *nodes.Grid, workloads *workload.Set) accounting {
	return accounting{grid: grid, ended: workloads.NewChecklist(), stops: map[nodes.Key]stop{}}
}

func (a *accounting) migrate(at clock.Time, m *nodes.Migration) {
	if a.duplicated {
		return
	}
	if last, moved := a.stops[m.Job]; moved {
		a.checkPaid(m.Job, last, "left", m.From, at)
	}
	a.stops[m.Job] = stop{m.To, m.Arrival}
}

// end fails if the job has ended before.
func (a *accounting) end(node clock.ActorID, o *nodes.Outcome) error {
	j := o.Job
	if !a.ended.Mark(j.Key) {
		return misusef("job %s has ended twice; %s", a.grid.JobName(j.Key), handOnOnce)
	}
	last := stop{j.Origin, j.Submit}
	if j.Migrations > 0 {
		last = a.stops[j.Key]
		delete(a.stops, j.Key)
	}
	if o.State.Ran() && !a.duplicated {
		a.checkPaid(j.Key, last, "started on", node, o.Start)
	}
	return nil
}

func (a *accounting) checkPaid(job nodes.Key, last stop, did string, node clock.ActorID, at clock.Time) {
	if node == last.node && at >= last.arrival {
		return
	}
	if a.unpaid == 0 {
		a.firstUnpaid = fmt.Sprintf("job %s %s %s at %v, but should be on %s from %v",
			a.grid.JobName(job), did, a.grid.Names[node], at, a.grid.Names[last.node], last.arrival)
	}
	a.unpaid++
}

// notice returns "" unless some migration was not paid for.
func (a *accounting) notice() string {
	if a.unpaid == 0 {
		return ""
	}
	return fmt.Sprintf("the scheme did not pay for %s, so its results are too good: %s; "+
		"send jobs with Node.Migrate, pass each Transfer to Node.Expect, and take the job from Node.Arrivals",
		human.Count(a.unpaid, "migration"), a.firstUnpaid)
}

// checkNoneLost fails unless as many jobs are accounted for as were read.
func (a *accounting) checkNoneLost(read, accounted int64) error {
	if read == accounted {
		return nil
	}
	text := fmt.Sprintf("%d jobs were read but %d are accounted for", read, accounted)
	if lost := a.ended.FirstMissing(); lost != nil {
		text += fmt.Sprintf(", and the first that was lost is job %s, submitted to node %s at %v",
			a.grid.JobName(lost.Key), a.grid.Names[lost.Origin], lost.Submit)
		if last, moved := a.stops[lost.Key]; moved {
			text += " and last sent to node " + a.grid.Names[last.node]
		}
	}
	return errors.New(text + "; " + handOnOnce)
}
