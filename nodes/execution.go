package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// An execution is a running job. Its completion lives in the node's own heap and not in the
// engine's, so it can be moved or called off without leaving an event behind.
type execution struct {
	job           *Job
	held          int
	start, finish clock.Time
	limit         clock.Time // its estimated end, up to which the profile counts it
	placement     placement
	finished      bool        // whether its outcome has been emitted
	waking        bool        // whether some of the hosts of its cores are not ready yet
	share         uint64      // its key among the jobs that share cores, or 0 if it has cores of its own
	used          *energy.Job // its energy before the last change of frequency or tariff; nil if there was none
}

// executions is a binary heap by finish, then by the order in which the starts were decided. It holds
// its own keys, so that ordering it reads no execution.
type executions []completion

type completion struct {
	at        clock.Time
	decided   uint64
	execution *execution
}

func (c *completion) before(o *completion) bool {
	return c.at < o.at || c.at == o.at && c.decided < o.decided
}

func (h *executions) push(c completion) {
	*h = append(*h, c)
	s, i := *h, len(*h)-1
	for parent := (i - 1) / 2; i > 0 && c.before(&s[parent]); parent = (i - 1) / 2 {
		s[i] = s[parent]
		i = parent
	}
	s[i] = c
}

func (h *executions) pop() *execution {
	s, n := *h, len(*h)-1
	first, i := s[0].execution, 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && s[child+1].before(&s[child]) {
			child++
		}
		if !s[child].before(&s[n]) {
			break
		}
		s[i] = s[child]
		i = child
	}
	s[i] = s[n]
	*h = s[:n]
	return first
}

// hasLease reports whether an execution that has cores of its own is on the meter.
func (e *execution) hasLease() bool { return !e.waking }

// usedBefore returns the execution's energy before the last change of frequency or tariff.
func (e *execution) usedBefore() energy.Job {
	if e.used == nil {
		return energy.Job{}
	}
	return *e.used
}

// firstFinish returns when the first execution finishes, or Never.
func (h *executions) firstFinish() clock.Time {
	if len(*h) == 0 {
		return clock.Never
	}
	return (*h)[0].at
}

// reorder restores the heap of running jobs after any change to it.
func (c *Cluster) reorder() {
	slices.SortFunc(c.running, func(a, b completion) int {
		if a.before(&b) {
			return -1
		}
		return +1 // no two are equal
	})
	c.nextFinish = c.running.firstFinish()
}

// takeFinished moves the executions that finish now to those that are due.
func (c *Cluster) takeFinished() {
	if c.sharing != nil {
		c.takeFinishedSharers()
	}
	for c.nextFinish == c.step.now {
		c.step.due = append(c.step.due, c.running.pop())
		c.nextFinish = c.running.firstFinish()
	}
}

// launch gives cores to a job that has left the queue. It starts when their hosts are ready.
func (c *Cluster) launch(w *Waiting) {
	if c.pool != nil {
		if oversold := c.pool.launch(w.job, w.booking.Held); oversold != "" {
			c.refuse(w, "start", "too little "+oversold+" is free")
		}
	}
	e := c.newExecution(w.job, w.booking.Held)
	e.limit = w.booking.Start.Add(w.booking.Length)
	if e.limit > c.takePromise(w.job.Key) {
		c.unqueuedOrNil.brokenPromises++
	}
	e.start = c.power.takeCores(e)
	e.finish = e.start.Add(c.spec.lasts(e.start, w.job.work()))
	e.waking = e.start > c.step.now
	if !e.waking {
		c.begin(e)
	}
	c.running.push(completion{e.finish, w.decided, e})
	c.nextFinish = min(c.nextFinish, e.finish)
}

// begin sets a job to work on the cores that it holds.
func (c *Cluster) begin(e *execution) {
	e.waking = false
	c.power.beginLease(&e.placement.lease)
	c.step.change.Waiting--
	c.step.change.Busy += e.job.Cores
}

// newExecution returns one that starts now and has no cores yet. It reuses one that has ended, if it can.
func (c *Cluster) newExecution(j *Job, held int) (e *execution) {
	if last := len(c.step.spare) - 1; last >= 0 {
		e = c.step.spare[last]
		c.step.spare = c.step.spare[:last]
		e.placement.reset()
		e.share = 0
		e.used = nil
		e.finished = false
	} else {
		e = newPlacedExecution()
	}
	e.job = j
	e.held = held
	e.start = c.step.now
	return e
}

// A placedExecution has room for a usual placement in its own allocation.
type placedExecution struct {
	execution
	cores  [4]CoreRange
	shares [2]energy.Share
}

func newPlacedExecution() *execution {
	e := new(placedExecution)
	e.placement.cores = e.cores[:0]
	e.placement.lease.Shares = e.shares[:0]
	return &e.execution
}

// vacate frees all that a job holds, and the unused tail of its estimate. It returns the job's energy, and
// the time that it has lost to others on a shared core.
func (c *Cluster) vacate(e *execution) (_ energy.Job, slowed clock.Duration) {
	c.demand -= c.spec.demand(e.job.Key, e.held)
	if e.share != 0 {
		return c.sharing.leave(e)
	}
	c.free.Give(c.step.now, e.limit.Sub(c.step.now), e.held)
	if c.pool != nil {
		c.pool.unbook(e.job.Key, e.held, c.step.now, e.limit.Sub(c.step.now))
		c.pool.release(e.job, e.held)
	}
	c.power.releaseCores(e)
	if e.waking {
		return energy.Job{}, 0
	}
	c.step.change.Busy -= e.job.Cores
	return e.usedBefore().Plus(c.power.endLease(&e.placement.lease)), 0
}

// finish ends a job that has done its work, and reports it.
func (c *Cluster) finish(e *execution) {
	j := e.job
	e.finished = true
	c.disown(j)
	outcome := c.step.outcomes.one()
	outcome.Job = j
	outcome.Start = e.start
	outcome.Finish = c.step.now
	outcome.Queue = c.queueOf(j)
	outcome.AtOrigin = c.grid.Specs[j.Origin].lasts(j.Submit, j.work())
	outcome.Cores = c.step.ranges.clone(e.placement.cores)
	outcome.Energy, outcome.Slowed = c.vacate(e)
	if j.RunTime.runTime > j.Estimate {
		outcome.State = Killed
		outcome.Reason = "ran past its estimate"
		c.tellKilled(j)
	}
	c.step.ctx.Emit(outcome)
	c.step.ctx.MarkFinal()
}
