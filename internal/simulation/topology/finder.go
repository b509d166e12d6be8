package topology

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/minheap"
	"github.com/gridweave/gridweave/nodes"
)

// A finder runs Dijkstra's search. It reuses its memory, so a search costs only as much as it finds.
type finder struct {
	graph *Graph
	best  []nodes.Route // by vertex: the best route so far, and zero between searches
	open  minheap.Heap[destination]
	found []destination
}

func newFinder(g *Graph) *finder { return &finder{graph: g, best: make([]nodes.Route, g.size)} }

// find returns the vertices nearest to a source, by latency and then by number, and whether they are all that it can
// reach. It stops when it has so many nodes, and has passed the target. The result lasts until the next search.
func (f *finder) find(source clock.ActorID, count int, target clock.ActorID) (_ []destination, whole bool) {
	f.found = f.found[:0]
	f.open = f.open[:0]
	f.reach(source, nodes.Route{Bandwidth: math.MaxInt64})
	passed := false
	whole = true
	for len(f.open) > 0 {
		d := f.open.Pop()
		if d.Route != f.best[d.node] {
			continue // A better route was found after this one.
		}
		f.found = append(f.found, d)
		if f.graph.isRelay(d.node) {
			count++
		}
		passed = passed || d.node == target
		if passed && len(f.found) > count {
			whole = false
			break
		}
		f.expand(d)
	}
	for _, d := range f.found {
		f.best[d.node] = nodes.Route{}
	}
	for _, d := range f.open {
		f.best[d.node] = nodes.Route{}
	}
	return f.found[1:], whole
}

// expand follows a vertex's links. It does without [Graph.Links], since their order does not matter here.
func (f *finder) expand(d destination) {
	follow := func(to clock.ActorID, link nodes.Route) {
		f.reach(to, nodes.Route{Latency: d.Latency + link.Latency, Bandwidth: min(d.Bandwidth, link.Bandwidth)})
	}
	extra := f.graph.extra[d.node]
	for _, n := range f.graph.inShape(d.node) {
		if _, replaced := findLink(extra, clock.ActorID(n)); !replaced {
			follow(clock.ActorID(n), f.graph.regular)
		}
	}
	for _, l := range extra {
		follow(l.B, l.Route)
	}
}

// reach notes a route to a node, if it is the best so far.
func (f *finder) reach(node clock.ActorID, route nodes.Route) {
	old := f.best[node]
	if old == (nodes.Route{}) || route.Latency < old.Latency || route.Latency == old.Latency && route.Bandwidth > old.Bandwidth {
		f.best[node] = route
		f.open.Push(destination{node, route})
	}
}

func (d destination) Before(o destination) bool {
	return d.Latency < o.Latency || d.Latency == o.Latency && d.node < o.node
}
