package tasks

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// EagleSettings are the scenario's keys for [Eagle].
type EagleSettings struct {
	Cutoff   *clock.Duration `key:"cutoff"`
	Reserved float64         `key:"reserved" default:"2" min:"0" max:"100"`
}

// Check refuses a grid that the scheme cannot work with.
func (s EagleSettings) Check(grid *nodes.Grid) error {
	return cmp.Or(checkClasses(s.Cutoff, grid), checkReserved(s.Reserved, len(grid.Specs)))
}

// Notice points out if no node is reserved although some were asked for.
func (s EagleSettings) Notice(grid *nodes.Grid) string {
	return noticeOfReserved(s.Reserved, len(grid.Specs))
}

const (
	// fewestProbes is how many workers are drawn for even the smallest short bag.
	fewestProbes = 20
	// slackFactor bounds how long others may overtake a short reservation, as a multiple of its estimate.
	slackFactor = 5
)

// A round says from which workers a short reservation is drawn. Each refusal leads to the next.
type round uint8

const (
	amongAll      round = iota
	amongUntaken        // those that the newest set of taken workers leaves out
	amongReserved       // this one cannot be refused
)

// EagleMessages lists one of each message of [Eagle] and [EagleBroker].
func EagleMessages() []clock.Message {
	return append(hybridMessages(), &shortReservation{}, &refusal{}, &remainder{})
}

type (
	// A shortReservation is one that a worker refuses if long tasks have taken it.
	shortReservation struct {
		Reservation *reservation
		Round       round
	}
	// A refusal comes with the newest set of taken workers that its sender has.
	refusal struct {
		Bag   nodes.Key
		Round round
		Taken *takenWorkers
	}
	// A remainder tells the holders of a short bag's reservations how many tasks it has left.
	remainder struct {
		Bag   nodes.Key
		Tasks int
	}
)

var (
	refusalKind   = clock.Kind{Name: "refusal", Phase: clock.Reply}
	remainderKind = clock.Kind{Name: "remainder", Phase: clock.Reply}
)

func (*shortReservation) Kind() *clock.Kind { return &reservationKind }
func (*refusal) Kind() *clock.Kind          { return &refusalKind }
func (*remainder) Kind() *clock.Kind        { return &remainderKind }

// EagleBroker returns the broker that places the long bags.
func EagleBroker(s EagleSettings, grid *nodes.Grid) nodes.Broker {
	b := newLeastWork(s.Reserved, grid)
	b.tellsTaken = true
	return b
}

// Eagle returns an agent that leaves long bags to a broker, and keeps short ones away from the workers that have long
// tasks. A short reservation stays in its queue while its bag has tasks, and the bag with the least work left goes first.
// After Delgado, Didona, Dinu and Zwaenepoel (SoCC 2016).
func Eagle(s EagleSettings, _ clock.ActorID, grid *nodes.Grid) nodes.Agent {
	p := &eagle{hybrid: newHybrid(s.Cutoff, s.Reserved, grid), short: map[nodes.Key]*shortBag{}}
	return p.serving(p)
}

type eagle struct {
	hybrid

	// These are the worker's.
	queue      []queued
	longQueued int
	taken      *takenWorkers // as of the last long reservation that came

	// These are the scheduler's.
	short   map[nodes.Key]*shortBag // those that have tasks left, or whose holders are yet to hear that they have none
	changed []*shortBag             // those that have had a request or a refusal at this instant
}

// queued is a reservation in a worker's queue. A short bag has at most one there, since that one serves all its tasks.
type queued struct {
	*reservation
	tasksLeft int
	overtaken clock.Duration // the estimates of the tasks that have been started ahead of it
}

func (q *queued) workLeft() float64 { return float64(q.tasksLeft) * float64(q.Estimate) }

// A shortBag is what a scheduler keeps of one.
type shortBag struct {
	*bag
	holders *holders
	told    int                    // how many tasks its holders have been told are left
	redraws [amongReserved + 1]int // by round: how many workers are yet to be drawn
	taken   *takenWorkers          // the newest that a refusal has brought
}

func (*eagle) probes(b *bag) int { return max(shortProbeRatio*len(b.tasks), fewestProbes) }

func (e *eagle) work(n *nodes.Node, b *bag) nodes.Decision {
	if e.isLong(b.estimate) {
		return noWork
	}
	return b.work(n, e.probes(b))
}

func (e *eagle) place(n *nodes.Node, b *bag) {
	if e.isLong(b.estimate) {
		e.submitLong(n, b)
		return
	}
	e.open(n, b)
	s := &shortBag{bag: b, holders: newHolders(), told: len(b.tasks)}
	s.redraws[amongAll] = e.probes(b)
	e.short[b.key] = s
	e.scheduleUpdate(s)
}

// scheduleUpdate has a bag updated once, when all the news of this instant is in.
func (e *eagle) scheduleUpdate(s *shortBag) {
	if !slices.Contains(e.changed, s) {
		e.changed = append(e.changed, s)
	}
}

// redraw has a reservation that a worker has not taken sent to another, if its bag still has tasks.
func (e *eagle) redraw(key nodes.Key, worker clock.ActorID, next round, taken *takenWorkers) {
	if s := e.short[key]; s != nil {
		s.holders.remove(worker)
		s.redraws[next]++
		s.taken = newer(s.taken, taken)
		e.scheduleUpdate(s)
	}
}

