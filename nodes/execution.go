package nodes

import (
	"container/heap"

	"github.com/gridweave/gridweave/clock"
)

// An execution is a running job. Its completion lives in the node's own heap and not in the
// engine's, so it can be moved or called off without leaving an event behind.
type execution struct {
	job           *Job
	held          int
	start, finish clock.Time
	limit         clock.Time // its estimated end, up to which the profile counts it
	decided       uint64
	placement     placement
	released      bool
}

// executions is a heap by finish, then by the order in which the starts were decided.
type executions []*execution

func (h executions) Len() int      { return len(h) }
func (h executions) Swap(i, k int) { h[i], h[k] = h[k], h[i] }
func (h executions) Less(i, k int) bool {
	return h[i].finish < h[k].finish || h[i].finish == h[k].finish && h[i].decided < h[k].decided
}
func (h *executions) Push(e any) { *h = append(*h, e.(*execution)) }
func (h *executions) Pop() any {
	last := len(*h) - 1
	e := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return e
}

func (h executions) nextFinish() clock.Time {
	if len(h) == 0 {
		return clock.Never
	}
	return h[0].finish
}

// popDue appends the executions that finish now.
func (h *executions) popDue(due []*execution, now clock.Time) []*execution {
	for h.nextFinish() == now {
		due = append(due, heap.Pop(h).(*execution))
	}
	return due
}

func (c *Cluster) launch(w *Waiting) {
	e := &execution{
		job: w.job, held: w.booking.Held, decided: w.decided,
		start: c.now, finish: c.now.Add(c.spec.scaled(w.job.work())), limit: w.booking.Start.Add(w.booking.Length),
	}
	c.hosts.take(&e.placement, demand{held: e.held, busy: e.job.Cores})
	if c.meter != nil {
		c.change.Power -= c.meter.Power()
		c.meter.Begin(c.now, &e.placement.lease)
		c.change.Power += c.meter.Power()
	}
	c.change.Waiting--
	c.change.Busy += e.job.Cores
	heap.Push(&c.running, e)
}

// finish frees a job's cores and the unused tail of its estimate, and reports it.
func (c *Cluster) finish(e *execution) {
	e.released = true
	c.hosts.release(&e.placement)
	c.free.Give(c.now, e.limit.Sub(c.now), e.held)
	c.demand -= e.held
	c.change.Busy -= e.job.Cores
	outcome := &Outcome{
		Job: e.job, State: Completed, Start: e.start, Finish: c.now, Cores: e.placement.cores,
		AtOrigin: c.grid.Specs[e.job.Origin].scaled(e.job.work()),
	}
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
