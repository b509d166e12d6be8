package nodes

import (
	"fmt"
	"maps"
	"slices"
	"unique"

	"github.com/gridweave/gridweave/clock"
)

// longQueue is the number of reservations at which a node emits [LongQueue].
const longQueue = 2000

// A Node is the actor for one node, and that node as its agent sees it.
type Node struct {
	// What every step reads comes first, to share few cache lines.
	agent      Agent
	nextSubmit clock.Time
	nextOther  clock.Time  // when an expected job arrives, or the agent is to hear of claims
	small      *smallParts // nil unless the node has them
	endpoint
	Cluster

	upcoming             *Job  // the next job to be submitted here
	submissions          int64 // how many jobs have been submitted here
	source               Source
	policyName           unique.Handle[string]
	regrets, withdrawals int64 // as in Totals
	visits               visits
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
	n := &Node{
		agent: parts.Agent, source: parts.Source, policyName: unique.Make(parts.PolicyName),
		nextOther: clock.Never, endpoint: newEndpoint(id, grid),
	}
	n.init(id, grid, parts.Policy)
	if _, ok := parts.Agent.(promptStarter); ok && n.spec.Capacity() <= smallCores {
		n.small = n.keepPartsTogether()
	}
	return n
}

// Grid returns what all actors know.
func (n *Node) Grid() *Grid { return n.grid }

// Name implements [clock.Actor].
func (n *Node) Name() string { return n.grid.ActorName(n.id) }

// Open implements [clock.Actor].
func (n *Node) Open(c *clock.Context) {
	n.open(c)
	n.drawJob()
	c.WakeAt(n.nextSubmit)
}

// Step implements [clock.Actor].
func (n *Node) Step(c *clock.Context, arrived []clock.Event) {
	step := n.step
	step.begin(c)
	sharesLinks := n.grid.Moves.Network != nil
	if sharesLinks {
		arrived = n.takeSignals(arrived)
	}
	inbox, down := n.beginStep(c, arrived)
	n.free.Forget(step.now)
	if n.pool != nil {
		n.pool.free.Forget(step.now)
	}
	if n.power.changesBy(step.now) {
		n.updatePower()
	}
	if n.attendance != permanent {
		n.joinOrLeave()
	}
	if n.nextFinish == step.now {
		n.takeFinished()
	}
	if n.nextSubmit == step.now {
		n.takeSubmissions()
	}
	n.outages.ownNewcomers(step.submitted, arrived)
	if sharesLinks {
		n.followFlows(arrived, down)
	}
	if down {
		n.stayDown()
	} else {
		n.work(inbox)
	}
	if n.attendance != permanent {
		n.awaitJoiningOrLeaving()
	}
	n.server.endStep(c, down)
	n.power.endStep()
	n.queue.compact()
	step.end()
	if n.queue.live >= longQueue {
		n.warnOfLongQueue()
	}
	if step.visited >= longQueue && !n.warned { // A node that has warned of its reservations has said enough.
		n.visits.add(c, step.visited, &walkingQueues)
	}
}

// work is the step of a node that is up.
func (n *Node) work(inbox []clock.Event) {
	step := n.step
	switch {
	case n.outages.isDown():
		n.resume(inbox)
	case len(step.due)+len(step.submitted) > 1 && n.spec.Ties == PerEvent:
		n.actPerEvent(inbox)
	default:
		n.act(step.due, inbox, step.submitted)
	}
	if n.nextSubmit == clock.Never && len(step.submitted) > 0 {
		n.tellDrained()
	}
	if n.timer <= step.now {
		n.Schedule()
	}
	step.ctx.WakeAt(n.startReserved())
	if n.sharing.needsDealing() {
		n.dealSharedCores()
	}
	if n.nextOther <= step.now || len(step.claims) > 0 {
		n.awaitOthers()
	}
	if n.rejected != nil {
		step.ctx.WakeAt(step.now) // for the agent to hear of them
	}
	if n.timer != clock.Never {
		n.wakeForPolicy()
	}
	if n.outages != nil {
		n.wakeForOutages()
	}
	// A job that ends as it starts makes this ask for a further step at the same instant.
	step.ctx.WakeAt(min(n.nextFinish, n.nextSubmit, n.nextOther))
}

func (n *Node) drawJob() {
	n.upcoming = n.source.Next()
	n.nextSubmit = clock.Never
	if n.upcoming != nil {
		n.nextSubmit = n.upcoming.Submit
	}
}

func (n *Node) takeSubmissions() {
	step := n.step
	for n.nextSubmit == step.now {
		step.submitted = append(step.submitted, n.upcoming)
		n.drawJob()
	}
	n.submissions += int64(len(step.submitted))
	step.change.Waiting += len(step.submitted)
}

