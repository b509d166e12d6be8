package nodes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// An Interruption is an execution that an outage has ended.
type Interruption struct {
	Job    *Job
	Ran    clock.Duration
	Failed bool // or else it is in the queue again
}

// fallible is the state of a node in a grid that has outages.
type fallible struct {
	post
	down bool

	// What the agent and the policy are to hear of when the node returns:
	finished    []*execution // just as it went down
	interrupted []Interruption
	unreserved  []*Waiting
	submitted   []*Job
}

// isDown takes the node down or keeps it so, if an outage says so.
func (n *Node) isDown(inbox []clock.Event) bool {
	f := n.fallible
	for _, j := range n.submitted {
		n.own(j)
	}
	for _, e := range inbox {
		if t, ok := e.Message.(carrier); ok {
			n.own(t.Carries())
		}
	}
	span, down := f.begin(n.ctx, inbox)
	if !down {
		return false
	}
	if !f.down {
		n.crash()
	}
	f.submitted = append(f.submitted, n.submitted...)
	if n.queue.live+len(f.submitted)+len(f.finished)+len(f.interrupted)+len(n.expected) > 0 {
		n.ctx.WakeAt(span.To)
	}
	n.ctx.WakeAt(n.nextSubmit)
	return true
}

// crash ends the running jobs, and drops the reservations and the holds. The queue survives.
func (n *Node) crash() {
	f := n.fallible
	for _, e := range n.due {
		n.finish(e)
	}
	f.down, f.finished, n.due = true, slices.Clone(n.due), n.due[:0]
	for w := range n.Queue() {
		if w.booking.Hold {
			n.Release(w)
		} else if w.reserved() {
			n.lift(w)
			f.unreserved = append(f.unreserved, w)
		}
	}
	lost := slices.SortedFunc(slices.Values(n.running), func(a, b completion) int { return a.execution.job.Compare(b.execution.job.Key) })
	n.running, n.nextFinish = n.running[:0], clock.Never
	for _, c := range lost {
		n.lose(c.execution)
	}
	n.setDown(true)
}

func (n *Node) lose(e *execution) {
	f, j, limit := n.fallible, e.job, n.grid.Failures.Requeues
	i := Interruption{Job: j, Ran: max(n.now.Sub(e.start), 0)}
	if n.interrupt(e, ByOutage, 0) {
		j.Interruptions++
		i.Failed = int(j.Interruptions) > limit
	}
	switch {
	case !i.Failed:
		f.unreserved = append(f.unreserved, n.admit(&j.Request, j, n.now))
	case limit == 0:
		n.abandon(j, Failed, "outage: its node went down")
	default:
		n.abandon(j, Failed, fmt.Sprintf("outage: it was lost %d times; raise recovery.max_requeues", j.Interruptions))
	}
	f.interrupted = append(f.interrupted, i)
}

// resume is the step in which the node returns.
func (n *Node) resume(inbox []clock.Event) {
	f := n.fallible
	n.setDown(false)
	slices.SortStableFunc(f.unreserved, func(a, b *Waiting) int { return a.booking.Compare(b.booking.Key) })
	n.news.Arrived, n.news.Freed, n.due = append(n.news.Arrived, f.unreserved...), true, append(n.due, f.finished...)
	for _, i := range f.interrupted {
		n.news.Ended = append(n.news.Ended, i.Job)
	}
	due := n.gather(n.due, inbox, append(f.submitted, n.submitted...))
	due.Returned, due.Interrupted = true, f.interrupted
	f.down, f.finished, f.interrupted, f.unreserved, f.submitted = false, nil, nil, nil, nil
	n.agent.Act(n, due)
	n.Schedule()
}

func (n *Node) own(j *Job) *Job {
	if n.owned != nil {
		n.owned[j] = true
	}
	return j
}

// strand accounts for a job that is sent to where it can never arrive.
func (n *Node) strand(j *Job) {
	if n.duplicated[j.Key] {
		n.Discard(j)
	} else {
		n.abandon(j, Unfinished, "outage: the way to the node that it was sent to never came back")
	}
}

// closeIfDown accounts for all the jobs of a node that is down for good, and reports whether it is.
func (n *Node) closeIfDown() bool {
	f := n.fallible
	if n.totals.Losses = f.losses; !f.down || n.owned == nil {
		return false
	}
	copiesInOrder := func(a, b *Job) int {
		return cmp.Or(a.Compare(b.Key), cmp.Compare(a.Migrations, b.Migrations), cmp.Compare(a.Interruptions, b.Interruptions))
	}
	for _, j := range slices.SortedFunc(maps.Keys(n.owned), copiesInOrder) {
		n.abandon(j, Unfinished, "outage: its node never came back")
	}
	return true
}
