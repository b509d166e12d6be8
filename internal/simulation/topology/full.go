package topology

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// standIns is how many ordinary nodes a route can need: its two ends and one between them.
const standIns = 3

// fullRouter serves a full graph with a few links of its own. Searching it whole would cost the
// square of its size for every source. But the nodes that those links do not touch are all alike,
// so a small graph with a few stand-ins for them has the same routes.
type fullRouter struct {
	*router
	touched []clock.ActorID // the vertices with links of their own, ascending; they follow the stand-ins in the small graph
	small   nodes.Network
}

func newFullRouter(whole *router) *fullRouter {
	g := whole.graph
	r := &fullRouter{router: whole, touched: slices.Sorted(maps.Keys(g.extra))}
	var links []Link
	for _, a := range r.touched {
		for _, l := range g.extra[a] {
			if a < l.B {
				links = append(links, Link{A: r.inSmall(a, 0), B: r.inSmall(l.B, 0), Route: l.Route})
			}
		}
	}
	touchedNodes, _ := slices.BinarySearch(r.touched, clock.ActorID(g.shape.size)) // The relays follow them.
	r.small = New(Full(standIns+touchedNodes), g.regular, links).Router()
	return r
}

// inSmall returns a vertex's number in the small graph, which is the given stand-in's for an ordinary node.
func (r *fullRouter) inSmall(node, standIn clock.ActorID) clock.ActorID {
	if i, ok := slices.BinarySearch(r.touched, node); ok {
		return clock.ActorID(standIns + i)
	}
	return standIn
}

func (r *fullRouter) Route(a, b clock.ActorID) nodes.Route {
	return r.small.Route(r.inSmall(a, 0), r.inSmall(b, 1))
}

// Nearest visits the ordinary nodes, which are all equally far, between the touched nodes that are nearer and farther.
func (r *fullRouter) Nearest(from clock.ActorID, suitable func(clock.ActorID) bool) (clock.ActorID, bool) {
	source := r.inSmall(from, 0)
	ordinary := r.small.Route(source, 1).Latency
	among := func(side int) (clock.ActorID, bool) {
		i, found := r.small.Nearest(source, func(i clock.ActorID) bool {
			return i >= standIns && cmp.Compare(r.small.Route(source, i).Latency, ordinary) == side && suitable(r.touched[i-standIns])
		})
		if !found {
			return 0, false
		}
		return r.touched[i-standIns], true
	}
	if node, found := among(-1); found {
		return node, true
	}
	equallyFar := func(node clock.ActorID) bool { return r.Route(from, node).Latency == ordinary && suitable(node) }
	if node, found := r.graph.shape.walk(int(from), equallyFar); found {
		return node, true
	}
	return among(+1)
}