// act has the agent act. It fills in the instant where it lies, since copying one is a large part of a short step.
func (n *Node) act(due []*execution, inbox []clock.Event, submitted []*Job) {
	var instant Instant
	instant.Inbox = inbox
	instant.Submitted = submitted
	n.gather(&instant, due)
	n.agent.Act(n, instant)
}

// gather ends the jobs that are due, and adds all else that the agent is to hear of to an instant.
func (n *Node) gather(instant *Instant, due []*execution) {
	step := n.step
	step.ended = step.ended[:0]
	for _, e := range due {
		if !e.finished {
			n.finish(e)
		}
		step.ended = append(step.ended, e.job)
		step.news.Ended = append(step.news.Ended, e.job)
		step.news.Freed = true
	}
	instant.Ended = step.ended
	if n.nextOther <= step.now {
		u := n.ensureUnqueued()
		instant.Claimed, u.claimed = u.claimed, nil
	}
	if n.attendance != permanent {
		n.gatherPresence(instant)
	}
	if n.rejected != nil {
		instant.Rejected, n.rejected = n.rejected, nil
	}
	if n.outages != nil {
		instant.Undelivered = n.takeUndelivered()
		n.outages.expireLostMessages(step.now)
		instant.Reconnected = n.outages.takeReconnection(step.now)
	}
}

// awaitOthers works out when the next expected job arrives, or the agent is to hear of claims.
func (n *Node) awaitOthers() {
	step := n.step
	n.nextOther = clock.Never
	if expected := n.unqueued().expected; len(expected) > 0 {
		first := expected[0]
		n.nextOther = first.arrival
		if first.arrival <= step.now {
			clock.Failf("job %s has arrived, and the brokering scheme did not take it from Node.Arrivals",
				n.grid.JobName(first.job.Key))
		}
	}
	if len(step.claims) > 0 {
		n.ensureUnqueued().claimed, step.claims = step.claims, nil
		n.nextOther = step.now
	}
}

// actPerEvent takes any messages, then the arrivals one at a time, and then the completions. As in pyss,
// a job that used its whole estimate is gone from the outset, and one that ends early only at its turn.
func (n *Node) actPerEvent(inbox []clock.Event) {
	step := n.step
	for _, e := range step.due {
		if e.finish == e.limit {
			n.finish(e)
		}
	}
	if len(inbox) > 0 {
		n.act(nil, inbox, nil)
	}
	for i := range step.submitted {
		n.act(nil, nil, step.submitted[i:i+1])
	}
	for i := range step.due {
		n.act(step.due[i:i+1], nil, nil)
	}
}

func (n *Node) warnOfLongQueue() {
	// The entry in the middle tells, without a walk, a queue that reserves from one that does not.
	if q := &n.queue; n.warned || !q.entries[(q.head+len(q.entries))/2].reserved() {
		return
	}
	n.warned = true
	reservations := 0
	for w := range n.Queue() {
		if w.reserved() {
			reservations++
		}
	}
	n.step.ctx.Emit(LongQueue{reservations})
}

// Close implements [clock.Actor].
func (n *Node) Close(c *clock.Context, final clock.Time) {
	n.step.ctx = c
	totals := &Totals{Traffic: n.close(c), Submitted: n.submissions, Withdrawals: n.withdrawals}
	totals.Regrets = n.regrets + n.unqueued().brokenPromises
	if n.outages.isDownForGood() {
		n.abandonOwned()
	} else {
		n.abandonWaiting()
		n.abandonStranded()
	}
	totals.Energy, totals.Afterwards = n.power.close(n.grid.Began, final)
	if multiQueue, ok := n.policy.(MultiQueuePolicy); ok {
		totals.Queues = multiQueue.Queues(&n.Cluster)
	}
	n.step.change = Change{} // the timeline has ended
	c.Emit(totals)
}

// abandonWaiting accounts for the jobs that are still queued or parked when nothing is left to happen.
func (n *Node) abandonWaiting() {
	reason := "the brokering scheme queued it but never called Node.Schedule"
	if n.hadPass {
		reason = fmt.Sprintf("policy %s never started it", n.policyName.Value())
	}
	for w := range n.Queue() {
		if w.owned() {
			n.abandon(w.job, Unfinished, reason)
		}
	}
	reason = "the brokering scheme never placed it"
	if n.grid.Failures != nil {
		reason = "outage: " + reason
	}
	for _, key := range slices.SortedFunc(maps.Keys(n.unqueued().parked), Key.Compare) {
		n.abandon(n.unqueued().parked[key], Unfinished, reason)
	}
}
