package nodes

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// State is how a job ended.
type State uint8

// Every job ends in one of these.
const (
	Completed  State = iota
	Killed           // at its estimate
	Rejected         // it never ran, for the reason given
	Unfinished       // it was still waiting when nothing was left to happen
)

// Ran reports whether a job in this state was executed.
func (s State) Ran() bool { return s == Completed || s == Killed }

// An Outcome is the record of a job's end. The fields from Start on are set if it ran.
type Outcome struct {
	Job    *Job
	State  State
	Reason string

	Start, Finish clock.Time
	AtOrigin      clock.Duration // how long it would have run on its origin node
	Cores         []CoreRange
	Energy        energy.Job
}

// A Migration is the record of a job leaving the node that emits it.
type Migration struct {
	Job      Key
	From, To clock.ActorID
	Arrival  clock.Time
	Promised clock.Time // the estimated finish that justified the move, or Never
}

// A Change is the record of what one step did to the grid's totals. A job counts as waiting from
// its submission to its start, wherever it is.
type Change struct {
	Busy    int // cores
	Waiting int // jobs
	Power   energy.Watts
}

// A LongQueue is emitted once, when a node first holds so many reservations that sweeps are slow.
type LongQueue struct {
	Jobs int
}

// Traffic is an actor's messages. It is a broker's last record.
type Traffic struct {
	Sent, Received uint64
}

// Totals is each node's last record.
type Totals struct {
	Traffic
	Submitted   int64
	Regrets     int64 // holds that came out later than their plan promised
	Withdrawals int64 // holds that were called off
	Energy      energy.Node
}
