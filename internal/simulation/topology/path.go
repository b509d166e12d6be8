package topology

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// SpreadPaths has each pair of nodes draw its own among equally good paths, as routers do by a hash of the two addresses.
// Otherwise they all pass the lowest-numbered vertices, which on a torus gives one row many times its share of the data.
func (g *Graph) SpreadPaths(seed uint64) { g.spread = clock.NewStream(seed, "topology", "paths") }

// AppendPath appends the links of the route from one node to another, each from A to B in the direction of travel.
//
// Both directions take the same links. Of paths that are as fast and as wide, it takes a direct link. Failing that it goes
// from the lower-numbered end, at each step to the lowest-numbered neighbour or, after [Graph.SpreadPaths], to a random one.
func (g *Graph) AppendPath(path []Link, routes nodes.Network, from, to clock.ActorID) []Link {
	if from == to {
		return path
	}
	first, at, end := len(path), min(from, to), max(from, to)
	var draws clock.Stream
	if g.spread != nil {
		draws = g.spread.Branch(uint64(at)<<32 | uint64(end))
	}
	for left := routes.Route(end, at); at != end; {
		// Asking for the direct link first spares a look at every link of a hub, or of a node of a full graph.
		link, linked := g.link(at, end)
		if !linked || link.Latency != left.Latency || link.Bandwidth < left.Bandwidth {
			var room [4]clock.ActorID
			choices := g.appendNextHops(room[:0], routes, at, end, left)
			next := slices.Min(choices)
			if g.spread != nil {
				next = choices[draws.IntN(len(choices))]
			}
			link, _ = g.link(at, next)
		}
		path = append(path, link)
		left.Latency -= link.Latency
		at = link.B
	}
	if from > to {
		turnRound(path[first:])
	}
	return path
}

// appendNextHops appends the neighbours of a vertex through which a path has the given latency, and at least the given
// bandwidth.
func (g *Graph) appendNextHops(
	hops []clock.ActorID, routes nodes.Network, from, to clock.ActorID, left nodes.Route,
) []clock.ActorID {
	if hopsBetween := g.shape.hops; hopsBetween != nil && len(g.extra) == 0 { // The formula is several times as fast.
		rest := int(left.Latency/g.regular.Latency) - 1
		for _, n := range g.shape.neighbours(int(from)) {
			if hopsBetween(n, int(to)) == rest {
				hops = append(hops, clock.ActorID(n))
			}
		}
		return hops
	}
	for id, link := range g.Links(from) {
		if id != to && link.Bandwidth >= left.Bandwidth && link.Latency < left.Latency {
			if rest := routes.Route(to, id); link.Latency+rest.Latency == left.Latency && rest.Bandwidth >= left.Bandwidth {
				hops = append(hops, id)
			}
		}
	}
	return hops
}

func turnRound(path []Link) {
	slices.Reverse(path)
	for i := range path {
		path[i].A, path[i].B = path[i].B, path[i].A
	}
}

// DelayOver returns what a move over a path pays: the largest delay of its links. One that has none of its own has the
// usual delay.
func DelayOver(path []Link, usual clock.Duration) (delay clock.Duration) {
	for _, l := range path {
		if l.Delay == nil {
			delay = max(delay, usual)
		} else {
			delay = max(delay, *l.Delay)
		}
	}
	return delay
}
