// Package flows shares the bandwidth of links among the transfers that are under way, max-min fairly.
//
// A flow is the data of one move. It uses all links of its route at once, and each direction of a link has the whole
// bandwidth. Rates are max-min fair with equal weights: no flow can go faster without slowing one that is no faster. This
// is SimGrid's model CM02 without its weighting by latency. It leaves out packets, TCP's slow start and other traffic.
//
// Sharing is the physics of a run, and no scheme plans by it. One actor, the [Network], works it out for the whole grid.
// A node hears from it only of a flow that is late, so a run in which none is goes exactly as without sharing.
package flows

import "github.com/gridweave/gridweave/clock"

// A Move identifies a flow. Only copies of one job can have the same, and their flows are alike.
type Move struct {
	Workload int32 // with Position, the job
	Position int64
	To       clock.ActorID
	Due      clock.Time // when its last byte would arrive on an empty network
}

// A Departure tells the network of a job that is leaving the sender.
type Departure struct {
	Move
	Begins clock.Time // when its latency and its delay have passed, and it needs bandwidth
	Bytes  int64
}

// Overdue reaches a move's receiver when the move is due, unless it has arrived.
type Overdue struct {
	Move
}

// An Arrival is the record of when a move's last byte arrives. If that is late, the receiver gets it too, at that time.
type Arrival struct {
	Move
	At clock.Time
}

// Crowded is the record that so many routes share links with each other that they make the run slow.
type Crowded struct {
	Routes int
}

var (
	departureKind = clock.Kind{Name: "departure"}
	overdueKind   = clock.Kind{Name: "overdue"}
	arrivalKind   = clock.Kind{Name: "arrival"}
)

// Kind implements [clock.Message].
func (*Departure) Kind() *clock.Kind { return &departureKind }

// Kind implements [clock.Message].
func (*Overdue) Kind() *clock.Kind { return &overdueKind }

// Kind implements [clock.Message].
func (*Arrival) Kind() *clock.Kind { return &arrivalKind }

// An Address says how signals go between the nodes and the [Network].
type Address struct {
	ID   clock.ActorID
	Lead clock.Duration // how long a signal takes either way, and so how far the network works ahead of the nodes
}

// NewAddress is for a grid in which no flow begins sooner after its departure than so long.
//
// Half of that time lets a departure reach the network, and the other half lets the network's news reach a node on the
// dot. A single microsecond serves for both, since a flow cannot affect any arrival at the instant when it begins.
func NewAddress(id clock.ActorID, soonest clock.Duration) *Address {
	return &Address{id, max(soonest/2, clock.Microsecond)}
}
