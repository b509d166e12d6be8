package topology

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/minheap"
	"github.com/gridweave/gridweave/nodes"
)

// Lookahead returns the least latency of a route between two shards, or Forever. Owners gives each node's shard.
//
// Each relay counts to the shard of its nearest node. The fastest route between shards then has a link whose ends count
// to different shards, and is no faster than that link and the ways from its ends to their nearest nodes.
func (g *Graph) Lookahead(owners []int) clock.Duration {
	least, nearest := clock.Forever, g.nearestNodes()
	consider := func(from, to clock.ActorID, latency clock.Duration) {
		a, b := nearest(from), nearest(to)
		if a.node >= 0 && owners[a.node] != owners[b.node] {
			least = min(least, a.Latency+latency+b.Latency)
		}
	}
	for from := range clock.ActorID(g.size) {
		for _, l := range g.extra[from] {
			consider(from, l.B, l.Latency)
		}
	}
	// The shape's links are all alike, so the first that crosses settles it.
	for from := clock.ActorID(0); !g.isRelay(from) && least > g.regular.Latency; from++ {
		for to, link := range g.Links(from) {
			consider(from, to, link.Latency)
		}
	}
	return least
}

// An approach is a way from a node to a relay.
type approach struct {
	destination // the node
	relay       clock.ActorID
}

func (a approach) Before(o approach) bool { return a.destination.Before(o.destination) }

// nearestNodes returns a look-up of the node nearest to each vertex, with the latency to it. For a node that is itself, and
// for a relay that reaches none it is -1.
func (g *Graph) nearestNodes() func(vertex clock.ActorID) destination {
	var open minheap.Heap[approach]
	for relay := clock.ActorID(g.shape.size); int(relay) < g.size; relay++ {
		for _, l := range g.extra[relay] {
			if !g.isRelay(l.B) {
				open.Push(approach{destination{l.B, l.Route}, relay})
			}
		}
	}
	nearest := map[clock.ActorID]destination{}
	for len(open) > 0 {
		next := open.Pop()
		if _, settled := nearest[next.relay]; settled {
			continue
		}
		nearest[next.relay] = next.destination
		for _, l := range g.extra[next.relay] {
			if g.isRelay(l.B) {
				open.Push(approach{destination{next.node, nodes.Route{Latency: next.Latency + l.Latency}}, l.B})
			}
		}
	}
	return func(vertex clock.ActorID) destination {
		if !g.isRelay(vertex) {
			return destination{node: vertex}
		}
		if d, reached := nearest[vertex]; reached {
			return d
		}
		return destination{node: -1}
	}
}
