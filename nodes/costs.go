package nodes

import "github.com/gridweave/gridweave/clock"

// Costs is how long the brokering side of a node or a broker works on each thing that it does.
type Costs struct {
	Message   clock.Duration // each message that it takes in
	Job       clock.Duration // each job that it is asked to place
	Candidate clock.Duration // each pair of a job and a node that it examines
	Bag       clock.Duration // each bag of which it is asked to place a task
	// BrokerSpeed divides these four for a broker. 0 stands for 1.
	BrokerSpeed float64
}

// Any reports whether any of the costs is above 0.
func (c *Costs) Any() bool { return c.Message > 0 || c.Job > 0 || c.Candidate > 0 || c.Bag > 0 }

// A Decision is the work of placing some jobs. Count what the scheme's rule examines, even if your code finds
// the same answer by a shortcut.
type Decision struct {
	Jobs       int // the jobs that this actor places for the first time
	Candidates int // the pairs of a job and a node that it examines, for those jobs and for any that it places again

	// Waited is how long the scheme has kept the decision waiting in a queue of its own. It only goes into the
	// actor's queueing delay.
	Waited clock.Duration
	// Continues says that this is a further part of the last decision, or mere bookkeeping, and so takes no decision time.
	Continues bool

	Bags int // the bags of which this actor places a task for the first time, as NoteBag counts them
}

// DecisionsTakeTime reports whether a decision can end later than it is called for.
func (g *Grid) DecisionsTakeTime() bool { return g.DecisionTime > 0 || g.Costs.Any() }

// MayBeLate reports whether a message can be handled later than its latency says, because of an outage or because
// its receiver is busy, or whether a job can arrive later than planned, because transfers share the links. A protocol must
// then not count on an answer, an order or a job coming on the dot.
func (g *Grid) MayBeLate() bool {
	return g.Failures != nil || g.Costs.Message > 0 || g.Moves.Network != nil
}

// Decide charges the actor for a decision, and returns when it will be done. Set a timer for that time, and only
// then carry the decision out. It is the present instant if the decision costs nothing.
func (e *endpoint) Decide(d Decision) clock.Time {
	if e.server == nil {
		return e.context.Now()
	}
	return e.server.decide(e.context, d)
}

// NoteBag returns what a job that the actor is to place adds to [Decision.Bags]: 1 for the first task that it notes of
// each bag, and otherwise 0. It is always 0 if bags cost nothing.
func (e *endpoint) NoteBag(j *Job) (bags int) {
	if e.server == nil {
		return 0
	}
	return e.server.noteBag(j)
}

// BusyUntil returns when the actor will have finished its decisions and taken in the messages that are queued now.
// A scheme that merges what has piled up into one decision waits until then.
func (e *endpoint) BusyUntil() clock.Time {
	if e.server == nil {
		return e.context.Now()
	}
	return e.server.caughtUp(e.context.Now())
}
