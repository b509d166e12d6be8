package subgrid

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// enqueueOrForward queues a job at its node, unless it is too large for that node.
func enqueueOrForward(n *nodes.Node, j *nodes.Job) {
	if n.Spec().CanHold(&j.Request) {
		n.Enqueue(j)
	} else {
		forwardOversized(n, j)
	}
}

// forwardOversized sends a job that cannot run here to the nearest node that can hold it, or rejects it.
func forwardOversized(n *nodes.Node, j *nodes.Job) {
	if to, ok := n.Grid().NearestHolder(n.ID(), &j.Request); ok {
		n.Migrate(j, to, clock.Never)
	} else {
		n.RejectAsTooLarge(j)
	}
}
