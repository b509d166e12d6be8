package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A copyCount is what is known of a job that a scheme has duplicated.
type copyCount struct {
	alive int
	ended bool // whether a copy has ended, so that the job has its row
}

// countCopies changes the number of a job's live copies, and forgets the job when none is left. Ends says that the
// change is the end of a copy. The result is whether another copy had ended before.
func (w *Writer) countCopies(key nodes.Key, change int, ends bool) (endedBefore bool) {
	c, known := w.copies[key]
	if !known {
		c.alive = 1
	}
	if alive := c.alive + change; alive == 0 {
		delete(w.copies, key)
	} else {
		w.copies[key] = copyCount{alive: alive, ended: c.ended || ends}
	}
	return c.ended
}

// supersede writes the execution of a copy whose job already has its row, as an attempt.
func (w *Writer) supersede(node clock.ActorID, o *nodes.Outcome) error {
	if !o.State.Ran() {
		return nil
	}
	return w.writeAttempt(node, o.Finish, &nodes.Attempt{
		Job: o.Job.Key, Origin: o.Job.Origin, Busy: o.Job.Cores, Start: o.Start, Slowed: o.Slowed,
		Cores: o.Cores, Energy: o.Energy, Cause: "superseded", Queue: o.Queue,
	}, true)
}
