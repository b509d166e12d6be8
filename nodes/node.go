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
	Rejected  []*Job     // by the policy, since the agent last acted

	// Returned says that the node has been down until now. Its holds are gone, and its waiting jobs have lost
	// their reservations and are news for the policy, which has a pass after the agent if not before. Timers
	// and submissions of that time are due now.
	Returned    bool
	Interrupted []Interruption
}

// A Node is the actor for one node, and that node as its agent sees it.
type Node struct {
	agent      Agent
	nextSubmit clock.Time
	nextOther  clock.Time // an expected job arrives, or the agent is to hear of claims
	received   uint64
	fallible   *fallible // nil if the grid has no outages
	Cluster

	parts    Parts
	upcoming *Job // the next to be submitted here
	totals   Totals
	warned   bool

	claimed    []*Waiting // of which the agent has yet to hear
	parked     map[Key]*Job
	duplicated map[Key]bool // of the parked
	expected   []expected   // by arrival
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
	if grid.turn == nil {
		grid.turn = newTurn()
	}
	n := &Node{agent: parts.Agent, parts: parts, nextOther: clock.Never, Cluster: Cluster{
		id: id, grid: grid, turn: grid.turn, spec: spec, free: profile.New(spec.Capacity()), hosts: newHosts(spec),
		nextStart: clock.Never, nextFinish: clock.Never, timer: clock.Never,
	}}
	n.divider, _ = parts.Policy.(MultiQueuePolicy)
	if n.proxy, _ = parts.Policy.(proxy); n.proxy != nil {
		n.timer = grid.Began
	}
	if spec.Power != nil {
		n.meter = energy.NewMeter(spec.Power, spec.Hosts, spec.Cores, grid.Began)
		n.plant = newPlant(spec, grid.Began)
	}
	if grid.Failures != nil {
		if n.fallible = (&fallible{post: newPost(id, grid)}); n.fallible.history.ForGood != clock.Never {
			n.owned = map[*Job]bool{}
		}
	}
	return n
}

// Grid returns the common knowledge.
func (n *Node) Grid() *Grid { return n.grid }

// Name implements [clock.Actor].
func (n *Node) Name() string { return "node " + n.grid.Names[n.id] }

// Open implements [clock.Actor].
func (n *Node) Open(c *clock.Context) {
	c.WakeInBackground(n.grid.Began) // an agent may have something to do without any job
	n.drawJob()
	c.WakeAt(n.nextSubmit)
}

func (n *Node) drawJob() {
	if n.upcoming, n.nextSubmit = n.parts.Source.Next(), clock.Never; n.upcoming != nil {
		n.nextSubmit = n.upcoming.Submit
	}
}

// Step implements [clock.Actor].
func (n *Node) Step(c *clock.Context, inbox []clock.Event) {
	t := n.turn
	t.ctx, t.now, t.due, t.submitted = c, c.Now(), t.due[:0], t.submitted[:0]
	n.received += uint64(len(inbox))
	n.free.Forget(t.now)
	if n.plant != nil {
		n.tendPlant()
	}
	if n.nextFinish == t.now {
		n.takeFinished()
	}
	if n.nextSubmit == t.now {
		n.takeSubmissions()
	}
	if n.fallible == nil || !n.isDown(inbox) {
		n.work(inbox)
	}
	if t.resharing = false; n.plant != nil {
		n.restPlant()
	}
	n.queue.compact()
	t.news.clear()
	t.spare = append(t.spare, t.due...)
	n.report()
}

