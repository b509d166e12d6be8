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
	e.start, e.finish, e.limit = c.now, c.now.Add(c.spec.scaled(w.job.work())), w.booking.Start.Add(w.booking.Length)
	c.hosts.take(&e.placement, demand{held: e.held, busy: e.job.Cores})
	if c.meter != nil {
		c.change.Power -= c.meter.Power()
		c.meter.Begin(c.now, &e.placement.lease)
		c.change.Power += c.meter.Power()
	}
	c.change.Waiting--
	c.change.Busy += e.job.Cores
	c.running.push(completion{e.finish, w.decided, e})
	c.nextFinish = min(c.nextFinish, e.finish)
}

func (c *Cluster) newExecution() *execution {
	last := len(c.spare) - 1
	if last < 0 {
		return newPlacedExecution()
	}
	e := c.spare[last]
	c.spare = c.spare[:last]
	e.placement.reset()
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

// finish frees a job's cores and the unused tail of its estimate, and reports it.
func (c *Cluster) finish(e *execution) {
	e.released = true
	c.hosts.release(&e.placement)
	c.free.Give(c.now, e.limit.Sub(c.now), e.held)
	c.demand -= e.held
	c.change.Busy -= e.job.Cores
	outcome := c.outcomes.one()
	outcome.Job, outcome.Start, outcome.Finish = e.job, e.start, c.now
	outcome.AtOrigin = c.grid.Specs[e.job.Origin].scaled(e.job.work())
	outcome.Cores = c.ranges.many(len(e.placement.cores))
	copy(outcome.Cores, e.placement.cores)
	if e.job.RunTime.runTime > e.job.Estimate {
		outcome.State, outcome.Reason = Killed, "ran past its estimate"
	}
	if c.meter != nil {
		c.change.Power -= c.meter.Power()
		outcome.Energy = c.meter.End(c.now, &e.placement.lease)
		c.change.Power += c.meter.Power()
	}
	c.ctx.Emit(outcome)
	c.ctx.MarkFinal()
}
