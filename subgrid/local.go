// Package subgrid holds the brokering schemes that need no broker.
//
// A node's subgrid is itself, the centre, and the nodes within some hops. Subgrids overlap, so a
// waiting job can cross the grid in steps. There are no locks: a centre plans on copies that may be
// stale, and the node that holds a job alone decides whether it leaves.
//
// Subgrids, the trigger and the submit order of distributed backfilling are those of Wang, Gui,
// Zheng and Xie, "De-centralized Job Scheduling on Computational Grids Using Distributed
// Backfilling" (GCC 2004), as its abstract gives them. The protocol is our own.
package subgrid

import "github.com/gridweave/gridweave/nodes"

// Local returns the agent that keeps every job where it was submitted, and sends nothing.
func Local() nodes.Agent { return local{} }

type local struct{}

func (local) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range n.Evicted() {
		n.RejectAsTooLarge(j)
	}
	for _, j := range due.Submitted {
		if n.Spec().CanHold(&j.Request) {
			n.Enqueue(j)
		} else {
			n.RejectAsTooLarge(j)
		}
	}
	n.Schedule()
}
