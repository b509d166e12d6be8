package subgrid

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// follow acts on a plan in one walk, in submit order, over its moves, the centre's unplaced jobs
// and, in a full round, the node's own queue. That is the order in which the centre planned, so
// on a fresh snapshot the walk gives exactly the planned schedule.
func (a *agent) follow(n *nodes.Node, centre clock.ActorID, p *plan, unplaced []*nodes.Job) {
	w := walk{node: n, unplaced: unplaced}
	if p.Full && !n.Spec().Forecasts {
		w.own = make([]*nodes.Waiting, 0, 32) // This stays on the stack, unless the queue is long.
		for entry := range n.Queue() {
			w.own = append(w.own, entry)
		}
	}
	for i := range p.Moves {
		m := &p.Moves[i]
		w.keepUntil(m.Job.Key)
		t := ticket{Centre: centre, Source: m.From, Round: p.Round, Job: m.Job.Key}
		switch {
		case m.From == m.To:
			n.Keep(w.release(m.Job.Key), m.Arrival)
		case m.To == n.ID():
			a.holds = append(a.holds, hold{t, n.Hold(&m.Job, m.Arrival, m.Finish)})
		default:
			handOver(n, w.release(m.Job.Key), m, t)
		}
	}
	w.keepUntil(nodes.Key{Submit: clock.Never})
}

// handOver sends a job where a plan has it go. The job is nil if it can no longer leave.
func handOver(n *nodes.Node, j *nodes.Job, m *move, t ticket) {
	switch {
	case j != nil:
		message := &transfer{n.Depart(j, m.To, m.Finish), t}
		if n.Grid().Defers() {
			message.Arrival = max(message.Arrival, m.Arrival)
		}
		n.Send(m.To, message)
	case n.Grid().Specs[m.To].Forecasts:
		n.Withdraw(nil) // That node keeps no hold, so it need not be told.
	default:
		n.Send(m.To, withdraw{t})
	}
}

// A hold is a reservation for a job that a plan has promised to this node.
type hold struct {
	ticket ticket
	entry  *nodes.Waiting
}

// takeHold removes the hold with a ticket from the agent's list, and returns its entry in the queue.
// It returns nil if an outage has lost the plan, or the node has dropped the hold since its job was late.
func (a *agent) takeHold(n *nodes.Node, t ticket) (entry *nodes.Waiting) {
	a.holds = slices.DeleteFunc(a.holds, func(h hold) bool {
		if h.ticket == t && h.entry.Queued() {
			entry = h.entry
		}
		return h.ticket == t || !h.entry.Queued()
	})
	if entry == nil && !n.Grid().MayBeLate() {
		clock.Failf("job %s was handed over before its plan came", n.Grid().JobName(t.Job))
	}
	return entry
}

// redeem gives an incoming job the reservation of its hold. It reserves afresh for a job that has no
// hold, or will not come when its hold expects it. An early job thus does not wait out the plan's [pace.MessageSlack].
func (a *agent) redeem(n *nodes.Node, t *transfer) {
	if n.Spec().Forecasts {
		n.Expect(&t.Transfer)
		n.Promise(&t.Transfer)
		return
	}
	hold := a.takeHold(n, t.Ticket)
	if hold != nil && hold.Booking().Ready == t.Arrival {
		n.Redeem(hold, t.Job)
		return
	}
	if hold != nil {
		n.Release(hold)
	}
	n.Place(t.Job, t.Arrival)
}

// A walk goes through a node's jobs in submit order. It holds those that it has not yet reached.
type walk struct {
	node     *nodes.Node
	own      []*nodes.Waiting // the node's queue, only in a full round on a node that reserves
	unplaced []*nodes.Job     // the new jobs, at the centre only
}

// keepUntil gives each job that was submitted before the given one the earliest hole here.
func (w *walk) keepUntil(key nodes.Key) {
	for len(w.unplaced) > 0 && w.unplaced[0].Compare(key) < 0 {
		w.compressUntil(w.unplaced[0].Key)
		w.node.Keep(w.unplaced[0], w.node.Now())
		w.unplaced = w.unplaced[1:]
	}
	w.compressUntil(key)
}

// compressUntil moves each queued job that was submitted before the given one to its earliest hole.
func (w *walk) compressUntil(key nodes.Key) {
	for ; len(w.own) > 0 && w.own[0].Booking().Compare(key) < 0; w.own = w.own[1:] {
		if w.own[0].Queued() {
			w.node.Reserve(w.own[0])
		}
	}
}

// release gives up an outgoing job. It returns nil if the job has meanwhile started or left, or is
// in transit again.
func (w *walk) release(key nodes.Key) (j *nodes.Job) {
	if len(w.unplaced) > 0 && w.unplaced[0].Key == key {
		j = w.unplaced[0]
		w.unplaced = w.unplaced[1:]
	} else if entry := w.node.Find(key); entry != nil && entry.Booking().Ready <= w.node.Now() {
		j = w.node.Release(entry)
	}
	return j
}
