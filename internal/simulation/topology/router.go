package topology

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// maxCachedRoutes bounds a router's memory to about 200 MB.
const maxCachedRoutes = 7 << 20

// Router returns a view of the graph for one goroutine. It caches, but answers the same whatever
// it was asked before. Its answers name no relay, but a route may be asked for that ends at one.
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
	known  []surroundings     // by source
	cached int                // how many routes known holds
	finder *finder
}

// surroundings are the vertices nearest to a source. Its slices never change, so a walk over them may ask for routes.
type surroundings struct {
	routes  []destination   // in order of number
	outward []clock.ActorID // only the nodes, in order of latency, then of number
	whole   bool            // whether no other node can be reached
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
	known := r.around(a)
	i, found := slices.BinarySearchFunc(known.routes, b, byNode)
	if !found {
		known = r.widen(a, 2*len(known.routes), b)
		i, found = slices.BinarySearchFunc(known.routes, b, byNode)
	}
	if !found {
		clock.Failf("there is no route from node %d to node %d", a, b)
	}
	return known.routes[i].Route
}

// around returns what is known of a source's surroundings, until the next search.
func (r *router) around(source clock.ActorID) *surroundings {
	if r.known == nil {
		r.known = make([]surroundings, r.graph.size)
		r.finder = newFinder(r.graph)
	}
	return &r.known[source]
}

// widen searches until it has found so many nodes, and the target unless that is the source itself. Its callers at
// least double what is known of a source, so that repeated searches cost no more than twice the widest.
func (r *router) widen(source clock.ActorID, count int, target clock.ActorID) *surroundings {
	if r.cached > maxCachedRoutes {
		clear(r.known)
		r.cached = 0
	}
	found, whole := r.finder.find(source, count, target)
	outward := make([]clock.ActorID, 0, len(found))
	for _, d := range found {
		if !r.graph.isRelay(d.node) {
			outward = append(outward, d.node)
		}
	}
	routes := slices.Clone(found)
	slices.SortFunc(routes, func(x, y destination) int { return byNode(x, y.node) })
	r.cached += len(routes) - len(r.known[source].routes)
	r.known[source] = surroundings{routes, outward, whole}
	return &r.known[source]
}

func (r *router) Nearest(from clock.ActorID, suitable func(clock.ActorID) bool) (clock.ActorID, bool) {
	if r.hops != nil {
		return r.graph.shape.walk(int(from), suitable)
	}
	const fewest = 8 // A narrower search would mostly have to be repeated.
	for visited := 0; ; {
		known := *r.around(from)
		if len(known.outward) <= visited {
			if known.whole {
				return 0, false
			}
			known = *r.widen(from, max(2*visited, fewest), from)
		}
		if i := slices.IndexFunc(known.outward[visited:], suitable); i >= 0 {
			return known.outward[visited+i], true
		}
		visited = len(known.outward)
	}
}

// WidestLink returns a bandwidth that no route from a node exceeds.
func (r *router) WidestLink(from clock.ActorID) nodes.Bandwidth {
	widest := r.graph.regular.Bandwidth
	for _, l := range r.graph.extra[from] {
		widest = max(widest, l.Bandwidth)
	}
	return widest
}

// MostHops returns a number of hops within which every node is of every other, or the largest int if no formula gives one.
func (r *router) MostHops() int {
	if r.graph.shape.hops == nil {
		return math.MaxInt
	}
	return r.graph.shape.mostHops
}

// Within counts no hop for a relay, so two nodes that only relays separate are neighbours.
func (r *router) Within(centre clock.ActorID, hops int) []clock.ActorID {
	if r.graph.shape.hops != nil && hops >= r.MostHops() {
		others := make([]clock.ActorID, 0, r.graph.shape.size-1)
		for node := range clock.ActorID(r.graph.shape.size) {
			if node != centre {
				others = append(others, node)
			}
		}
		return others
	}
	found := []clock.ActorID{centre}
	seen := map[clock.ActorID]bool{centre: true}
	for done := 0; hops > 0 && done < len(found) && len(found) < r.graph.shape.size; hops-- {
		frontier := slices.Clip(found[done:]) // Relays are appended to it, and must not overwrite what is found.
		done = len(found)
		for i := 0; i < len(frontier); i++ {
			for to := range r.graph.Links(frontier[i]) {
				if seen[to] {
					continue
				}
				seen[to] = true
				if r.graph.isRelay(to) {
					frontier = append(frontier, to)
				} else {
					found = append(found, to)
				}
			}
		}
	}
	slices.Sort(found[1:])
	return found[1:]
}
