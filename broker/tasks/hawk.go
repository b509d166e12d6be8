package tasks

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// HawkSettings are the scenario's keys for [Hawk].
type HawkSettings struct {
	Cutoff        *clock.Duration `key:"cutoff"`
	Reserved      float64         `key:"reserved" default:"2" min:"0" max:"100"`
	StealAttempts int             `key:"steal_attempts" default:"10" min:"0" max:"1000"`
}

// Check refuses a grid that the scheme cannot work with.
func (s HawkSettings) Check(grid *nodes.Grid) error {
	return cmp.Or(checkClasses(s.Cutoff, grid), checkReserved(s.Reserved, len(grid.Specs)))
}

// Notice points out if no node is reserved although some were asked for.
func (s HawkSettings) Notice(grid *nodes.Grid) string {
	return noticeOfReserved(s.Reserved, len(grid.Specs))
}

// HawkMessages lists one of each message of [Hawk] and [HawkBroker].
func HawkMessages() []clock.Message {
	return append(hybridMessages(), &reservation{}, &steal{}, &stolen{})
}

type (
	// A steal asks a worker for short reservations that wait behind a long one. Attempts counts those still to come.
	steal struct{ Attempts int }
	// stolen answers a steal, perhaps with nothing.
	stolen struct {
		Reservations []*reservation
		Attempts     int
	}
)

var (
	stealKind  = clock.Kind{Name: "steal", Phase: clock.Query}
	stolenKind = clock.Kind{Name: "stolen", Phase: clock.Handover}
)

func (*steal) Kind() *clock.Kind  { return &stealKind }
func (*stolen) Kind() *clock.Kind { return &stolenKind }

// HawkBroker returns the broker that places the long bags.
func HawkBroker(s HawkSettings, grid *nodes.Grid) nodes.Broker { return newLeastWork(s.Reserved, grid) }

// Hawk returns an agent that places short bags as Sparrow does, and leaves long ones to a broker. A worker that runs out
// of work steals short reservations that are stuck behind long ones. After Delgado, Dinu, Kermarrec and Zwaenepoel
// (USENIX ATC 2015).
func Hawk(s HawkSettings, _ clock.ActorID, grid *nodes.Grid) nodes.Agent {
	p := &hawk{hybrid: newHybrid(s.Cutoff, s.Reserved, grid), attempts: s.StealAttempts}
	return p.serving(p)
}

type hawk struct {
	hybrid
	queue    []*reservation
	attempts int
	freed    int // how many cores have come free at this instant
}

func (h *hawk) work(n *nodes.Node, b *bag) nodes.Decision {
	if h.isLong(b.estimate) {
		return noWork
	}
	return b.work(n, shortProbeRatio*len(b.tasks))
}

func (h *hawk) place(n *nodes.Node, b *bag) {
	if h.isLong(b.estimate) {
		h.submitLong(n, b)
		return
	}
	r := h.open(n, b)
	for range shortProbeRatio * len(b.tasks) {
		h.trySend(n, h.anyWorker(n), r)
	}
}

func (h *hawk) receive(n *nodes.Node, from clock.ActorID, message clock.Message) {
	switch m := message.(type) {
	case *reservation:
		h.queue = append(h.queue, m)
	case *longReservation:
		h.queue = append(h.queue, m.Reservation)
	case *request:
		h.answer(n, from, m)
	case *launch:
		h.takeTask(n, m)
	case *noTask:
		h.takeNoTask(n, m)
		h.freed++
	case *steal:
		h.trySend(n, from, &stolen{h.takeBlocked(), m.Attempts})
	case *stolen:
		h.queue = append(h.queue, m.Reservations...)
		h.tryToSteal(n, m.Attempts)
	}
}

// takeBlocked removes the first unbroken run of short reservations that waits behind a long one, be that on a core or in
// the queue.
func (h *hawk) takeBlocked() []*reservation {
	skip := func(i int, long bool) int {
		for i < len(h.queue) && h.queue[i].Long == long {
			i++
		}
		return i
	}
	first := 0
	if h.longOnCores == 0 {
		first = skip(first, false)
	}
	first = skip(first, true)
	end := skip(first, false)
	blocked := slices.Clone(h.queue[first:end])
	h.queue = slices.Delete(h.queue, first, end)
	return blocked
}

// tryToSteal asks a random general worker, if attempts are left and a core still has nothing to do.
func (h *hawk) tryToSteal(n *nodes.Node, attempts int) {
	if attempts > 0 && len(h.queue) == 0 && h.hasFreeCore(n) {
		h.trySend(n, h.between(n, h.firstGeneral, n.Grid().Broker()), &steal{attempts - 1})
	}
}

func (h *hawk) ended(n *nodes.Node, j *nodes.Job) {
	h.release(n, estimateOf(j))
	h.freed++
}

func (h *hawk) meetOutages(n *nodes.Node, _ []nodes.Undelivered) {
	h.freed += len(h.giveUpRequests(n))
	for _, lost := range n.LostMessages() {
		switch m := lost.Message.(type) {
		case *reservation:
			if h.bags[m.Bag] != nil {
				h.trySend(n, h.anyWorker(n), m)
			}
		case *steal:
			h.tryToSteal(n, m.Attempts)
		case *stolen:
			h.queue = append(h.queue, m.Reservations...)
		}
	}
}

func (h *hawk) proceed(n *nodes.Node) {
	for len(h.queue) > 0 && h.hasFreeCore(n) {
		h.serve(n, takeFirst(&h.queue))
		h.freed--
	}
	for range h.freed {
		h.tryToSteal(n, h.attempts)
	}
	h.freed = 0
}
