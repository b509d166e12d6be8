// Package tasks holds the schemes for bags of short tasks: Sparrow, Hawk, Eagle, Pigeon and a central queue.
//
// Their rules are those of their authors' simulators. A task takes one core, which the papers call a slot. A node plays
// two parts: it is the scheduler of the bags that are submitted there, and a worker for all bags. A job that is in no bag
// counts as a bag of one.
package tasks

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/prefetch"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// A protocol is what one scheme does at a node.
type protocol interface {
	// work returns what it costs the node to place one of its own bags, and place then places it.
	work(n *nodes.Node, b *bag) nodes.Decision
	place(n *nodes.Node, b *bag)

	receive(n *nodes.Node, from clock.ActorID, m clock.Message)
	// ended says that a task has given its core back for good.
	ended(n *nodes.Node, j *nodes.Job)
	// meetOutages deals with what outages have kept from other nodes. It is called only in a grid that has any.
	meetOutages(n *nodes.Node, undelivered []nodes.Undelivered)
	// proceed does what follows from all the news of an instant, and sets the timers.
	proceed(n *nodes.Node)
}

// An agent tells a protocol what happens at its node, and queues the tasks that are sent there. Each protocol begins with
// its agent, so that both come into the processor's cache together.
type agent struct {
	protocol  protocol
	decisions *pace.Queue[*nodes.Node, *bag] // nil unless some bag awaits one
	own       []clock.Message                // those that the node has sent to itself
}

// serving returns the agent, set to serve the protocol that it is part of.
func (a *agent) serving(p protocol) nodes.Agent {
	a.protocol = p
	return a
}

// Prefetch asks for the agent and the first of its protocol to be brought into the cache: see [clock.StagedPrefetcher].
func (a *agent) Prefetch() int {
	prefetch.Head(a, 3*prefetch.Line)
	return 0
}

// StartsJobsAtOnce has a small node prefetch all that a start needs before each message.
func (*agent) StartsJobsAtOnce() {}

func (a *agent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Ended {
		a.protocol.ended(n, j)
	}
	for _, i := range due.Interrupted {
		if i.Failed {
			a.protocol.ended(n, i.Job)
		}
	}
	for i := range due.Inbox {
		a.protocol.receive(n, due.Inbox[i].From, due.Inbox[i].Message)
	}
	if n.Grid().Failures != nil {
		a.protocol.meetOutages(n, due.Undelivered)
	}
	if len(due.Submitted) > 0 || a.decisions != nil {
		a.placeBags(n, due.Submitted)
	}
	a.protocol.proceed(n)
	for len(a.own) > 0 {
		for len(a.own) > 0 {
			a.protocol.receive(n, n.ID(), takeFirst(&a.own))
		}
		a.protocol.proceed(n)
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	n.Schedule()
}

// placeBags puts the new bags in line for a decision, and places those whose decision is paid for.
func (a *agent) placeBags(n *nodes.Node, submitted []*nodes.Job) {
	if a.decisions == nil {
		a.decisions = new(pace.OneByOne(func(n *nodes.Node, bags []*bag) nodes.Decision { return a.protocol.work(n, bags[0]) }))
	}
	for _, b := range bagsOf(submitted) {
		park(n, b.tasks...)
		a.decisions.Add(b)
	}
	for _, b := range a.decisions.Decided(n) {
		unpark(n, b.tasks...)
		a.protocol.place(n, b)
	}
	next := a.decisions.Next(n)
	n.SetTimer(next)
	if next == clock.Never {
		a.decisions = nil
	}
}

// send is [nodes.Node.Send] for any node. One may draw itself as a worker, and what it then tells itself takes no time.
func (a *agent) send(n *nodes.Node, to clock.ActorID, m clock.Message) {
	if to == n.ID() {
		a.own = append(a.own, m)
	} else {
		n.Send(to, m)
	}
}

// trySend is send for a message that could as well go to another node: see [nodes.Node.TrySend].
func (a *agent) trySend(n *nodes.Node, to clock.ActorID, m clock.Message) {
	if to == n.ID() {
		a.own = append(a.own, m)
	} else {
		n.TrySend(to, m)
	}
}

// assign has a task wait on a worker, which may be this node.
func assign(n *nodes.Node, j *nodes.Job, worker clock.ActorID) {
	if worker == n.ID() {
		n.Enqueue(j)
	} else {
		n.TryMigrate(j, worker, clock.Never)
	}
}

// accept takes in a task that another node has sent.
func accept(n *nodes.Node, t *nodes.Transfer) {
	if t.Arrival <= n.Now() {
		n.Enqueue(t.Job)
	} else {
		n.Expect(t)
	}
}

// freeCores returns the node's cores less the tasks that are running, queued or in transit there. It may be negative.
func freeCores(n *nodes.Node) int { return n.Spec().Capacity() - n.Demand() }
