package nodes

import (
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
	released      bool
	waking        bool       // it holds its cores, but some of their hosts are not ready
	share         *share     // if it has no cores of its own
	used          energy.Job // before the meter was last retuned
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
		s[i], i = s[parent], parent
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
		s[i], i = s[child], child
	}
	s[i], *h = s[n], s[:n]
	return first
}

// takeFinished moves the executions that finish now to those that are due.
func (c *Cluster) takeFinished() {
	for c.nextFinish == c.now {
		c.due = append(c.due, c.running.pop())
		if c.nextFinish = clock.Never; len(c.running) > 0 {
			c.nextFinish = c.running[0].at
		}
	}
}

func (c *Cluster) launch(w *Waiting) {
	e := c.newExecution()
	e.job, e.held, e.released = w.job, w.booking.Held, false
	e.start, e.limit = c.now, w.booking.Start.Add(w.booking.Length)
	if c.spec.Pooled {
		c.countPooled(e.job, +1)
	}
	if d := (demand{held: e.held, busy: e.job.Cores}); c.spec.Sleep == nil {
		c.hosts.take(&e.placement, d)
	} else {
		e.start = c.plant.sleepers.take(&c.hosts, &e.placement, d, c.now)
	}
	if e.waking = e.start > c.now; e.waking {
		c.plant.sleepers.waking = append(c.plant.sleepers.waking, e)
	} else {
		c.begin(e)
	}
	e.finish = e.start.Add(c.spec.lasts(e.start, w.job.work()))
	c.running.push(completion{e.finish, w.decided, e})
	c.nextFinish = min(c.nextFinish, e.finish)
}

// begin sets a job to work on the cores that it holds.
func (c *Cluster) begin(e *execution) {
	e.waking = false
	c.beginLease(&e.placement)
	c.change.Waiting--
	c.change.Busy += e.job.Cores
}

func (c *Cluster) newExecution() *execution {
	last := len(c.spare) - 1
	if last < 0 {
		return newPlacedExecution()
	}
	e := c.spare[last]
	c.spare = c.spare[:last]
	e.placement.reset()
	e.share, e.used = nil, energy.Job{}
	return e
}

// newPlacedExecution has room for a usual placement in its own allocation.
func newPlacedExecution() *execution {
	e := new(struct {
		execution
		cores  [4]CoreRange
		shares [2]energy.Share
	})
	e.placement.cores, e.placement.lease.Shares = e.cores[:0], e.shares[:0]
	return &e.execution
}

func (c *Cluster) beginLease(p *placement) {
	if c.meter != nil {
		c.change.Power -= c.meter.Power()
		c.meter.Begin(c.now, &p.lease)
		c.change.Power += c.meter.Power()
	}
}

func (c *Cluster) endLease(p *placement) (used energy.Job) {
	if c.meter != nil {
		c.change.Power -= c.meter.Power()
		used = c.meter.End(c.now, &p.lease)
		c.change.Power += c.meter.Power()
	}
	return used
}

// vacate frees all that a job holds, and the unused tail of its estimate.
func (c *Cluster) vacate(e *execution) energy.Job {
	c.free.Give(c.now, e.limit.Sub(c.now), e.held)
	c.demand -= e.held
	if c.spec.Pooled {
		c.countPooled(e.job, -1)
	}
	if c.hosts.release(&e.placement); c.spec.Sleep != nil {
		c.plant.sleepers.release(&c.hosts, e, c.now)
	}
	if e.waking {
		return energy.Job{}
	}
	c.change.Busy -= e.job.Cores
	return e.used.Plus(c.endLease(&e.placement))
}

// finish ends a job that has done its work, and reports it.
func (c *Cluster) finish(e *execution) {
	if e.released = true; c.owned != nil {
		delete(c.owned, e.job)
	}
	outcome := c.outcomes.one()
	outcome.Job, outcome.Start, outcome.Finish, outcome.Queue = e.job, e.start, c.now, c.queueOf(e.job)
	outcome.AtOrigin = c.grid.Specs[e.job.Origin].lasts(e.job.Submit, e.job.work())
	if e.share == nil {
		outcome.Cores, outcome.Energy = c.ranges.many(len(e.placement.cores)), c.vacate(e)
		copy(outcome.Cores, e.placement.cores)
	} else {
		if outcome.Energy, outcome.Slowed = c.leaveShares(e); c.spec.Script == nil {
			outcome.Slowed = max(c.now.Sub(e.start)-c.spec.Scaled(e.job.work()), 0) // the same, with no rounding
		}
	}
	if e.job.RunTime.runTime > e.job.Estimate {
		outcome.State, outcome.Reason = Killed, "ran past its estimate"
		if c.proxy != nil {
			c.proxy.Killed(e.job)
		}
	}
	c.ctx.Emit(outcome)
	c.ctx.MarkFinal()
}
