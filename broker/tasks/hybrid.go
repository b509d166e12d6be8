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
)

var (
	longBagKind   = clock.Kind{Name: "submission", Phase: clock.Query}
	longStartKind = clock.Kind{Name: "start", Phase: clock.Reply}
	longEndKind   = clock.Kind{Name: "termination", Phase: clock.Reply}
)

func (*longBag) Kind() *clock.Kind         { return &longBagKind }
func (*longReservation) Kind() *clock.Kind { return &reservationKind }
func (longStart) Kind() *clock.Kind        { return &longStartKind }
func (*longEnd) Kind() *clock.Kind         { return &longEndKind }

func hybridMessages() []clock.Message {
	return append(lateBindingMessages(), &longBag{}, &longReservation{}, longStart{}, &longEnd{})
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
