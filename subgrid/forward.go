package subgrid

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// enqueueOrForward queues a job at its node, unless that node does not admit it.
func enqueueOrForward(n *nodes.Node, j *nodes.Job) {
	if n.Admits(j) {
		n.Enqueue(j)
	} else {
		forward(n, j)
	}
}

// forward sends a job that cannot run here to the nearest node that admits it, or rejects it if there is none.
// It passes over the unreached nodes, unless no other admits the job.
func forward(n *nodes.Node, j *nodes.Job) {
	to, found := nearestBeyond(n, j, n.Unreached())
	if !found {
		to, found = nearestBeyond(n, j, nil)
	}
	if found {
		n.TryMigrate(j, to, clock.Never)
	} else {
		n.RejectAsTooLarge(j)
	}
}

// nearestBeyond returns the nearest other node that admits a job, and is not among some that are passed over.
func nearestBeyond(n *nodes.Node, j *nodes.Job, passed []clock.ActorID) (clock.ActorID, bool) {
	grid := n.Grid()
	if !grid.AnyAdmits(j) {
		return 0, false // This spares a search of the whole grid.
	}
	passed = slices.Sorted(slices.Values(passed))
	suitable := func(id clock.ActorID) bool {
		_, isPassed := slices.BinarySearch(passed, id)
		return !isPassed && grid.Admits(id, j)
	}
	return grid.NearestFor(j.Key, n.ID(), suitable)
}
