package nodes

import "github.com/gridweave/gridweave/clock"

// An Agent is a node's side of a brokering scheme.
type Agent interface {
	// Act handles everything that is due at one instant. It is also called once when the grid begins. The
	// agent owns the submitted jobs until it enqueues, sends or rejects them, and calls [Node.Schedule] if
	// the policy is to have a pass. Reserved jobs start after Act returns.
	Act(n *Node, due Instant)
}

// An Instant is what is due at a node. It is valid during the call.
type Instant struct {
	Ended     []*Job // their cores are already free
	Inbox     []clock.Event
	Submitted []*Job
	Claimed   []*Waiting // the tentative entries that the policy has started: see [Node.Propose]
	Rejected  []*Job     // the jobs that the policy has rejected since the agent last acted

	Undelivered []Undelivered // the jobs that [Node.TryMigrate] could not send, which the agent owns again
	Reconnected bool          // whether one of the node's own links has been down until now
	Joined      bool          // whether the node has been waiting to join the grid until now

	// Returned says that the node has been down until now. Its holds are gone, and its waiting jobs have lost
	// their reservations and are news for the policy, which has a pass after the agent if not before. Timers
	// and submissions of that time are due now.
	Returned    bool
	Interrupted []Interruption // the jobs that were running when it went down
}

// An Interruption is an execution that an outage has ended.
type Interruption struct {
	Job    *Job
	Ran    clock.Duration
	Failed bool // whether the job was given up; if not, it is in the queue again
}
