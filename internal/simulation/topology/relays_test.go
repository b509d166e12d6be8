package topology

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// withRelays lays random links over a shape of each kind in turn. Most of them end at relays.
func withRelays(seed uint64) *Graph {
	s := stream(seed)
	kinds := []string{"links", "links", "links", "ring", "torus", "mesh", "star", "tree", "random", "small-world", "full"}
	pattern := Pattern{Kind: kinds[int(seed)%len(kinds)], Width: 2, Fanout: 2, Degree: 2, Rewire: 0.5}
	size, relays := 2+2*s.IntN(9), 1+s.IntN(12)
	var links []Link
	for range 1 + s.IntN(2*(size+relays)) {
		a, b := clock.ActorID(s.IntN(size+relays)), clock.ActorID(size-1+s.IntN(relays+1))
		if a != b && !slices.ContainsFunc(links, func(l Link) bool { return l.A == min(a, b) && l.B == max(a, b) }) {
			links = append(links, link(min(a, b), max(a, b), clock.Duration(1+s.IntN(12)), nodes.Bandwidth(50+50*s.IntN(3))))
		}
	}
	return New(pattern.Shape(size, seed), regular, links)
}

// allHops is the slow twin of Within: a link costs a hop only if it leads to a node.
func allHops(g *Graph, from clock.ActorID) map[clock.ActorID]int {
	hops := map[clock.ActorID]int{from: 0}
	for changed := true; changed; {
		changed = false
		for a, count := range hops {
			for b := range g.Links(a) {
				cost := count
				if !g.isRelay(b) {
					cost++
				}
				if old, seen := hops[b]; !seen || cost < old {
					hops[b] = cost
					changed = true
				}
			}
		}
	}
	return hops
}

func TestGraphsWithRelaysAgreeWithTheirSlowTwins(t *testing.T) {
	for seed := range uint64(110) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := withRelays(seed)
			network, parts := g.Router(), 0
			routes := make([]map[clock.ActorID]nodes.Route, g.shape.size)
			for from := range clock.ActorID(g.shape.size) {
				routes[from] = allRoutes(g, from)
				maps.DeleteFunc(routes[from], func(to clock.ActorID, _ nodes.Route) bool { return g.isRelay(to) })
				others := slices.Sorted(maps.Keys(routes[from]))
				if len(others) == 0 || from < others[0] {
					parts++
				}
				expectHops(t, g, network, from, others)
				expectRoutes(t, g, network, from, routes[from])
			}
			if g.Components() != parts || parts == 1 && g.isRelay(g.Centre()) {
				t.Errorf("%d parts, want %d, or the centre is a relay", g.Components(), parts)
			}
			for shards := 1; shards <= g.shape.size; shards += 1 + shards/3 {
				expectShards(t, g, shards, routes)
			}
		})
	}
}

func expectHops(t *testing.T, g *Graph, network nodes.Network, from clock.ActorID, others []clock.ActorID) {
	t.Helper()
	hops := allHops(g, from)
	for _, radius := range []int{0, 1, 2, 3, network.(interface{ MostHops() int }).MostHops()} {
		want := slices.DeleteFunc(slices.Clone(others), func(to clock.ActorID) bool { return hops[to] > radius })
		if got := network.Within(from, radius); !slices.Equal(got, want) {
			t.Errorf("within %d hops of %d are %v, want %v", radius, from, got, want)
		}
	}
}

func expectRoutes(t *testing.T, g *Graph, network nodes.Network, from clock.ActorID, routes map[clock.ActorID]nodes.Route) {
	t.Helper()
	widest := network.(interface {
		WidestLink(clock.ActorID) nodes.Bandwidth
	}).WidestLink(from)
	var visited []clock.ActorID
	network.Nearest(from, func(to clock.ActorID) bool {
		visited = append(visited, to)
		at, sum := from, nodes.Route{Bandwidth: widest}
		for _, l := range g.AppendPath(nil, network, from, to) {
			if l.A != at || maps.Collect(g.Links(at))[l.B] != l.Route {
				t.Errorf("from %d to %d, %v is no link at %d", from, to, l, at)
			}
			at, sum = l.B, nodes.Route{Latency: sum.Latency + l.Latency, Bandwidth: min(sum.Bandwidth, l.Bandwidth)}
		}
		if got := network.Route(from, to); got != routes[to] || sum != got || at != to {
			t.Errorf("from %d to %d: the route is %v and the path to %d is %v, want %v", from, to, got, at, sum, routes[to])
		}
		return false
	})
	want := slices.SortedFunc(maps.Keys(routes), func(a, b clock.ActorID) int {
		return cmp.Or(cmp.Compare(routes[a].Latency, routes[b].Latency), cmp.Compare(a, b))
	})
	if !slices.Equal(visited, want) {
		t.Errorf("from %d: visited %v, want %v", from, visited, want)
	}
}

func expectShards(t *testing.T, g *Graph, shards int, routes []map[clock.ActorID]nodes.Route) {
	t.Helper()
	owners, least := g.Partition(shards), clock.Forever
	if used := slices.Compact(slices.Sorted(slices.Values(owners))); len(owners) != g.shape.size || len(used) != shards {
		t.Fatalf("%d nodes on %d shards have the owners %v", g.shape.size, shards, owners)
	}
	for from := range routes {
		for to, route := range routes[from] {
			if owners[from] != owners[to] {
				least = min(least, route.Latency)
			}
		}
	}
	if got := g.Lookahead(owners); got != least {
		t.Errorf("the lookahead on %d shards is %d, want %d", shards, got, least)
	}
}

func TestSitesBehindRoutersAreCutAndCentredByTheRouters(t *testing.T) {
	// The routers 31, 32 and 33 are in a line. The first has 11 sites, and the others have 10.
	links := []Link{link(31, 32, 500, 1), link(32, 33, 700, 1)}
	for site := range clock.ActorID(31) {
		links = append(links, link(site, 31+site%3, 2, 1))
	}
	g := New(Unlinked(31), regular, links)
	if got := g.Lookahead(g.Partition(3)); got != 504 {
		t.Errorf("lookahead %d with shards %v", got, g.Partition(3))
	}
	if got := g.Centre(); got != 1 {
		t.Errorf("the centre is %d, and not the first site of the middle router", got)
	}
}
