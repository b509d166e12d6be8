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

	// These list the workers that have a free core. They take turns, so that tasks spread over multicore nodes.
	general, reserved []*worker

	short, long []queuedTask
	submissions pace.Queue[*nodes.BrokerContext, clock.Event]

	orders  map[clock.ActorID]*order // those of this instant, by origin
	ordered []clock.ActorID          // their origins, in the order of their first tasks

	origins map[clock.ActorID]*origin // only in a grid with outages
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

func newDispatcher(grid *nodes.Grid, first clock.ActorID, count, reserved int) *dispatcher {
	d := &dispatcher{
		first: first, workers: make([]worker, count), submissions: pace.OneByOne(dispatchWork),
		orders: map[clock.ActorID]*order{}, origins: map[clock.ActorID]*origin{},
	}
	for i := range d.workers {
		id := first + clock.ActorID(i)
		d.workers[i] = worker{id: id, free: grid.Specs[id].Capacity(), reserved: i < reserved}
		d.relist(&d.workers[i])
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
		switch e.Message.(type) {
		case *submission:
			d.submissions.Add(e)
		case termination:
			d.addFreeCores(d.worker(e.From), +1)
		default:
			d.noteReach(ctx, e)
		}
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
	d.sendOrders(ctx)
	ctx.SetTimer(d.submissions.Next(ctx))
}

func (d *dispatcher) worker(id clock.ActorID) *worker { return &d.workers[id-d.first] }

func (d *dispatcher) queueOf(long bool) *[]queuedTask {
	if long {
		return &d.long
	}
	return &d.short
}

func (d *dispatcher) addFreeCores(w *worker, change int) {
	w.free += change
	d.relist(w)
}

// relist puts a worker at the end of its list if it can now take a task, and takes it out if it no longer can.
func (d *dispatcher) relist(w *worker) {
	list := &d.general
	if w.reserved {
		list = &d.reserved
	}
	available := w.free > 0 && !w.absent
	switch {
	case available && !w.listed:
		*list = append(*list, w)
	case !available && w.listed:
		*list = slices.DeleteFunc(*list, func(other *worker) bool { return other == w })
	}
	w.listed = available
}

// dispatch gives the tasks of a queue to the workers of a list, until the first task finds none.
func (d *dispatcher) dispatch(ctx *nodes.BrokerContext, queue *[]queuedTask, list *[]*worker) {
	for len(*queue) > 0 && len(*list) > 0 {
		t := (*queue)[0]
		if ctx.Silent(t.origin) {
			o := d.origin(t.origin)
			o.setAside = append(o.setAside, takeFirst(queue))
			continue
		}
		i := d.firstInReach(t, *list)
		if i < 0 {
			return
		}
		(*list)[0], (*list)[i] = (*list)[i], (*list)[0]
		w := takeFirst(list)
		w.listed = false
		d.addFreeCores(w, -1)
		d.assign(ctx, takeFirst(queue), w)
	}
}

// assign adds a task to the order for its origin.
func (d *dispatcher) assign(ctx *nodes.BrokerContext, t queuedTask, w *worker) {
	o := d.orders[t.origin]
	if o == nil {
		o = new(order)
		d.orders[t.origin] = o
		d.ordered = append(d.ordered, t.origin)
	}
	o.Assignments = append(o.Assignments, assignment{t.key, w.id})
	if grid := ctx.Grid(); grid.Failures != nil {
		d.origin(t.origin).noteOrder(w, ctx.Now(), grid.ReplyTimeout(ctx.ID(), t.origin))
	}
}

func (d *dispatcher) sendOrders(ctx *nodes.BrokerContext) {
	for _, id := range d.ordered {
		ctx.Send(id, d.orders[id])
		delete(d.orders, id)
	}
	d.ordered = d.ordered[:0]
}
