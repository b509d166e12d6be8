package topology

import (
	"cmp"
	"container/heap"
	"iter"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// maxCachedRoutes bounds a router's memory to about 200 MB.
const maxCachedRoutes = 8 << 20

// Router returns a view of the graph for one goroutine. It caches, but answers the same whatever
// it was asked before.
func (g *Graph) Router() nodes.Network {
	r := &router{graph: g}
	if len(g.extra) == 0 {
		r.hops = g.shape.hops
	} else if g.shape.full && g.shape.size > len(g.extra)+standIns {
		return newFullRouter(r)
	}
	return r
}

type router struct {
	graph  *Graph
	hops   func(a, b int) int // nil unless a formula gives every route
	known  [][]destination    // by source: the nodes nearest to it, in order of number
	cached int                // how many routes known holds
}

type destination struct {
	node clock.ActorID
	nodes.Route
}

func byNode(d destination, node clock.ActorID) int { return cmp.Compare(d.node, node) }

func (r *router) Route(a, b clock.ActorID) nodes.Route {
	if r.hops != nil {
		route := r.graph.regular
		route.Latency *= clock.Duration(r.hops(int(a), int(b)))
		return route
	}
	if r.known == nil || r.cached > maxCachedRoutes {
		r.known = make([][]destination, r.graph.shape.size)
		r.cached = 0
	}
	if i, ok := slices.BinarySearchFunc(r.known[a], b, byNode); ok {
		return r.known[a][i].Route
	}
	return r.search(a, b)
}

// search finds a route and remembers all that it passed on the way. It at least doubles what is
// known of the source, so that repeated searches cost no more than twice the widest.
func (r *router) search(a, b clock.ActorID) nodes.Route {
	var found []destination
	var route nodes.Route
	for d := range r.graph.outward(a) {
		found = append(found, d)
		if d.node == b {
			route = d.Route
		}
		if route.Latency > 0 && len(found) >= 2*len(r.known[a]) {
			break
		}
	}
	if route.Latency == 0 {
		clock.Failf("there is no route from node %d to node %d", a, b)
	}
	slices.SortFunc(found, func(x, y destination) int { return byNode(x, y.node) })
	r.cached += len(found) - len(r.known[a])
	r.known[a] = found
	return route
}

func (r *router) Nearest(from clock.ActorID, suitable func(clock.ActorID) bool) (clock.ActorID, bool) {
	for d := range r.graph.outward(from) {
		if suitable(d.node) {
			return d.node, true
		}
	}
	return 0, false
}

func (r *router) Within(centre clock.ActorID, hops int) []clock.ActorID {
	found := []clock.ActorID{centre}
	seen := map[clock.ActorID]bool{centre: true}
	for done := 0; hops > 0 && done < len(found) && len(found) < r.graph.shape.size; hops-- {
		frontier := found[done:]
		done = len(found)
		for _, node := range frontier {
			for to := range r.graph.Links(node) {
				if !seen[to] {
					seen[to] = true
					found = append(found, to)
				}
			}
		}
	}
	slices.Sort(found[1:])
	return found[1:]
}

// outward is Dijkstra's search. It yields the other reachable nodes by latency, then by number.
func (g *Graph) outward(from clock.ActorID) iter.Seq[destination] {
	return func(yield func(destination) bool) {
		open := &minHeap[destination]{[]destination{{from, nodes.Route{Bandwidth: math.MaxInt64}}}, destination.before}
		best := map[clock.ActorID]nodes.Route{from: open.items[0].Route}
		for open.Len() > 0 {
			d := heap.Pop(open).(destination)
			if d.Route != best[d.node] {
				continue // a better route was found after this one
			}
			if d.node != from && !yield(d) {
				return
			}
			for to, link := range g.Links(d.node) {
				route := nodes.Route{Latency: d.Latency + link.Latency, Bandwidth: min(d.Bandwidth, link.Bandwidth)}
				old, seen := best[to]
				if !seen || route.Latency < old.Latency || route.Latency == old.Latency && route.Bandwidth > old.Bandwidth {
					best[to] = route
					heap.Push(open, destination{to, route})
				}
			}
		}
	}
}

func (d destination) before(o destination) bool {
	return d.Latency < o.Latency || d.Latency == o.Latency && d.node < o.node
}

// minHeap is for container/heap.
type minHeap[T any] struct {
	items  []T
	before func(a, b T) bool
}

func (h *minHeap[T]) Len() int           { return len(h.items) }
func (h *minHeap[T]) Swap(i, k int)      { h.items[i], h.items[k] = h.items[k], h.items[i] }
func (h *minHeap[T]) Less(i, k int) bool { return h.before(h.items[i], h.items[k]) }
func (h *minHeap[T]) Push(item any)      { h.items = append(h.items, item.(T)) }
func (h *minHeap[T]) Pop() any {
	last := h.items[len(h.items)-1]
	h.items = h.items[:len(h.items)-1]
	return last
}
