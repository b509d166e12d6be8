package tasks

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// A dispatcher is a broker that queues tasks for a run of consecutive workers, of which the first may be reserved for
// short ones. Short tasks go before long ones, and each class keeps its order.
type dispatcher struct {
	first   clock.ActorID
	workers []worker

	// These list the workers that may have a free core. They take turns, so that tasks spread over multicore nodes.
	general, reserved []*worker

	short, long []queuedTask
	submissions pace.Queue[*nodes.BrokerContext, clock.Event]

	origins map[clock.ActorID]*origin // nil if the grid has no outages
}

type worker struct {
	id       clock.ActorID
	free     int // its cores, less the tasks that have been ordered there and have not ended
	reserved bool
	listed   bool // whether it is in its list
	absent   bool // whether a roll call to it is open
}

type queuedTask struct {
	key    nodes.Key
	origin clock.ActorID
	long   bool
}

// An origin is what a dispatcher keeps so that a node which is out of reach holds no cores idle.
type origin struct {
	recent    []sentOrder  // the orders that it may not have acknowledged yet
	reclaimed []sentOrder  // those that will reach it only when it answers again
	setAside  []queuedTask // its tasks whose turn has come meanwhile
}

type sentOrder struct {
	to      *worker
	overdue clock.Time // when its acknowledgement is
}

func newDispatcher(grid *nodes.Grid, first clock.ActorID, count, reserved int) *dispatcher {
	d := &dispatcher{first: first, workers: make([]worker, count), submissions: pace.OneByOne(dispatchWork)}
	for i := range d.workers {
		id := first + clock.ActorID(i)
		d.workers[i] = worker{id: id, reserved: i < reserved}
		d.free(&d.workers[i], grid.Specs[id].Capacity())
	}
	if grid.Failures != nil {
		d.origins = map[clock.ActorID]*origin{}
	}
	return d
}

// dispatchWork is that of one submission. Each task is given the first free core, and is tried on no other.
func dispatchWork(_ *nodes.BrokerContext, next []clock.Event) nodes.Decision {
	s := next[0].Message.(*submission)
	return nodes.Decision{Bags: s.Bags, Jobs: len(s.Tasks), Candidates: len(s.Tasks)}
}

func (d *dispatcher) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, id := range ctx.Noticed() {
		d.noteSilence(ctx, id)
	}
	for _, e := range inbox {
		d.receive(ctx, e)
	}
	for _, e := range d.submissions.Decided(ctx) {
		s := e.Message.(*submission)
		queue := d.queueOf(s.Long)
		for _, key := range s.Tasks {
			*queue = append(*queue, queuedTask{key, e.From, s.Long})
		}
	}
	d.dispatch(ctx, &d.short, &d.general)
	d.dispatch(ctx, &d.short, &d.reserved)
	d.dispatch(ctx, &d.long, &d.general)
	ctx.SetTimer(d.submissions.Next(ctx))
}

func (d *dispatcher) receive(ctx *nodes.BrokerContext, e clock.Event) {
	switch m := e.Message.(type) {
	case *submission:
		d.submissions.Add(e)
	case termination:
		d.free(&d.workers[e.From-d.first], 1)
	case *resubmission:
		d.putBack(queuedTask{m.Task, e.From, m.Long})
		w := &d.workers[m.To-d.first]
		w.free++
		if !w.absent {
			w.absent = true
			ctx.Send(w.id, rollCall{})
		}
	case rollAnswer:
		w := &d.workers[e.From-d.first]
		w.absent = false
		d.free(w, 0)
	}
}

func (d *dispatcher) queueOf(long bool) *[]queuedTask {
	if long {
		return &d.long
	}
	return &d.short
}

// putBack returns some tasks to the heads of their queues, in their order.
func (d *dispatcher) putBack(tasks ...queuedTask) {
	for _, long := range []bool{false, true} {
		ofClass := slices.DeleteFunc(slices.Clone(tasks), func(t queuedTask) bool { return t.long != long })
		*d.queueOf(long) = slices.Insert(*d.queueOf(long), 0, ofClass...)
	}
}

// free adds to a worker's free cores, and puts it in line for a task.
func (d *dispatcher) free(w *worker, cores int) {
	w.free += cores
	if w.listed || w.free <= 0 {
		return
	}
	w.listed = true
	if w.reserved {
		d.reserved = append(d.reserved, w)
	} else {
		d.general = append(d.general, w)
	}
}

// dispatch gives the tasks of a queue to the workers of a list, until either runs out.
func (d *dispatcher) dispatch(ctx *nodes.BrokerContext, queue *[]queuedTask, list *[]*worker) {
	for len(*queue) > 0 && len(*list) > 0 {
		if id := (*queue)[0].origin; ctx.Silent(id) {
			d.origin(id).setAside = append(d.origin(id).setAside, takeFirst(queue))
			continue
		}
		w := takeFirst(list)
		w.listed = false
		if w.free > 0 && !w.absent {
			d.order(ctx, takeFirst(queue), w)
			d.free(w, -1)
		}
	}
}

func (d *dispatcher) order(ctx *nodes.BrokerContext, t queuedTask, w *worker) {
	ctx.Send(t.origin, &order{t.key, w.id})
	if d.origins != nil {
		o := d.origin(t.origin)
		o.forgetAcknowledged(ctx.Now())
		o.recent = append(o.recent, sentOrder{w, ctx.Now().Add(ctx.Grid().ReplyTimeout(ctx.ID(), t.origin))})
	}
}

func (d *dispatcher) origin(id clock.ActorID) *origin {
	if d.origins[id] == nil {
		d.origins[id] = new(origin)
	}
	return d.origins[id]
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
		o.reclaimed, o.recent = o.recent, nil
		for _, sent := range o.reclaimed {
			d.free(sent.to, 1)
		}
		return
	}
	for _, sent := range o.reclaimed {
		sent.to.free--
	}
	d.putBack(o.setAside...)
	o.reclaimed, o.setAside = nil, nil
}
