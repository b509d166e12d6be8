package tasks

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// leastWork is the broker of Hawk and Eagle. It gives each long task to the general worker that has the least long work
// left, and knows nothing of short tasks.
type leastWork struct {
	workers      []*longQueue // the general ones, in order
	firstGeneral clock.ActorID
	tellsTaken   bool // whether its reservations say which workers are taken
	placements   pace.Queue[*nodes.BrokerContext, placement]
}

// A placement is some reservations of one bag that await a decision.
type placement struct {
	*longBag
	count int
	again bool // whether they were first sent to another worker, which an outage has held up
}

// A longQueue is the broker's view of one worker.
type longQueue struct {
	id    clock.ActorID
	spec  *nodes.Spec
	tasks int            // those that were sent there and have not ended
	work  clock.Duration // the sum of their estimates

	waiting []*reservation
	doubled int // how many of the first of those have been placed again
	running []runningTask

	left float64 // during a placement: for how many microseconds its work would keep all its cores busy
}

type runningTask struct {
	estimate clock.Duration
	since    clock.Time
}

func newLeastWork(reserved float64, grid *nodes.Grid) *leastWork {
	b := &leastWork{firstGeneral: firstGeneral(reserved, grid)}
	for id := b.firstGeneral; id < grid.Broker(); id++ {
		b.workers = append(b.workers, &longQueue{id: id, spec: grid.Specs[id]})
	}
	b.placements = pace.OneByOne(b.work)
	return b
}

func (b *leastWork) worker(id clock.ActorID) *longQueue { return b.workers[id-b.firstGeneral] }

func (b *leastWork) work(_ *nodes.BrokerContext, next []placement) nodes.Decision {
	p := next[0]
	d := nodes.Decision{Candidates: p.count * len(b.workers)}
	if !p.again {
		d.Bags = p.Bags
		d.Jobs = p.count
	}
	return d
}

func (b *leastWork) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		switch m := e.Message.(type) {
		case *longBag:
			b.placements.Add(placement{longBag: m, count: m.Reservation.Tasks})
		case longStart:
			b.worker(e.From).start(ctx.Now())
		case *longEnd:
			b.worker(e.From).end(m.Estimate)
		case *longStuck:
			b.worker(e.From).end(m.Reservation.Estimate)
			b.placeAgain(*m.Reservation, e.From)
		case *longLate:
			b.worker(e.From).startUnbooked(m.Estimate, ctx.Now())
		}
	}
	for _, id := range ctx.Noticed() {
		if ctx.Silent(id) {
			b.doubleWaiting(b.worker(id))
		}
	}
	for _, p := range b.placements.Decided(ctx) {
		b.place(ctx, p)
	}
	ctx.SetTimer(b.placements.Next(ctx))
}

// doubleWaiting sends the reservations that wait at a silent worker to others too. Whichever asks too late gets no task.
func (b *leastWork) doubleWaiting(q *longQueue) {
	for _, r := range q.waiting[q.doubled:] {
		b.placeAgain(*r, q.id)
	}
	q.doubled = len(q.waiting)
}

// placeAgain finds another worker for a reservation that an outage has held up. It gives up after a few, since the origin
// itself is then likely to be down. Their requests still stand, and are answered when it is back.
func (b *leastWork) placeAgain(r reservation, heldUpAt clock.ActorID) {
	const mostWorkers = 4
	r.Tried = append(slices.Clone(r.Tried), heldUpAt)
	if len(r.Tried) < mostWorkers {
		b.placements.Add(placement{longBag: &longBag{Reservation: &r}, count: 1, again: true})
	}
}

func (b *leastWork) place(ctx *nodes.BrokerContext, p placement) {
	unsuitable := func(q *longQueue) bool { return ctx.Silent(q.id) || slices.Contains(p.Reservation.Tried, q.id) }
	candidates := slices.DeleteFunc(slices.Clone(b.workers), unsuitable)
	switch {
	case len(candidates) > 0:
	case p.again:
		return // No worker is better than the one that has it.
	default:
		candidates = slices.Clone(b.workers)
	}
	chosen := chooseLeastWork(candidates, p.Reservation, p.count, ctx.Now())
	message := &longReservation{Reservation: p.Reservation}
	if b.tellsTaken {
		message.Taken = newTakenWorkers(ctx.Now(), len(ctx.Grid().Specs))
		for _, q := range b.workers {
			if q.isTaken() {
				message.Taken.add(q.id)
			}
		}
	}
	for _, id := range chosen {
		ctx.Send(id, message)
	}
}

// chooseLeastWork books so many reservations, and returns their workers. The cores that have no long task come first,
// from the lowest-numbered worker up.
func chooseLeastWork(candidates byWorkLeft, r *reservation, count int, now clock.Time) (chosen []clock.ActorID) {
	for _, q := range candidates {
		for len(chosen) < count && !q.isTaken() {
			q.book(r)
			chosen = append(chosen, q.id)
		}
		q.measure(now)
	}
	heap.Init(candidates)
	for len(chosen) < count {
		q := candidates[0]
		q.book(r)
		chosen = append(chosen, q.id)
		q.measure(now)
		heap.Fix(candidates, 0)
	}
	return chosen
}

// isTaken reports whether the worker has a long task for each of its cores.
func (q *longQueue) isTaken() bool { return q.tasks >= q.spec.Capacity() }

func (q *longQueue) book(r *reservation) {
	q.tasks++
	q.work += r.Estimate
	q.waiting = append(q.waiting, r)
}

// start notes that the first of the waiting reservations has got a core. Workers keep the long ones in order.
func (q *longQueue) start(now clock.Time) {
	q.running = append(q.running, runningTask{takeFirst(&q.waiting).Estimate, now})
	q.doubled = max(q.doubled-1, 0)
}

// startUnbooked notes a task whose reservation had been written off.
func (q *longQueue) startUnbooked(estimate clock.Duration, now clock.Time) {
	q.tasks++
	q.work += estimate
	q.running = append(q.running, runningTask{estimate, now})
}

func (q *longQueue) end(estimate clock.Duration) {
	q.tasks--
	q.work -= estimate
	i := slices.IndexFunc(q.running, func(t runningTask) bool { return t.estimate == estimate })
	q.running = slices.Delete(q.running, i, i+1)
}

// measure works out what is left, by the estimates.
func (q *longQueue) measure(now clock.Time) {
	left := float64(q.work) / q.spec.Speed
	for _, t := range q.running {
		left -= float64(min(now.Sub(t.since), q.spec.Scaled(t.estimate)))
	}
	q.left = left / float64(q.spec.Capacity())
}

// byWorkLeft is a heap of workers. It never grows or shrinks.
type byWorkLeft []*longQueue

func (h byWorkLeft) Len() int      { return len(h) }
func (h byWorkLeft) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h byWorkLeft) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].left, h[j].left), cmp.Compare(h[i].id, h[j].id)) < 0
}
func (byWorkLeft) Push(any) { panic("tasks: the heap of workers grew") }
func (byWorkLeft) Pop() any { panic("tasks: the heap of workers shrank") }
