package tasks

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is the nodes' side of what Hawk and Eagle share: a central broker places the long bags, and never on the
// reserved workers, which are the lowest-numbered. The others are the general workers.

type (
	// A longBag asks the broker to send a reservation for each task of a bag.
	longBag struct {
		Reservation *reservation
		Bags        int // how many the broker pays for
	}
	// A longReservation is one that the broker has placed.
	longReservation struct {
		Reservation *reservation
		Taken       *takenWorkers // nil under Hawk
	}
	// longStart tells the broker that a long reservation has got a core.
	longStart struct{}
	// longEnd tells it that a long task has ended, or that a long reservation has got none.
	longEnd struct{ Estimate clock.Duration }

	// longStuck tells it that a worker has given up waiting for the origin of a long reservation.
	longStuck struct{ Reservation *reservation }
	// longLate tells it that such a task has come after all.
	longLate struct{ Estimate clock.Duration }
)

var (
	longBagKind   = clock.Kind{Name: "submission", Phase: clock.Query}
	longStartKind = clock.Kind{Name: "start", Phase: clock.Reply}
	longEndKind   = clock.Kind{Name: "termination", Phase: clock.Reply}
	longStuckKind = clock.Kind{Name: "resubmission", Phase: clock.Reply}
)

func (*longBag) Kind() *clock.Kind         { return &longBagKind }
func (*longReservation) Kind() *clock.Kind { return &reservationKind }
func (longStart) Kind() *clock.Kind        { return &longStartKind }
func (*longEnd) Kind() *clock.Kind         { return &longEndKind }
func (*longStuck) Kind() *clock.Kind       { return &longStuckKind }
func (*longLate) Kind() *clock.Kind        { return &longStartKind }

func hybridMessages() []clock.Message {
	return append(lateBindingMessages(), &longBag{}, &longReservation{}, longStart{}, &longEnd{}, &longStuck{}, &longLate{})
}

// shortProbeRatio is how many workers are drawn for each task of a short bag.
const shortProbeRatio = 2

type hybrid struct {
	lateBinding
	cutoff       clock.Duration
	firstGeneral clock.ActorID
	longOnCores  int // the long reservations that have got a core here, and whose tasks have not ended
}

func newHybrid(cutoff *clock.Duration, reserved float64, grid *nodes.Grid) hybrid {
	return hybrid{cutoff: cutoffOf(cutoff, grid), firstGeneral: firstGeneral(reserved, grid)}
}

func firstGeneral(reserved float64, grid *nodes.Grid) clock.ActorID {
	return clock.ActorID(percentOf(reserved, len(grid.Specs)))
}

func (h *hybrid) isLong(estimate clock.Duration) bool { return estimate > h.cutoff }

// submitLong leaves the placing of a bag to the broker. Its tasks stay here until workers ask for them.
func (h *hybrid) submitLong(n *nodes.Node, b *bag) {
	r := h.open(n, b)
	r.Long = true
	n.Send(n.Grid().Broker(), &longBag{r, n.NoteBag(b.tasks[0])})
}

// serve gives a free core to a reservation.
func (h *hybrid) serve(n *nodes.Node, r *reservation) {
	h.ask(n, r)
	if r.Long {
		h.longOnCores++
		n.Send(n.Grid().Broker(), longStart{})
	}
}

// release notes that a reservation with some estimate is done with its core.
func (h *hybrid) release(n *nodes.Node, estimate clock.Duration) {
	if h.isLong(estimate) {
		h.longOnCores--
		n.Send(n.Grid().Broker(), &longEnd{estimate})
	}
}

// takeTask accepts the task that answers a request.
func (h *hybrid) takeTask(n *nodes.Node, m *launch) {
	if inTime := h.answered(n, m.For); !inTime && m.For.Long {
		h.longOnCores++
		n.Send(n.Grid().Broker(), &longLate{m.For.Estimate})
	}
	accept(n, &m.Transfer)
}

// takeNoTask frees the core whose request has found its bag empty.
func (h *hybrid) takeNoTask(n *nodes.Node, m *noTask) {
	if h.answered(n, (*reservation)(m)) {
		h.release(n, m.Estimate)
	}
}

// giveUpRequests is [lateBinding.giveUpWaiting], but hands the long reservations back to the broker. A long bag has none
// to spare, so it would otherwise lose a task to every worker that is cut off from its origin.
func (h *hybrid) giveUpRequests(n *nodes.Node) (overdue []*reservation) {
	overdue = h.giveUpWaiting(n)
	for _, r := range overdue {
		if r.Long {
			h.longOnCores--
			n.Send(n.Grid().Broker(), &longStuck{r})
		}
	}
	return overdue
}
