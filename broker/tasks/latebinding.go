package tasks

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is late binding, which Sparrow, Hawk and Eagle share. A scheduler queues reservations at workers, and keeps
// the tasks. When a reservation gets a core, its worker asks for the bag's next task, and the core waits for the answer.

// A reservation stands for some task of a bag in a worker's queue.
type reservation struct {
	Bag      nodes.Key
	Origin   clock.ActorID
	Estimate clock.Duration
	Tasks    int // how many the bag had left when this was sent
	Long     bool
	Tried    []clock.ActorID // the workers at which outages have held up a long one
}

type (
	// A request asks for the next task of a reservation's bag.
	request reservation
	// noTask answers a request for a bag that has none left.
	noTask reservation
	// A launch answers a request with a task.
	launch struct {
		nodes.Transfer
		For *reservation
	}
)

var (
	reservationKind = clock.Kind{Name: "reservation", Phase: clock.Command}
	requestKind     = clock.Kind{Name: "request", Phase: clock.Query}
	noTaskKind      = clock.Kind{Name: "no-task", Phase: clock.Handover}
)

func (*reservation) Kind() *clock.Kind { return &reservationKind }
func (*request) Kind() *clock.Kind     { return &requestKind }
func (*noTask) Kind() *clock.Kind      { return &noTaskKind }

// AsCause says, for a task's story, why it left its origin.
func (*request) AsCause(string) string { return "as a core there had come to a reservation of its bag" }

func lateBindingMessages() []clock.Message { return []clock.Message{&request{}, &noTask{}, &launch{}} }

// lateBinding is both sides of it at one node. The queue of reservations is the scheme's own.
type lateBinding struct {
	agent

	// These are the worker's.
	asking int            // how many cores wait for an answer
	timed  []timedRequest // their requests, if the grid has outages

	// These are the scheduler's.
	sampler
	bags map[nodes.Key]*bag // those that have tasks left
}

type timedRequest struct {
	*reservation
	expires clock.Time
}

// open keeps a bag's tasks until workers ask for them, and returns a reservation for it.
func (l *lateBinding) open(n *nodes.Node, b *bag) *reservation {
	if l.bags == nil {
		l.bags = map[nodes.Key]*bag{}
	}
	l.bags[b.key] = b
	park(n, b.tasks...)
	return b.reservation(n)
}

func (b *bag) reservation(n *nodes.Node) *reservation {
	return &reservation{Bag: b.key, Origin: n.ID(), Estimate: b.estimate, Tasks: len(b.tasks)}
}

// answer sends a worker the next task of a bag, and returns the bag. If there is no task, it says so and returns nil.
func (l *lateBinding) answer(n *nodes.Node, worker clock.ActorID, r *request) *bag {
	b := l.bags[r.Bag]
	if b == nil {
		l.send(n, worker, (*noTask)(r))
		return nil
	}
	j := b.tasks[0]
	b.tasks = b.tasks[1:]
	if len(b.tasks) == 0 {
		delete(l.bags, b.key)
	}
	unpark(n, j)
	transfer := nodes.Transfer{Job: j}
	if worker != n.ID() {
		transfer = n.Depart(j, worker, clock.Never)
	}
	l.send(n, worker, &launch{transfer, (*reservation)(r)})
	return b
}

// hasFreeCore reports whether some core has no task, and waits for none.
func (l *lateBinding) hasFreeCore(n *nodes.Node) bool { return freeCores(n) > l.asking }

// ask gives a free core to a reservation.
func (l *lateBinding) ask(n *nodes.Node, r *reservation) {
	l.asking++
	l.send(n, r.Origin, (*request)(r))
	if grid := n.Grid(); grid.Failures != nil {
		expires := clock.Never
		if r.Origin != n.ID() {
			expires = n.Now().Add(grid.ReplyTimeout(n.ID(), r.Origin))
		}
		l.timed = append(l.timed, timedRequest{r, expires})
		n.SetTimer(expires)
	}
}

// answered ends the wait of the core that has asked for a reservation's task. It reports whether that was still waiting.
func (l *lateBinding) answered(n *nodes.Node, r *reservation) (inTime bool) {
	if n.Grid().Failures != nil {
		i := slices.IndexFunc(l.timed, func(t timedRequest) bool { return t.Bag == r.Bag })
		if i < 0 {
			return false
		}
		l.timed = slices.Delete(l.timed, i, i+1)
	}
	l.asking--
	return true
}

// giveUpWaiting frees the cores whose answers are overdue, and returns their reservations. The requests still stand, so a
// task may come later, and then waits in the node's queue.
func (l *lateBinding) giveUpWaiting(n *nodes.Node) (overdue []*reservation) {
	waiting := l.timed[:0]
	for _, t := range l.timed {
		if t.expires <= n.Now() {
			overdue = append(overdue, t.reservation)
		} else {
			waiting = append(waiting, t)
			n.SetTimer(t.expires)
		}
	}
	l.timed = waiting
	l.asking = len(waiting)
	return overdue
}
