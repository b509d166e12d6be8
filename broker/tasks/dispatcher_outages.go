package tasks

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// An origin is what a dispatcher keeps of a node that submits, so that no core is kept idle for a task that cannot come.
type origin struct {
	recent    []sentOrder  // the orders that it may not have acknowledged yet
	reclaimed []sentOrder  // those that will reach it only when it answers again
	setAside  []queuedTask // its tasks whose turn has come meanwhile

	missed map[*worker]bool // the workers that it cannot reach
}

type sentOrder struct {
	to      *worker
	overdue clock.Time // when its acknowledgement is
}

func (d *dispatcher) origin(id clock.ActorID) *origin {
	if d.origins[id] == nil {
		d.origins[id] = &origin{missed: map[*worker]bool{}}
	}
	return d.origins[id]
}

func (o *origin) noteOrder(to *worker, now clock.Time, timeout clock.Duration) {
	o.forgetAcknowledged(now)
	o.recent = append(o.recent, sentOrder{to, now.Add(timeout)})
}

// forgetAcknowledged drops the orders whose time has passed. Had one been lost, the node would have fallen silent by now.
func (o *origin) forgetAcknowledged(now clock.Time) {
	for len(o.recent) > 0 && o.recent[0].overdue < now {
		takeFirst(&o.recent)
	}
}

// noteSilence gives the cores that wait for a silent node's tasks to others. The orders reach the node when it answers
// again, so their tasks count once more, and may then have to wait at their workers.
func (d *dispatcher) noteSilence(ctx *nodes.BrokerContext, id clock.ActorID) {
	o := d.origin(id)
	if ctx.Silent(id) {
		o.forgetAcknowledged(ctx.Now())
		o.reclaimed = o.recent
		o.recent = nil
		for _, sent := range o.reclaimed {
			d.addFreeCores(sent.to, +1)
		}
		return
	}
	for _, sent := range o.reclaimed {
		d.addFreeCores(sent.to, -1)
	}
	o.reclaimed = nil
	d.putBack(o.setAside...)
	o.setAside = nil
}

// noteReach takes in news of which workers can be reached. One that a task has missed may be down, or only cut off from
// that task's origin. A roll call tells which.
func (d *dispatcher) noteReach(ctx *nodes.BrokerContext, e clock.Event) {
	switch m := e.Message.(type) {
	case *resubmission:
		w := d.worker(m.To)
		d.putBack(queuedTask{m.Task, e.From, m.Long})
		d.origin(e.From).missed[w] = true
		if !w.absent {
			ctx.Send(w.id, rollCall{})
		}
		w.absent = true
		d.addFreeCores(w, +1)
	case rollAnswer:
		w := d.worker(e.From)
		w.absent = false
		d.relist(w)
	case *reconnection:
		delete(d.origin(e.From).missed, d.worker(m.To))
	}
}

// putBack returns some tasks to the heads of their queues, in their order.
func (d *dispatcher) putBack(tasks ...queuedTask) {
	for _, long := range []bool{false, true} {
		ofClass := slices.DeleteFunc(slices.Clone(tasks), func(t queuedTask) bool { return t.long != long })
		*d.queueOf(long) = slices.Insert(*d.queueOf(long), 0, ofClass...)
	}
}

// firstInReach returns the place of the first worker of a list that a task's origin can reach, or -1 if the task is to
// wait for another. If it can reach none at all that could take it, any will do.
func (d *dispatcher) firstInReach(t queuedTask, list []*worker) int {
	o := d.origins[t.origin]
	if o == nil {
		return 0
	}
	if i := slices.IndexFunc(list, func(w *worker) bool { return !o.missed[w] }); i >= 0 {
		return i
	}
	for i := range d.workers {
		if w := &d.workers[i]; !o.missed[w] && !w.absent && (!t.long || !w.reserved) {
			return -1
		}
	}
	return 0
}
