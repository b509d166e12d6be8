package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// An Undelivered job is one whose transfer was lost.
type Undelivered struct {
	Job *Job
	To  clock.ActorID // where it was to go

	expires clock.Time // when its sender gives up waiting for an acknowledgement
}

// TryMigrate is [Node.Migrate] for a node that has not just been heard from. If an outage keeps the transfer
// from it, the job stays here, and the other node is probed until it answers.
//
// The agent gets the job back in [Instant.Undelivered] after the reply timeout. If every node that admits the job
// is [Node.Unreached] by then, that happens only when one of them answers. A scheme therefore comes to an end even
// if they are all down for good. If no other node admits the job, it is given for good, as by Migrate.
func (n *Node) TryMigrate(j *Job, to clock.ActorID, promised clock.Time) {
	n.TryDefer(j, to, promised, 0)
}

// TryDefer is [Node.TryMigrate] for a job that must not start before some time. The transfer's Arrival is no earlier.
func (n *Node) TryDefer(j *Job, to clock.ActorID, promised, notBefore clock.Time) {
	n.checkSend(to, &transferKind)
	now := n.step.now
	if n.departure(to) == now || !n.admittedBeyond(j, []clock.ActorID{to}) {
		t := n.Depart(j, to, promised)
		t.Arrival = max(t.Arrival, notBefore)
		n.Send(to, &t)
		return
	}
	n.delivery.lose(n.context, to, new(newTransfer(j, now.Add(n.grid.TransitOf(&j.Request, n.id, to)), promised)))
	j.Recalls++
	n.outages.unanswered = append(n.outages.unanswered, Undelivered{j, to, n.missAcknowledgement(to)})
}

// missAcknowledgement returns when a message that is lost now times out. Its receiver is unreached from then on, and is
// probed until it answers.
func (n *Node) missAcknowledgement(to clock.ActorID) (expires clock.Time) {
	expires = n.step.now.Add(n.grid.ReplyTimeout(n.id, to))
	if o := n.outages; !o.silences.covers(to) {
		o.silences.add(silence{to, expires, n.delivery.probe(n.context, to, expires)})
	}
	return expires
}

// A LostMessage is one that [Node.TrySend] could not get through.
type LostMessage struct {
	Message clock.Message
	To      clock.ActorID

	expires clock.Time // when its sender gives up waiting for an acknowledgement
}

// TrySend is to [Node.Send] what [Node.TryMigrate] is to Migrate, for a message that carries no job and could as well go
// to another node. If an outage keeps it from this one, it is not repeated. The agent gets it back from
// [Node.LostMessages] after the reply timeout.
func (n *Node) TrySend(to clock.ActorID, m clock.Message) {
	if n.outages == nil || n.departure(to) == n.step.now {
		n.Send(to, m)
		return
	}
	n.checkSend(to, m.Kind())
	n.delivery.lose(n.context, to, m)
	n.outages.lost = append(n.outages.lost, LostMessage{m, to, n.missAcknowledgement(to)})
}

// LostMessages returns those that come back to the agent in this call of Act, in the order in which they were sent.
func (n *Node) LostMessages() []LostMessage {
	if n.outages == nil {
		return nil
	}
	return n.outages.timedOut
}

// expireLostMessages moves the messages whose time is up to those that the agent is to hear of.
func (o *outageState) expireLostMessages(now clock.Time) {
	o.timedOut = nil
	o.lost = slices.DeleteFunc(o.lost, func(m LostMessage) bool {
		if m.expires <= now {
			o.timedOut = append(o.timedOut, m)
		}
		return m.expires <= now
	})
}

// Unreached lists the nodes to which a transfer or a tried message was lost, and that have not answered since. The
// agent acts whenever the list changes.
func (n *Node) Unreached() []clock.ActorID {
	if n.outages == nil {
		return nil
	}
	return n.outages.silences.list()
}

// admittedBeyond reports whether a node that is not in a list admits a job, be it this node itself.
func (n *Node) admittedBeyond(j *Job, passed []clock.ActorID) bool {
	if n.Admits(j) {
		return true
	}
	_, found := n.grid.Nearest(n.id, func(id clock.ActorID) bool { return n.grid.Admits(id, j) && !slices.Contains(passed, id) })
	return found
}

// takeUndelivered returns the jobs that the agent is to get back now, in submit order.
func (n *Node) takeUndelivered() (back []Undelivered) {
	o, now := n.outages, n.step.now
	o.silences.update(now)
	if len(o.silences.changed) > 0 {
		o.unanswered = append(o.unanswered, o.stranded...)
		o.stranded = nil
	}
	if len(o.unanswered) == 0 {
		return nil
	}
	var pending []Undelivered
	unreached := n.Unreached()
	for _, u := range o.unanswered {
		switch {
		case u.expires > now:
			pending = append(pending, u)
		case n.admittedBeyond(u.Job, unreached):
			back = append(back, u)
		default:
			o.stranded = append(o.stranded, u)
		}
	}
	o.unanswered = pending
	slices.SortFunc(back, func(a, b Undelivered) int { return a.Job.Compare(b.Job.Key) })
	return back
}

// abandonStranded accounts for the jobs that no node has answered for by the end of the run.
func (n *Node) abandonStranded() {
	if n.outages == nil {
		return
	}
	for _, u := range n.outages.stranded {
		n.abandon(u.Job, Unfinished, "outage: no node that admits it could be reached again")
	}
}