// update tells a short bag's holders what it has left, and sends the reservations that are due.
func (e *eagle) update(n *nodes.Node, s *shortBag) {
	if len(s.tasks) < s.told {
		s.told = len(s.tasks)
		news := &remainder{s.key, s.told}
		for worker := range s.holders.all() {
			e.send(n, worker, news)
		}
	}
	if len(s.tasks) == 0 {
		delete(e.short, s.key)
		return
	}
	for r := range amongReserved + 1 {
		message := &shortReservation{s.reservation(n), r}
		for ; s.redraws[r] > 0; s.redraws[r]-- {
			worker := e.draw(n, r, s.taken)
			s.holders.add(worker)
			e.trySend(n, worker, message)
		}
	}
}

// draw falls back on all workers if a round has none.
func (e *eagle) draw(n *nodes.Node, r round, taken *takenWorkers) clock.ActorID {
	switch {
	case r == amongUntaken && taken.Free > 0:
		return e.reachable(n, taken.freeWorker(e.intN(n, taken.Free)))
	case r == amongReserved && e.firstGeneral > 0:
		return e.between(n, 0, e.firstGeneral)
	}
	return e.anyWorker(n)
}

func (e *eagle) receive(n *nodes.Node, from clock.ActorID, message clock.Message) {
	switch m := message.(type) {
	case *request:
		if e.answer(n, from, m) != nil && !m.Long {
			e.scheduleUpdate(e.short[m.Bag])
		}
	case *refusal:
		e.redraw(m.Bag, from, m.Round+1, m.Taken)
	case *shortReservation:
		e.consider(n, m)
	case *longReservation:
		e.queue = append(e.queue, queued{reservation: m.Reservation, tasksLeft: m.Reservation.Tasks})
		e.longQueued++
		e.taken = m.Taken
	case *launch:
		e.takeTask(n, m)
		if !m.For.Long {
			e.noteOvertaking(m.For)
		}
	case *noTask:
		e.takeNoTask(n, m)
		e.setTasksLeft(m.Bag, 0)
	case *remainder:
		e.setTasksLeft(m.Bag, m.Tasks)
	}
}

// consider queues a short reservation, or refuses it if this worker has a long task for each core.
func (e *eagle) consider(n *nodes.Node, m *shortReservation) {
	r := m.Reservation
	if m.Round != amongReserved && e.longOnCores+e.longQueued >= n.Spec().Capacity() {
		e.send(n, r.Origin, &refusal{r.Bag, m.Round, e.taken})
	} else {
		e.keep(r)
	}
}

// keep makes sure that a short bag is in the queue, and returns its place.
func (e *eagle) keep(r *reservation) int {
	if i := e.find(r.Bag); i >= 0 {
		return i
	}
	e.queue = append(e.queue, queued{reservation: r, tasksLeft: r.Tasks})
	return len(e.queue) - 1
}

// find returns the place of a short bag in the queue, or -1.
func (e *eagle) find(bag nodes.Key) int {
	return slices.IndexFunc(e.queue, func(q queued) bool { return q.Bag == bag && !q.Long })
}

// noteOvertaking charges a short task that has come to the reservations that it has passed. If this worker had given up
// waiting for it, its bag joins the queue again.
func (e *eagle) noteOvertaking(r *reservation) {
	for i := range e.keep(r) {
		e.queue[i].overtaken += r.Estimate
	}
}

// setTasksLeft notes what a short bag has left, and drops it from the queue if that is nothing.
func (e *eagle) setTasksLeft(bag nodes.Key, tasks int) {
	switch i := e.find(bag); {
	case i < 0:
	case tasks == 0:
		e.queue = slices.Delete(e.queue, i, i+1)
	default:
		e.queue[i].tasksLeft = tasks
	}
}

func (e *eagle) ended(n *nodes.Node, j *nodes.Job) { e.release(n, estimateOf(j)) }

func (e *eagle) meetOutages(n *nodes.Node, _ []nodes.Undelivered) {
	for _, r := range e.giveUpRequests(n) {
		e.setTasksLeft(r.Bag, 0) // Otherwise the core would go to the same silent scheduler again.
	}
	for _, lost := range n.LostMessages() {
		m := lost.Message.(*shortReservation)
		e.redraw(m.Reservation.Bag, lost.To, m.Round, nil)
	}
}

func (e *eagle) proceed(n *nodes.Node) {
	for _, s := range e.changed {
		e.update(n, s)
	}
	e.changed = nil
	for len(e.queue) > 0 && e.hasFreeCore(n) {
		i := e.choose()
		r := e.queue[i].reservation
		if r.Long {
			e.queue = slices.Delete(e.queue, i, i+1)
			e.longQueued--
		}
		e.serve(n, r)
	}
}

// choose returns the place of the bag with the least work left. It looks no further than the first long one, and takes
// none that would keep an earlier one waiting beyond its slack.
func (e *eagle) choose() (best int) {
	slack := clock.Forever
	for i := range e.queue {
		q := &e.queue[i]
		if q.workLeft() < e.queue[best].workLeft() && q.Estimate <= slack {
			best = i
		}
		if q.Long {
			break
		}
		slack = min(slack, slackFactor*q.Estimate-q.overtaken)
	}
	return best
}
