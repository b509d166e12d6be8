package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

// This file is how [Capacity] counts a node's pools: its named resources and its guests' share. They decide whether a job
// fits a node, and the size alone decides which node fits best.

// A pooledRequest is the work request or the capacity update of a node that has pools.
type pooledRequest struct {
	Request  workRequest
	IsUpdate bool
	Pools    poolOffer
}

// A poolOffer has for each pool what a work request has for the size.
type poolOffer struct {
	Free, Taken profile.Counts
}

func (r *pooledRequest) Kind() *clock.Kind { return r.plain().Kind() }

func (r *pooledRequest) plain() clock.Message {
	if r.IsUpdate {
		return (*capacityUpdate)(&r.Request)
	}
	return &r.Request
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

// A poolAccount is the broker's knowledge of one node's pools. It is nil for a node that has none.
type poolAccount struct {
	offer poolOffer      // the node's latest
	sent  profile.Counts // what all the jobs need that were ever assigned to it
	left  profile.Counts // what the decision that is under way may still assign
}

type poolAccounts map[clock.ActorID]*poolAccount

// note keeps the pools of a request, and returns the rest of it.
func (accounts poolAccounts) note(r *pooledRequest) clock.Message {
	if accounts[r.Request.Node] == nil {
		accounts[r.Request.Node] = new(poolAccount)
	}
	accounts[r.Request.Node].offer = r.Pools
	return r.plain()
}

// countPoolsLeft takes from each offer what the jobs need of which its node had not heard.
func (c *capacity) countPoolsLeft(requests []*workRequest) {
	if len(c.pools) == 0 {
		return
	}
	for _, r := range requests {
		node, a := r.Node, c.pools[r.Node]
		if a == nil {
			continue
		}
		a.left = a.offer.Free
		if c.tracker == nil {
			a.left.Add(&a.offer.Taken, +1)
			a.left.Add(&a.sent, -1)
			continue
		}
		room := newPoolOffer(c.grid, node).Free
		for _, j := range c.tracker.assigned[node] {
			room.Add(poolNeeds(c.grid, node, &j.Job.Request), -1)
		}
		for pool := range room {
			a.left[pool] = min(a.left[pool], room[pool])
		}
	}
}

// holds reports whether there is room in every pool that a job needs. The node's own jobs may have overdrawn others.
func (a *poolAccount) holds(grid *nodes.Grid, node clock.ActorID, r *nodes.Request) bool {
	if a == nil {
		return true
	}
	for pool, need := range poolNeeds(grid, node, r) {
		if need > max(a.left[pool], 0) {
			return false
		}
	}
	return true
}

func (a *poolAccount) assign(grid *nodes.Grid, node clock.ActorID, r *nodes.Request) {
	if a != nil {
		needs := poolNeeds(grid, node, r)
		a.left.Add(needs, -1)
		a.sent.Add(needs, +1)
	}
}
