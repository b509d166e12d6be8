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
	Unfinished       // it was given up, or still waiting when nothing was left to happen
	Failed           // an outage ended it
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
	Slowed        clock.Duration // how much of its time went to others on a shared core
	Cores         []CoreRange    // nil if they were shared
	Energy        energy.Job
	Queue         string // under a [MultiQueuePolicy]
}

// ByOutage is the cause of an attempt whose node went down.
const ByOutage = "outage"

// An Attempt is the record of an execution that was interrupted.
type Attempt struct {
	Job    Key
	Origin clock.ActorID
	Busy   int // cores
	Start  clock.Time
	Slowed clock.Duration // as in an [Outcome]
	Cores  []CoreRange
	Energy energy.Job
	Cause  string
	Queue  string

	// What a checkpoint kept of it: in time here, at speed 1, and at its origin's speed.
	Saved, Work, AtOrigin clock.Duration
}

// QueueTotals describes one of a [MultiQueuePolicy]'s queues.
type QueueTotals struct {
	Name               string
	Guaranteed, Max    float64 // shares of the node
	Priority           int
	Selected, Warnings int64 // executions picked for preemption, and warnings given
}

// An Increment is the record of a scheme's adding to one of its counters.
type Increment struct {
	Counter string
	Amount  float64
}

// A Row is the record of a scheme's adding a row to one of its tables. If Cells is nil it only begins the table.
type Row struct {
	Table  *Table
	Cells  []string
	IsText []bool // for each cell, whether it is text that is yet to be escaped
}

// A Migration is the record of a job leaving the node that emits it.
type Migration struct {
	Job      Key
	From, To clock.ActorID
	Arrival  clock.Time // on an empty network
	Promised clock.Time // the estimated finish that justified the move, or Never
	Early    bool       // whether the job left before it was at From, which is a fault of the scheme
	Data     Bytes
}

// A Change is the record of what one step did to the grid's totals. A job counts as waiting from
// its submission to its start, wherever it is.
type Change struct {
	Busy    int // cores
	Waiting int // jobs
	Power   energy.Watts
	Spent   energy.Joules // at this instant, on migration
}

// A LongQueue is emitted once, when a node first holds so many reservations that compressing them is slow.
type LongQueue struct {
	Jobs int
}

// Traffic is an actor's messages. It is a broker's last record.
type Traffic struct {
	Sent, Received uint64
	Losses
}

// Losses is what outages did to an actor's messages.
type Losses struct {
	Lost, Retries uint64
}

// Copies is the record of a job's copies becoming more or fewer, other than by an [Outcome].
type Copies struct {
	Job    Key
	Change int
}

// Totals is each node's last record.
type Totals struct {
	Traffic
	Submitted   int64
	Regrets     int64 // holds and starts that came out later than their plan promised
	Withdrawals int64 // holds that were called off
	Energy      energy.Node
	Afterwards  []PowerStep // from the last finish on, if no job comes; nil if its hosts just idle
	Queues      []QueueTotals
}

// ServerTotals is the record of how hard the brokering side of an actor worked. Each node and broker emits one
// as the run ends, if messages or decisions cost time.
type ServerTotals struct {
	Decisions int64          // those that its scheme reported
	Bags      int64          // those that the decisions counted
	Busy      clock.Duration // between the first submission and the last

	Started      int64   // the messages and decisions whose turn came
	DelaySeconds float64 // the sum of their queueing delays
	LongestDelay clock.Duration

	LongestBacklog clock.Duration
	BacklogSamples [16]clock.Duration // at the end of each equal part of the time from the first submission to the last
	Backlog        Backlog
}

// A Backlog is how long new work would have had to wait at an actor, in steps of time from the first submission on.
type Backlog struct {
	Step    clock.Duration
	Longest []clock.Duration // in each step, until the last piece of work was done
}

// A PowerStep is a change in a node's power.
type PowerStep struct {
	At     clock.Time
	Change energy.Watts
}