// work is the step of a node that is up.
func (n *Node) work(inbox []clock.Event) {
	t := n.turn
	switch {
	case n.fallible != nil && n.fallible.down:
		n.resume(inbox)
	case len(t.due)+len(t.submitted) > 1 && n.spec.Ties == PerEvent:
		n.actPerEvent()
	default:
		n.act(t.due, inbox, t.submitted)
	}
	if n.nextSubmit == clock.Never && len(t.submitted) > 0 {
		n.tellDrained()
	}
	if n.timer <= t.now {
		n.Schedule()
	}
	t.ctx.WakeAt(n.startReserved())
	if t.resharing {
		n.reshare()
	}
	if n.nextOther <= t.now || len(t.claims) > 0 {
		n.awaitOthers()
	}
	if n.rejected != nil {
		t.ctx.WakeAt(t.now) // for the agent to hear of them
	}
	if n.timer != clock.Never {
		n.setTimer()
	}
	// A job that ends as it starts makes this ask for a further step at the same instant.
	t.ctx.WakeAt(min(n.nextFinish, n.nextSubmit, n.nextOther))
}

func (n *Node) takeSubmissions() {
	for ; n.nextSubmit == n.now; n.drawJob() {
		n.submitted = append(n.submitted, n.upcoming)
	}
	n.totals.Submitted += int64(len(n.submitted))
	n.change.Waiting += len(n.submitted)
}

func (n *Node) act(due []*execution, inbox []clock.Event, submitted []*Job) {
	n.agent.Act(n, n.gather(due, inbox, submitted))
}

// gather ends the jobs that are due, and lists all that the agent is to hear of.
func (n *Node) gather(due []*execution, inbox []clock.Event, submitted []*Job) Instant {
	n.ended = n.ended[:0]
	for _, e := range due {
		if !e.released {
			n.finish(e)
		}
		n.ended = append(n.ended, e.job)
		n.news.Ended, n.news.Freed = append(n.news.Ended, e.job), true
	}
	var claimed []*Waiting
	if n.nextOther <= n.now {
		claimed, n.claimed = n.claimed, nil
	}
	rejected := n.rejected
	n.rejected = nil
	return Instant{Ended: n.ended, Inbox: inbox, Submitted: submitted, Claimed: claimed, Rejected: rejected}
}

// awaitOthers works out when the next expected job arrives, or the agent is to hear of claims.
func (n *Node) awaitOthers() {
	n.nextOther = clock.Never
	if len(n.expected) > 0 {
		first := n.expected[0]
		n.nextOther = first.arrival
		if first.arrival <= n.now {
			clock.Failf("job %s has arrived, and the brokering scheme did not take it", n.grid.JobName(first.job.Key))
		}
	}
	if len(n.claims) > 0 {
		n.claimed, n.claims, n.nextOther = n.claims, nil, n.now
	}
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
		record := n.changes.one()
		*record, n.change = n.change, Change{}
		n.ctx.Emit(record)
	}
	// The entry in the middle tells, without a walk, a queue that reserves from one that does not.
	if q := &n.queue; q.live >= longQueue && !n.warned && q.entries[(q.head+len(q.entries))/2].reserved() {
		n.warned = true
		reservations := 0
		for w := range n.Queue() {
			if w.reserved() {
				reservations++
			}
		}
		n.ctx.Emit(LongQueue{reservations})
	}
}

// Close implements [clock.Actor].
func (n *Node) Close(c *clock.Context, final clock.Time) {
	n.ctx = c
	if n.fallible == nil || !n.closeIfDown() {
		n.closeWaiting()
	}
	if n.meter != nil {
		n.totals.Energy = n.meter.Close(final)
	}
	if n.plant != nil {
		n.totals.Afterwards = n.afterwards(max(final, n.grid.Began))
	}
	if n.divider != nil {
		n.totals.Queues = n.divider.Queues(&n.Cluster)
	}
	n.totals.Sent, n.totals.Received, n.change = c.Sent(), n.received, Change{}
	c.Emit(&n.totals)
}

func (n *Node) closeWaiting() {
	for w := range n.Queue() {
		if w.owned() {
			n.abandon(w.job, Unfinished, fmt.Sprintf("policy %s never started it", n.parts.PolicyName))
		}
	}
	reason := "the brokering scheme never placed it"
	if n.fallible != nil {
		reason = "outage: " + reason
	}
	for _, key := range slices.SortedFunc(maps.Keys(n.parked), Key.Compare) {
		n.abandon(n.parked[key], Unfinished, reason)
	}
}
