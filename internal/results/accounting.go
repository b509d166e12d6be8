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
// or that starts on a node or leaves it without having paid for the way there.
type accounting struct {
	grid  *nodes.Grid
	ended *workload.Checklist

	unpaid      int    // how often a job started or left before a migration had brought it
	firstUnpaid string // the first of those, in words
}

// end fails if the job has ended before.
func (a *accounting) end(node clock.ActorID, o *nodes.Outcome) error {
	j := o.Job
	if !a.ended.Mark(j.Key) {
		return misusef("job %s has ended twice; %s", a.grid.JobName(j.Key), handOnOnce)
	}
	if o.State.Ran() && !j.IsAt(node, o.Start) {
		a.noteUnpaid("job %s started on %s at %v, but %s", a.grid.JobName(j.Key), a.grid.Names[node], o.Start, a.whyAbsent(j, node))
	}
	return nil
}

func (a *accounting) migrate(at clock.Time, m *nodes.Migration) {
	if m.Early {
		a.noteUnpaid("job %s left %s at %v, but no migration had brought it there yet",
			a.grid.JobName(m.Job), a.grid.Names[m.From], at)
	}
}

func (a *accounting) whyAbsent(j *nodes.Job, node clock.ActorID) string {
	switch {
	case j.Migrations == 0:
		return "never migrated"
	case j.Destination != node:
		return "last migrated to " + a.grid.Names[j.Destination]
	default:
		return "was in transit until " + j.Arrival.String()
	}
}

func (a *accounting) noteUnpaid(format string, args ...any) {
	a.unpaid++
	if a.unpaid == 1 {
		a.firstUnpaid = fmt.Sprintf(format, args...)
	}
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
