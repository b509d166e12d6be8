package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

// This file is how [Capacity] counts a node's pools: its named resources and its guests' share. They decide whether a job
// fits a node, and the size alone decides which node fits best.

// poolOffer is the part of a work request for a node that has pools. Its fields are like those of the request.
type poolOffer struct {
	Free, Taken profile.Counts
}

// newPoolOffer returns that of an empty node, or nil if it has no pools.
func newPoolOffer(grid *nodes.Grid, node clock.ActorID) *poolOffer {
	pools := grid.EmptyForecast(node).Pools
	if pools == nil {
		return nil
	}
	return &poolOffer{Free: pools.FreeAt(0)}
}

func poolNeeds(grid *nodes.Grid, node clock.ActorID, r *nodes.Request) *profile.Counts {
	return new(grid.PoolNeeds(node, r.Key, grid.Specs[node].Held(r)))
}

// poolsLeft is what each node that has pools, and has asked for work, has left of them.
type poolsLeft map[clock.ActorID]*profile.Counts

func (c *capacity) poolsLeft(requests []*workRequest) poolsLeft {
	var left poolsLeft
	for _, r := range requests {
		if r.Pools == nil {
			continue
		}
		if left == nil {
			left = poolsLeft{}
		}
		left[r.Node] = c.unassignedPools(r)
	}
	return left
}

// unassignedPools takes from a request what the jobs need of which its node had not heard.
func (c *capacity) unassignedPools(r *workRequest) *profile.Counts {
	free := r.Pools.Free
	if c.tracker == nil {
		sent := c.sentPools[r.Node]
		free.Add(&r.Pools.Taken, +1)
		free.Add(&sent, -1)
		return &free
	}
	room := newPoolOffer(c.grid, r.Node).Free
	for _, j := range c.tracker.assigned[r.Node] {
		room.Add(poolNeeds(c.grid, r.Node, &j.Job.Request), -1)
	}
	for i := range free {
		free[i] = min(free[i], room[i])
	}
	return &free
}

// hold reports whether a node has room in every pool that a job needs. A node's own jobs may have overdrawn others.
func (left poolsLeft) hold(grid *nodes.Grid, node clock.ActorID, r *nodes.Request) bool {
	if len(left) == 0 || left[node] == nil {
		return true
	}
	for i, need := range poolNeeds(grid, node, r) {
		if need > max(left[node][i], 0) {
			return false
		}
	}
	return true
}

// notePoolsSent counts a job that has been assigned to a node.
func (c *capacity) notePoolsSent(left poolsLeft, node clock.ActorID, r *nodes.Request) {
	if left[node] == nil {
		return
	}
	needs, sent := poolNeeds(c.grid, node, r), c.sentPools[node]
	left[node].Add(needs, -1)
	sent.Add(needs, +1)
	c.sentPools[node] = sent
}
