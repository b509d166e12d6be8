package subgrid

import (
	"sync"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// BackfillMessages lists one of each message that [Backfill] and [Neighbour] send.
func BackfillMessages() []clock.Message {
	return []clock.Message{&ask{}, &snapshot{}, &plan{}, &transfer{}, withdraw{}, &nodes.Transfer{}}
}

// The phases put a plan before the transfer or withdrawal that follows from it. Latencies obey the
// triangle inequality, so the plan is never the later of the two.
var (
	askKind      = clock.Kind{Name: "ask", Phase: clock.Query, Perishable: true}
	snapshotKind = clock.Kind{Name: "snapshot", Phase: clock.Reply, Perishable: true}
	planKind     = clock.Kind{Name: "plan", Phase: clock.Command, Perishable: true}
	withdrawKind = clock.Kind{Name: "withdraw", Phase: clock.Handover, Perishable: true}
)

func (*ask) Kind() *clock.Kind      { return &askKind }
func (*snapshot) Kind() *clock.Kind { return &snapshotKind }
func (*plan) Kind() *clock.Kind     { return &planKind }
func (withdraw) Kind() *clock.Kind  { return &withdrawKind }

// ask opens a round. A full round places every waiting job again; any other only new arrivals.
type ask struct {
	Full bool
	Seat int // the member's index in the centre's subgrid, which the snapshot repeats
}

// usualAsks saves an allocation for most asks. They are never changed, so they can be sent again and again.
var usualAsks = func() (asks [32][2]ask) {
	for seat := range asks {
		asks[seat] = [2]ask{{false, seat}, {true, seat}}
	}
	return asks
}()

func newAsk(full bool, seat int) *ask {
	switch {
	case seat >= len(usualAsks):
		return &ask{full, seat}
	case full:
		return &usualAsks[seat][1]
	}
	return &usualAsks[seat][0]
}

// snapshot answers an ask with a copy of the member's schedule or forecast, which the centre changes as it plans.
type snapshot struct {
	nodes.Forecast
	Bookings []nodes.Booking // the waiting jobs in submit order, in a full round only
	Jobs     []nodes.Job     // a stand-in for each of those, if the grid [needsJobs]
	Seat     int             // as in the ask

	planningState `wire:"-"`
}

// planningState is what the centre notes on a snapshot while it plans.
type planningState struct {
	planArrives clock.Time // when a plan would reach the member; nothing there can change sooner
	placed      int        // how many of the bookings the planner has placed again
	moves       []move     // the jobs that are to leave or join the member
	changed     bool       // whether the member needs a plan
}

// Snapshots are a third of all messages and the only large ones, so the centre recycles them.
var snapshots = sync.Pool{New: func() any { return new(snapshot) }}

func (s *snapshot) recycle() {
	s.InOrder = false
	s.Bookings = s.Bookings[:0]
	s.Jobs = nil
	s.planningState = planningState{}
	snapshots.Put(s)
}

// plan tells a member that its schedule changes.
type plan struct {
	Round uint64
	Full  bool
	Moves []move // the moves from or to this member, in submit order
}

// A move is one job's planned migration or, if From is To, its deferral at the centre.
type move struct {
	Job      nodes.Request
	From, To clock.ActorID
	Arrival  clock.Time // of a deferred job, when it may start
	Finish   clock.Time // when the job would end by its estimate, if the snapshot is still right
}

// ticket names a hold. Snapshots of different ages can show one job on two nodes, so it needs the
// source as well as the round.
type ticket struct {
	Centre, Source clock.ActorID
	Round          uint64
	Job            nodes.Key
}

// transfer is a [nodes.Transfer] that a round has planned. On a node that reserves, a hold is waiting for it.
type transfer struct {
	nodes.Transfer
	Ticket ticket
}

// withdraw says that the job for a hold is not coming.
type withdraw struct {
	Ticket ticket
}
