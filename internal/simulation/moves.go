package simulation

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/flows"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// This file tells the grid what moves cost, and sets up the actor that shares the links.

// mostCachedDelays bounds a shard's memory for the delays of routes to about 30 MB.
const mostCachedDelays = 1 << 20

// describeMoves fills in what all shards have in common. The roster must be complete, since the network's actor follows it.
func (s *simulation) describeMoves() {
	t, m := &s.scenario.Topology, &s.scenario.Migration
	moves, leastLatency := &s.grid.Moves, t.Latency
	if t.Kind == "links" && len(t.Links) > 0 {
		leastLatency = clock.Forever
	}
	moves.LeastDelay = m.Delay
	for _, l := range t.Links {
		leastLatency = min(leastLatency, *l.Latency)
		if l.Delay != nil {
			moves.LeastDelay = min(moves.LeastDelay, *l.Delay)
		}
	}
	if m.JoulesPerByte != nil {
		moves.JoulesPerByte = *m.JoulesPerByte
	}
	if t.SharesLinks() && !s.grid.Silent && s.workloads.MovesSendData() {
		moves.Network = flows.NewAddress(s.actorCount(), leastLatency+moves.LeastDelay)
	}
}

func (s *simulation) notifyOfMoves() {
	if s.scenario.Topology.SharesLinks() && !s.workloads.MovesSendData() {
		s.notify("topology.sharing has no effect, since no job has data to send; give migration.data, or data in a workload")
	}
}

// shardMoves returns the costs of moves for one goroutine, with its own caches.
func (s *simulation) shardMoves(routes nodes.Network) nodes.Moves {
	moves := s.grid.Moves
	if s.workloads.HasData() {
		moves.Data = s.cachedData()
	}
	if slices.ContainsFunc(s.scenario.Topology.Links, func(l config.Link) bool { return l.Delay != nil }) {
		moves.Delay = s.cachedDelays(routes)
	}
	return moves
}

// cachedData remembers the last job, because a planner asks about it for one node after another.
func (s *simulation) cachedData() func(*nodes.Request) nodes.Bytes {
	last, data := nodes.Key{Submit: clock.Never}, nodes.Bytes(0)
	return func(r *nodes.Request) nodes.Bytes {
		if r.Key != last {
			last, data = r.Key, s.workloads.DataOf(r)
		}
		return data
	}
}

func (s *simulation) cachedDelays(routes nodes.Network) func(from, to clock.ActorID) clock.Duration {
	known := map[[2]clock.ActorID]clock.Duration{}
	return func(from, to clock.ActorID) clock.Duration {
		ends := [2]clock.ActorID{min(from, to), max(from, to)}
		delay, ok := known[ends]
		if !ok {
			if len(known) == mostCachedDelays {
				clear(known)
			}
			delay = topology.DelayOver(s.graph.AppendPath(nil, routes, from, to), s.scenario.Migration.Delay)
			known[ends] = delay
		}
		return delay
	}
}

func (s *simulation) buildNetwork(grid *nodes.Grid) clock.Actor {
	var path []topology.Link
	var links []flows.Link
	return flows.New(grid.Moves.Network, func(from, to clock.ActorID) []flows.Link {
		path = s.graph.AppendPath(path[:0], grid.Network, from, to)
		links = links[:0]
		for _, l := range path {
			links = append(links, flows.Link{Ends: [2]clock.ActorID{l.A, l.B}, BitsPerSecond: int64(l.Bandwidth)})
		}
		return links
	})
}
