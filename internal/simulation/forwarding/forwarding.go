// Package forwarding finds a node for a job that may not stay where it is. No scheme pays a decision for that.
package forwarding

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// MayStay reports whether a node admits a job, and will not evict it.
func MayStay(n *nodes.Node, j *nodes.Job) bool { return n.Admits(j) && !n.Grid().HasLeft(n.ID()) }

// EnqueueOrForward queues a job at its node, unless it may not stay there.
func EnqueueOrForward(n *nodes.Node, j *nodes.Job) {
	if MayStay(n, j) {
		n.Enqueue(j)
	} else {
		Forward(n, j)
	}
}

// Forward sends a job that cannot run here to the nearest node that admits it, or rejects it if there is none.
// It passes over the unreached nodes, unless no other admits the job.
func Forward(n *nodes.Node, j *nodes.Job) {
	if n.Grid().Churns && MayStay(n, j) { // The node has joined meanwhile, or the job must wait for it to.
		n.Enqueue(j)
		n.Schedule()
		return
	}
	to, found := NearestBeyond(n, j, n.Unreached())
	if !found {
		to, found = NearestBeyond(n, j, nil)
	}
	if found {
		n.TryMigrate(j, to, clock.Never)
	} else {
		n.RejectAsTooLarge(j)
	}
}

// NearestBeyond returns the nearest other node that admits a job, and is not among some that are passed over.
func NearestBeyond(n *nodes.Node, j *nodes.Job, passed []clock.ActorID) (clock.ActorID, bool) {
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
