package nodes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/nodes/profile"
)

// longQueue is the number of reservations at which a node emits [LongQueue].
const longQueue = 2000

// An Agent is a node's side of a brokering scheme.
type Agent interface {
	// Act handles everything that is due at one instant. The agent owns the submitted jobs until
	// it enqueues, sends or rejects them, and calls [Node.Schedule] if the policy is to have a
	// pass. Reserved jobs start after it returns.
	Act(n *Node, due Instant)
}

// An Instant is what is due at a node. It is valid during the call.
type Instant struct {
	Ended     []*Job // their cores are already free
	Inbox     []clock.Event
	Submitted []*Job
	Claimed   []*Waiting // tentative entries that the policy has started
}

// A Node is the actor for one node, and that node as its agent sees it.
type Node struct {
	Cluster
	parts    Parts
	upcoming *Job // the next to be submitted here
	totals   Totals
	warned   bool

	parked   map[Key]*Job
	expected []expected // by arrival

	due       []*execution
	ended     []*Job
	submitted []*Job
}

// Parts is what is plugged into a node.
type Parts struct {
	Source     Source
	Agent      Agent
	Policy     Policy
	PolicyName string
}

// New returns an empty node of the grid.
func New(id clock.ActorID, grid *Grid, parts Parts) *Node {
	spec := grid.Specs[id]
	n := &Node{parts: parts, Cluster: Cluster{
		id: id, grid: grid, spec: spec, free: profile.New(spec.Capacity()), hosts: newHosts(spec),
		nextStart: clock.Never, timer: clock.Never,
	}}
	if spec.Power != nil {
		n.meter = energy.NewMeter(*spec.Power, spec.Hosts, spec.Cores, grid.Began)
	}
	return n
}

// ID returns the node's number.
func (n *Node) ID() clock.ActorID { return n.id }

// Grid returns the common knowledge.
func (n *Node) Grid() *Grid { return n.grid }

// Name implements [clock.Actor].
func (n *Node) Name() string { return "node " + n.grid.Names[n.id] }

// Open implements [clock.Actor].
func (n *Node) Open(c *clock.Context) {
	c.WakeInBackground(n.grid.Began) // an agent may have something to do without any job
	if n.upcoming = n.parts.Source.Next(); n.upcoming != nil {
		c.WakeAt(n.upcoming.Submit)
	}
}

// Step implements [clock.Actor].
func (n *Node) Step(c *clock.Context, inbox []clock.Event) {
	n.ctx, n.now = c, c.Now()
	n.totals.Received += uint64(len(inbox))
	n.free.Forget(n.now)
	n.due = n.running.popDue(n.due[:0], n.now)
	n.takeSubmissions()
	if n.spec.Ties == PerEvent && len(n.due)+len(n.submitted) > 1 {
		n.actPerEvent()
	} else {
		n.act(n.due, inbox, n.submitted)
	}
	if n.timer <= n.now {
		n.Schedule()
	}
	// A job that ends as it starts makes this ask for a further step at the same instant.
	c.WakeAt(n.startReserved())
	c.WakeAt(min(n.running.nextFinish(), n.timer))
	if n.upcoming != nil {
		c.WakeAt(n.upcoming.Submit)
	}
	if len(n.claimed) > 0 {
		c.WakeAt(n.now)
	}
	n.awaitExpected()
	n.queue.compact()
	n.news.clear()
	n.report()
}

func (n *Node) takeSubmissions() {
	n.submitted = n.submitted[:0]
	for ; n.upcoming != nil && n.upcoming.Submit == n.now; n.upcoming = n.parts.Source.Next() {
		n.submitted = append(n.submitted, n.upcoming)
	}
	n.totals.Submitted += int64(len(n.submitted))
	n.change.Waiting += len(n.submitted)
}

func (n *Node) act(due []*execution, inbox []clock.Event, submitted []*Job) {
	n.ended = n.ended[:0]
	for _, e := range due {
		if !e.released {
			n.finish(e)
		}
		n.ended = append(n.ended, e.job)
		n.news.Ended, n.news.Freed = append(n.news.Ended, e.job), true
	}
	claimed := n.claimed
	n.claimed = nil
	n.parts.Agent.Act(n, Instant{n.ended, inbox, submitted, claimed})
}

// actPerEvent takes the arrivals one at a time, and then the completions. As in pyss, a job that
// used its whole estimate is gone from the outset, and one that ends early only at its turn.
func (n *Node) actPerEvent() {
	for _, e := range n.due {
		if e.finish == e.limit {
			n.finish(e)
		}
	}
	for i := range n.submitted {
		n.act(nil, nil, n.submitted[i:i+1])
	}
	for i := range n.due {
		n.act(n.due[i:i+1], nil, nil)
	}
}

func (n *Node) report() {
	if n.change != (Change{}) {
		n.ctx.Emit(n.change)
		n.change = Change{}
	}
	if n.queue.live >= longQueue && n.nextStart != clock.Never && !n.warned {
		n.warned = true
		n.ctx.Emit(LongQueue{n.queue.live})
	}
}

// Close implements [clock.Actor].
func (n *Node) Close(c *clock.Context, final clock.Time) {
	n.ctx = c
	for w := range n.Queue() {
		if w.owned() {
			n.abandon(w.job, Unfinished, fmt.Sprintf("policy %s never started it", n.parts.PolicyName))
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(n.parked), Key.Compare) {
		n.abandon(n.parked[key], Unfinished, "the brokering scheme never placed it")
	}
	if n.meter != nil {
		n.totals.Energy = n.meter.Close(final)
	}
	n.totals.Sent = c.Sent()
	c.Emit(&n.totals)
}
