package results

import (
	"errors"
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

const (
	handOnOnce   = "the brokering scheme and the policy must queue, send or reject each job exactly once"
	howToMigrate = "send jobs with Node.Migrate, pass each Transfer to Node.Expect, and take the job from Node.Arrivals"
)

// accounting finds the faults of a scheme that make its results wrong: a job that is lost, that ends twice,
// or that starts on a node without having paid for the way there.
type accounting struct {
	grid  *nodes.Grid
	ended *workload.Checklist

	unpaid      int    // the jobs that started before a migration had brought them
	firstUnpaid string // the first of those, in words
}

// end fails if the job has ended before.
func (a *accounting) end(node clock.ActorID, o *nodes.Outcome) error {
	j := o.Job
	if !a.ended.Mark(j.Key) {
		return misusef("job %s has ended twice; %s", a.grid.JobName(j.Key), handOnOnce)
	}
	if o.State.Ran() && (o.Start < j.Arrival || j.Migrations == 0 && node != j.Origin) {
		a.noteUnpaid(node, o)
	}
	return nil
}

func (a *accounting) noteUnpaid(node clock.ActorID, o *nodes.Outcome) {
	a.unpaid++
	if a.unpaid > 1 {
		return
	}
	fault := "never migrated"
	if o.Job.Migrations > 0 {
		fault = "was in transit until " + o.Job.Arrival.String()
	}
	a.firstUnpaid = fmt.Sprintf("job %s started on %s at %v, but %s", a.grid.JobName(o.Job.Key), a.grid.Names[node], o.Start, fault)
}

// notice returns "" unless some migration was not paid for.
func (a *accounting) notice() string {
	if a.unpaid == 0 {
		return ""
	}
	return fmt.Sprintf("the scheme did not pay for %s, so its results are too good: %s; %s",
		human.Count(a.unpaid, "migration"), a.firstUnpaid, howToMigrate)
}

// checkNoneLost fails unless as many jobs are accounted for as were read.
func (a *accounting) checkNoneLost(s *Summary, ended int64) error {
	accounted := s.Jobs.Skipped + ended
	if s.Jobs.Read == accounted {
		return nil
	}
	text := fmt.Sprintf("%d jobs were read but %d are accounted for", s.Jobs.Read, accounted)
	if lost := a.ended.FirstMissing(); lost != nil {
		text += fmt.Sprintf(", and the first that was lost is job %s, submitted to node %s at %v",
			a.grid.JobName(lost.Key), a.grid.Names[lost.Origin], lost.Submit)
	}
	text += "; " + handOnOnce
	if s.Migrations > 0 {
		text += "; " + howToMigrate
	}
	return errors.New(text)
}
