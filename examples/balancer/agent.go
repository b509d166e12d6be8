package main

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

type agent struct{}

func (agent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		if n.Admits(j) {
			n.Enqueue(j)
		} else {
			n.RejectAsTooLarge(j)
		}
	}
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case poll:
			n.SendInBackground(e.From, report{Load: n.Spec().Load(n.Demand())})
		case order:
			sendOldest(n, m.To)
		case *nodes.Transfer:
			n.Expect(m)
		}
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	n.Schedule()
}

func sendOldest(n *nodes.Node, to clock.ActorID) {
	for entry := range n.Queue() {
		if n.Grid().Admits(to, entry.Job()) {
			n.Migrate(n.Release(entry), to, clock.Never)
			return
		}
	}
}
