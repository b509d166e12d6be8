package topology

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Path returns the nodes along the route between two, both included. Of paths that are as fast and as wide, it
// takes a direct link, and else at each step the lowest-numbered neighbour.
func (g *Graph) Path(routes nodes.Network, from, to clock.ActorID) []clock.ActorID {
	path := []clock.ActorID{from}
	if from == to {
		return path
	}
	left := routes.Route(to, from)
	for {
		// Asking for the direct link first spares a look at every link of a hub, or of a node of a full graph.
		if link, ok := g.link(from, to); ok && link.Latency == left.Latency && link.Bandwidth >= left.Bandwidth {
			return append(path, to)
		}
		next, step := clock.ActorID(-1), clock.Duration(0)
		for id, link := range g.Links(from) {
			if id != to && link.Bandwidth >= left.Bandwidth && link.Latency < left.Latency && (next < 0 || id < next) {
				if rest := routes.Route(to, id); link.Latency+rest.Latency == left.Latency && rest.Bandwidth >= left.Bandwidth {
					next, step = id, link.Latency
				}
			}
		}
		from = next
		left.Latency -= step
		path = append(path, from)
	}
}
