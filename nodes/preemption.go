package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// Preempt stops a running job and queues it again. It keeps the work up to the last multiple of the
// checkpoint interval, or none if that is 0. What it keeps comes off its run time and its estimate.
func (c *Cluster) Preempt(j *Job, checkpoint clock.Duration) *Waiting {
	i := slices.IndexFunc(c.running, func(r completion) bool { return r.execution.job == j })
	if i < 0 {
		clock.Failf("%s tried to preempt job %s, but it holds no cores here", c.proposer(), c.grid.JobName(j.Key))
	}
	e := c.running[i].execution
	c.running = slices.Delete(c.running, i, i+1)
	c.reorder()
	c.interrupt(e, "preempted", checkpoint)
	return c.admit(&j.Request, j, c.step.now)
}

// interrupt ends an execution that is no longer among the running, and reports whether it had begun. Its
// job is then waiting again, but in no queue.
func (c *Cluster) interrupt(e *execution, cause string, checkpoint clock.Duration) bool {
	c.step.spare = append(c.step.spare, e)
	if e.waking {
		c.vacate(e)
		e.waking = false
		return false
	}
	j := e.job
	a := &Attempt{
		Job: j.Key, Origin: j.Origin, Busy: j.Cores, Start: e.start, Cause: cause,
		Queue: c.queueOf(j), Cores: c.step.ranges.clone(e.placement.cores),
	}
	a.Energy, a.Slowed = c.vacate(e)
	if checkpoint > 0 {
		a.Saved = c.step.now.Sub(e.start) / checkpoint * checkpoint
		// Something is always left, so that a job that is to be killed at its estimate still is.
		a.Work = max(min(c.spec.workIn(e.start, e.start.Add(a.Saved)), j.work()-1), 0)
		j.RunTime.runTime -= a.Work
		j.Estimate -= a.Work
	}
	a.AtOrigin = c.grid.Specs[j.Origin].lasts(j.Submit, a.Work)
	c.step.ctx.Emit(a)
	c.step.ctx.MarkFinal()
	c.step.change.Waiting++
	return true
}
