package topology

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// allRoutes is the slow twin of every router: it relaxes each link until nothing changes.
func allRoutes(g *Graph, from clock.ActorID) map[clock.ActorID]nodes.Route {
	routes := map[clock.ActorID]nodes.Route{from: {Bandwidth: 1 << 40}}
	for changed := true; changed; {
		changed = false
		for a, before := range routes {
			for b, l := range g.Links(a) {
				route := nodes.Route{Latency: before.Latency + l.Latency, Bandwidth: min(before.Bandwidth, l.Bandwidth)}
				old, seen := routes[b]
				if !seen || cmp.Or(cmp.Compare(route.Latency, old.Latency), cmp.Compare(old.Bandwidth, route.Bandwidth)) < 0 {
					routes[b] = route
					changed = true
				}
			}
		}
	}
	delete(routes, from)
	return routes
}

func TestNoTwoNodesAreFartherApartThanTheMostHops(t *testing.T) {
	for a := 1; a <= 5; a++ {
		for b := 1; b <= 5; b++ {
			for i, shape := range []Shape{Torus(a*b, a), Mesh(a*b, a), Tree(a*5, b), Star(a), Full(a)} {
				g := New(shape, nodes.Route{Latency: 1, Bandwidth: 1}, nil)
				r := g.Router().(*router)
				for from := range clock.ActorID(shape.size) {
					routes := allRoutes(g, from)
					for hops := 1; hops <= r.MostHops(); hops++ {
						want := slices.DeleteFunc(slices.Sorted(maps.Keys(routes)), func(to clock.ActorID) bool {
							return routes[to].Latency > clock.Duration(hops)
						})
						if got := r.Within(from, hops); !slices.Equal(got, want) {
							t.Fatalf("shape %d of %d and %d: within %d hops of %d are %v, want %v", i, a, b, hops, from, got, want)
						}
					}
				}
			}
		}
	}
}

func TestNearestVisitsEveryNodeByLatencyThenByNumber(t *testing.T) {
	var graphs []*Graph
	for a := 1; a <= 6; a++ {
		for b := 1; b <= 6; b++ {
			for _, shape := range []Shape{Torus(a*b, a), Mesh(a*b, a), Tree(a*5, b), Star(a), Full(a)} {
				graphs = append(graphs, New(shape, regular, nil))
			}
		}
	}
	links := []Link{link(9, 2, 50, 1000), link(2, 4, 1, 5), link(4, 7, 2, 500), link(7, 11, 10, 900), link(3, 8, 15, 20)}
	for _, shape := range []Shape{Full(20), Ring(40), Star(20), Unlinked(13), Random(40, 3, stream(1))} {
		graphs = append(graphs, New(shape, regular, links))
	}
	for i, g := range graphs {
		network := g.Router()
		widest := network.(interface {
			WidestLink(clock.ActorID) nodes.Bandwidth
		}).WidestLink
		for from := range clock.ActorID(g.shape.size) {
			routes := allRoutes(g, from)
			var visited []clock.ActorID
			network.Nearest(from, func(node clock.ActorID) bool {
				visited = append(visited, node)
				if got := network.Route(from, node); got != routes[node] || got.Bandwidth > widest(from) {
					t.Fatalf("graph %d, %d to %d: %v, want %v and at most %v", i, from, node, got, routes[node], widest(from))
				}
				return false
			})
			var want []clock.ActorID
			for node := range routes {
				want = append(want, node)
			}
			slices.SortFunc(want, func(a, b clock.ActorID) int {
				return cmp.Or(cmp.Compare(routes[a].Latency, routes[b].Latency), cmp.Compare(a, b))
			})
			if !slices.Equal(visited, want) {
				t.Fatalf("graph %d, from %d: visited %v, want %v", i, from, visited, want)
			}
			for _, node := range want {
				if got, found := network.Nearest(from, func(id clock.ActorID) bool { return id == node }); !found || got != node {
					t.Fatalf("graph %d, from %d: found %d, want %d", i, from, got, node)
				}
			}
		}
	}
}
