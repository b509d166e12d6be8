package nodes

import (
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// This file is for the schemes in which a node may schedule a job without its broker.

// CanStartNow reports whether this node admits a job, and could start it at once without delaying any job that is
// queued here or on its way. Under a policy that is no [Predictor], there must be cores for all of those besides.
func (n *Node) CanStartNow(j *Job) bool {
	held := n.spec.Held(&j.Request)
	if !n.Admits(j) || held > n.hosts.free || n.attendance.isAbsent() {
		return false
	}
	// Demands that add up to no more than the cores also fit in every named resource.
	countsAgainstShare := j.Origin != n.id && n.spec.guestShare() != nil
	if n.demand+n.spec.demand(j.Key, held) <= n.spec.Capacity() && !countsAgainstShare {
		return true
	}
	if _, predicts := n.policy.(Predictor); !predicts {
		return false
	}
	return n.grid.View(n.id, new(n.Forecast())).Fits(&j.Request, n.step.now)
}

// A brokerWatch is a node's knowledge of whether its broker acknowledges its messages.
type brokerWatch struct {
	broker    clock.ActorID
	silences  silences
	nextProbe clock.Time // when the last message to the broker has had its time to be acknowledged
}

// BrokerIsSilent reports whether the acknowledgement of a message to this node's broker is overdue.
//
// Once an agent has asked, it acts whenever the answer changes. The node then also probes the broker while cores
// are free for a parked job, since it might otherwise have nothing to send, and never notice.
func (n *Node) BrokerIsSilent() bool {
	o := n.outages
	if o == nil {
		return false
	}
	if o.watch == nil {
		o.watch = &brokerWatch{broker: n.grid.BrokerOf(n.id)}
	}
	o.watch.silences.update(n.step.now)
	return o.watch.silences.silent[o.watch.broker]
}

// Recall unparks the jobs that this node admits, in submit order, so that it can run them without its broker. It
// leaves those of which it has made copies. Orders for the jobs may still come, and must then be passed over.
func (n *Node) Recall() (recalled []*Job) {
	for _, key := range slices.SortedFunc(maps.Keys(n.unqueued().parked), Key.Compare) {
		if j := n.unqueued().parked[key]; n.mayRecall(j) {
			j.Recalls++
			recalled = append(recalled, n.Unpark(key))
		}
	}
	return recalled
}

func (n *Node) mayRecall(j *Job) bool { return n.Admits(j) && !n.unqueued().duplicated[j.Key] }

// noteAcknowledgement tells the watch when a message that is sent to the broker now will be acknowledged.
func (n *Node) noteAcknowledgement(w *brokerWatch, acknowledged clock.Time) {
	w.nextProbe = n.step.now.Add(n.grid.ReplyTimeout(n.id, w.broker))
	if acknowledged > w.nextProbe {
		w.silences.add(silence{w.broker, w.nextProbe, acknowledged})
	}
}

// watchBroker probes the broker if that is due, and asks for the watch's next step.
func (n *Node) watchBroker(w *brokerWatch) {
	c, now := n.step.ctx, n.step.now
	w.silences.update(now)
	if !w.silences.covers(w.broker) && n.hasCoresForParked() {
		if w.nextProbe <= now {
			n.noteAcknowledgement(w, n.delivery.probe(c, w.broker, now))
		}
		// A broker that will be back keeps the run alive by itself.
		if n.grid.Severed(n.id, w.broker) == clock.Never {
			c.WakeInBackground(w.nextProbe)
		} else {
			c.WakeAt(w.nextProbe)
		}
	}
	if len(n.unqueued().parked) > 0 {
		c.WakeAt(w.silences.nextChange())
	} else {
		c.WakeInBackground(w.silences.nextChange())
	}
}

func (n *Node) hasCoresForParked() bool {
	for _, j := range n.unqueued().parked { // The order cannot change the answer.
		if n.spec.Held(&j.Request) <= n.hosts.free && n.mayRecall(j) {
			return true
		}
	}
	return false
}
