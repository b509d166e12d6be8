// Package broker holds the brokering schemes that have a central broker.
//
// A broker pays what the nodes pay. It learns of jobs and loads only by messages over the grid's
// links, and a job migrates from the node that holds it, at the usual cost, once an order has got there.
package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// noNode stands where a node's number could be, and there is none.
const noNode = -1

// submission tells the broker of a job that is parked at a node. That is its origin, unless an outage or
// an eviction makes the node submit it again.
type submission struct {
	Job    nodes.Job // a stand-in
	Origin clock.ActorID
	LostTo *clock.ActorID // where the job was to go, if it is submitted again since its transfer was lost
}

// order tells the node that holds a job where it is to go, which may be that node itself.
type order struct {
	Job      nodes.Key
	To       clock.ActorID
	Promised clock.Time // the estimated finish there, or Never
	Attempt  int32      // under [Central], how many of the job's recalls the broker knows of
}

// deferral is an order for a job that is not to start before some time.
type deferral struct {
	Order order
	Until clock.Time
}

// declined tells a broker that its order found no job, since that had been placed without it.
type declined struct {
	Job nodes.Key
	To  clock.ActorID // as in the order
}

// An order is a reply, so it comes after a transfer of the same instant that brings its job.
var (
	submissionKind = clock.Kind{Name: "submission", Phase: clock.Query}
	declinedKind   = clock.Kind{Name: "declined", Phase: clock.Query}
	orderKind      = clock.Kind{Name: "order", Phase: clock.Reply}
)

func (*submission) Kind() *clock.Kind { return &submissionKind }
func (*declined) Kind() *clock.Kind   { return &declinedKind }
func (*deferral) Kind() *clock.Kind   { return &orderKind }
func (*order) Kind() *clock.Kind      { return &orderKind }

// sendOrder gives an order to the node that holds its job. If the job is to move, a probe will show whether its
// destination is down.
func sendOrder(ctx *nodes.BrokerContext, holder clock.ActorID, o *order) {
	sendAndProbe(ctx, holder, o.To, o)
}

// sendAndProbe is sendOrder for any kind of order.
func sendAndProbe(ctx *nodes.BrokerContext, holder, destination clock.ActorID, m clock.Message) {
	ctx.Send(holder, m)
	if destination != holder {
		ctx.Probe(destination)
	}
}

// submit parks a job and tells the broker, unless no node admits it.
func submit(n *nodes.Node, j *nodes.Job) {
	if !n.Grid().AnyAdmits(j) {
		n.RejectAsTooLarge(j)
		return
	}
	n.Park(j)
	n.Send(n.Grid().BrokerOf(n.ID()), &submission{Job: j.StandIn(), Origin: n.ID()})
}

// submitEvicted gives the broker the waiting jobs of a node that has left the grid.
func submitEvicted(n *nodes.Node) {
	for _, j := range n.Evicted() {
		submit(n, j)
	}
}

// resubmitUndelivered parks the jobs whose transfers were lost, and tells the broker.
func resubmitUndelivered(n *nodes.Node, undelivered []nodes.Undelivered) {
	for _, u := range undelivered {
		n.Park(u.Job)
		n.Send(n.Grid().BrokerOf(n.ID()), &submission{u.Job.StandIn(), n.ID(), new(u.To)})
	}
}

// decline answers an order for a job that is no longer parked here, and reports whether it has. Only an outage leads
// to such an order.
func decline(n *nodes.Node, broker clock.ActorID, o *order) bool {
	if n.Grid().Failures == nil || n.Parked(o.Job) {
		return false
	}
	n.Send(broker, &declined{o.Job, o.To})
	return true
}

// takeAssigned is a node's part in the schemes that assign a job once and leave the rest to the
// local policy. It calls assigned for each job that the node now knows to be its own.
func takeAssigned(n *nodes.Node, inbox []clock.Event, assigned func(*nodes.Job)) {
	for _, e := range inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			assigned(m.Job)
			n.Expect(m)
		case *order:
			if decline(n, e.From, m) {
				continue
			}
			if j := n.Unpark(m.Job); m.To == n.ID() {
				assigned(j)
				n.Enqueue(j)
			} else {
				n.TryMigrate(j, m.To, m.Promised)
			}
		}
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	n.Schedule()
}

// notePromises has it count as a regret if a job that was sent here on a forecast does worse than that.
func notePromises(n *nodes.Node, inbox []clock.Event) {
	for _, e := range inbox {
		if t, ok := e.Message.(*nodes.Transfer); ok {
			n.Promise(t)
		}
	}
}
