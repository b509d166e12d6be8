package topology

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// AppendPath appends the links of the route from one node to another, each from A to B in the direction of travel.
//
// Both directions take the same links. Of paths that are as fast and as wide, it takes a direct link, and else at each
// step from the lower-numbered end the lowest-numbered neighbour.
func (g *Graph) AppendPath(path []Link, routes nodes.Network, from, to clock.ActorID) []Link {
	if from == to {
		return path
	}
	first, at, end := len(path), min(from, to), max(from, to)
	for left := routes.Route(end, at); at != end; {
		link := g.nextLink(routes, at, end, left)
		path = append(path, link)
		left.Latency -= link.Latency
		at = link.B
	}
	if from > to {
		turnRound(path[first:])
	}
	return path
}

// nextLink returns the first link of a path that has the given latency, and at least the given bandwidth.
func (g *Graph) nextLink(routes nodes.Network, from, to clock.ActorID, left nodes.Route) Link {
	// Asking for the direct link first spares a look at every link of a hub, or of a node of a full graph.
	if link, ok := g.link(from, to); ok && link.Latency == left.Latency && link.Bandwidth >= left.Bandwidth {
		return link
	}
	next := clock.ActorID(-1)
	for id, link := range g.Links(from) {
		if id != to && link.Bandwidth >= left.Bandwidth && link.Latency < left.Latency && (next < 0 || id < next) {
			if rest := routes.Route(to, id); link.Latency+rest.Latency == left.Latency && rest.Bandwidth >= left.Bandwidth {
				next = id
			}
		}
	}
	link, _ := g.link(from, next)
	return link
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
