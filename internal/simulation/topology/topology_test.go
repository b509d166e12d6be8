package topology

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

var regular = nodes.Route{Latency: 10, Bandwidth: 100}

func stream(seed uint64) *clock.Stream { return clock.NewStream(seed, "test", "topology") }

func link(a, b clock.ActorID, latency clock.Duration, bandwidth nodes.Bandwidth) Link {
	return Link{A: a, B: b, Route: nodes.Route{Latency: latency, Bandwidth: bandwidth}}
}

func TestNeighbourhoods(t *testing.T) {
	for name, c := range map[string]struct {
		shape        Shape
		centre, hops int
		want         string
	}{
		"ring":           {Ring(6), 0, 1, "[1 5]"},
		"ring of two":    {Ring(2), 0, 1, "[1]"},
		"ring of one":    {Ring(1), 0, 3, "[]"},
		"torus":          {Torus(12, 4), 0, 1, "[1 3 4 8]"},
		"torus, further": {Torus(25, 5), 12, 2, "[2 6 7 8 10 11 13 14 16 17 18 22]"},
		"mesh corner":    {Mesh(12, 4), 3, 1, "[2 7]"},
		"mesh edge":      {Mesh(12, 4), 4, 1, "[0 5 8]"},
		"mesh column":    {Mesh(3, 1), 1, 1, "[0 2]"},
		"star hub":       {Star(4), 0, 1, "[1 2 3]"},
		"star leaf":      {Star(4), 2, 1, "[0]"},
		"tree":           {Tree(9, 3), 2, 1, "[0 7 8]"},
		"full":           {Full(4), 2, 1, "[0 1 3]"},
		"unlinked":       {Unlinked(4), 2, 9, "[]"},
		"unwired world":  {SmallWorld(10, 4, 0, stream(1)), 0, 1, "[1 2 8 9]"},
	} {
		if got := fmt.Sprint(New(c.shape, regular, nil).Router().Within(clock.ActorID(c.centre), c.hops)); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestFormulasAgreeWithTheSearch(t *testing.T) {
	links := []Link{link(9, 2, 50, 1000), link(2, 4, 1, 5), link(4, 7, 2, 500), link(7, 11, 20, 900)}
	graphs := []*Graph{New(Full(12), regular, links)}
	for _, shape := range []Shape{
		Ring(7), Ring(2), Torus(20, 5), Torus(6, 3), Mesh(20, 4), Star(6), Tree(20, 3), Tree(5, 1), Full(5),
	} {
		graphs = append(graphs, New(shape, regular, nil))
	}
	for i, g := range graphs {
		shape := g.shape
		formula, search := g.Router(), &router{graph: g}
		for a := range clock.ActorID(shape.size) {
			for b := range clock.ActorID(shape.size) {
				if a != b && formula.Route(a, b) != search.Route(a, b) {
					t.Errorf("shape %d, %d to %d: %v by formula, %v by search", i, a, b, formula.Route(a, b), search.Route(a, b))
				}
			}
		}
	}
}

func TestRoutesTakeTheLeastLatencyThenTheWidestPath(t *testing.T) {
	// The direct link from 0 to 1 is slowed, and the ways round by 2 and by 3 tie.
	g := New(Full(4), regular, []Link{link(0, 1, 50, 1000), link(2, 0, 10, 40)})
	r := g.Router()
	if got := r.Route(0, 1); got != (nodes.Route{Latency: 20, Bandwidth: 100}) || r.Route(1, 0) != got {
		t.Errorf("route %v, and back %v", got, r.Route(1, 0))
	}
	if got := r.Within(0, 1); len(got) != 3 {
		t.Errorf("members %v: hops, not latency, decide them", got)
	}
	for want, suitable := range map[clock.ActorID][]clock.ActorID{2: {1, 2, 3}, 3: {0, 1, 3}, 1: {1}} {
		if got, ok := r.Nearest(0, func(id clock.ActorID) bool { return slices.Contains(suitable, id) }); !ok || got != want {
			t.Errorf("the nearest of %v is %d, want %d", suitable, got, want)
		}
	}
}

func TestLookaheadCountsOnlyLinksBetweenShards(t *testing.T) {
	g := New(Unlinked(5), regular, []Link{link(0, 1, 1, 1), link(1, 2, 30, 1), link(0, 3, 20, 1)})
	got, apart := g.Lookahead([]int{0, 0, 1, 1, 1}), g.Lookahead([]int{0, 0, 0, 0, 1})
	if got != 20 || apart != clock.Forever || g.Components() != 2 {
		t.Errorf("lookaheads %d and %d, %d components", got, apart, g.Components())
	}
}

func TestPartitionsCutTheSlowLinks(t *testing.T) {
	// Three interleaved rings of 21, 20 and 20 nodes, with slow links between them.
	links := []Link{link(0, 1, 500, 1), link(31, 32, 700, 1)}
	for n := range clock.ActorID(58) {
		links = append(links, link(n, n+3, 1, 1))
	}
	g := New(Unlinked(61), regular, links)
	if got := g.Lookahead(g.Partition(3)); got != 500 {
		t.Errorf("lookahead %d with shards %v", got, g.Partition(3))
	}
	for shards := 1; shards <= 61; shards++ {
		if used := slices.Compact(slices.Sorted(slices.Values(g.Partition(shards)))); len(used) != shards {
			t.Errorf("%d shards: only %v have nodes", shards, used)
		}
	}
}

func TestATreeIsCutIntoBranches(t *testing.T) {
	g, crossing := New(Tree(1000, 2), regular, nil), 0
	owners := g.Partition(2)
	for child := 1; child < 1000; child++ {
		if owners[child] != owners[(child-1)/2] {
			crossing++
		}
	}
	if crossing > 10 { // the depth
		t.Errorf("%d links cross", crossing)
	}
}

func TestTheCentreIsMidwayAlongTheLongestWay(t *testing.T) {
	for want, shape := range map[clock.ActorID]Shape{3: Mesh(7, 7), 0: Tree(15, 2)} {
		if got := New(shape, regular, nil).Centre(); got != want {
			t.Errorf("centre %d, want %d", got, want)
		}
	}
}

func TestRandomShapesHaveTheirMeanDegree(t *testing.T) {
	for seed := range uint64(50) {
		size := 6 + int(seed)
		for i, shape := range []Shape{Random(size, 4, stream(seed)), SmallWorld(size, 4, 0.5, stream(seed))} {
			g, ends := New(shape, regular, nil), 0
			for a := range clock.ActorID(size) {
				for b := range g.Links(a) {
					ends++
					if !slices.Contains(g.Router().Within(b, 1), a) {
						t.Errorf("seed %d, shape %d: the link from %d to %d is one way", seed, i, a, b)
					}
				}
			}
			if ends != 4*size || i == 0 && g.Components() != 1 {
				t.Errorf("seed %d, shape %d: %d link ends on %d nodes in %d parts", seed, i, ends, size, g.Components())
			}
		}
	}
}

func TestAPathIsItsRoute(t *testing.T) {
	for seed := range uint64(30) {
		s := clock.NewStream(seed, "test", "path")
		var links []Link
		for b := range clock.ActorID(8) {
			far := b + 2 + clock.ActorID(s.IntN(2))
			links = append(links, link(b, far, clock.Duration(1+s.IntN(5)), nodes.Bandwidth(1+s.IntN(3))))
		}
		g := New(Pattern{Kind: []string{"ring", "full"}[seed%2]}.Shape(12, seed), nodes.Route{Latency: 2, Bandwidth: 2}, links)
		if seed%3 == 0 {
			g.SpreadPaths(seed)
		}
		for to := clock.ActorID(1); to < 12; to++ {
			path, at, sum := g.AppendPath(nil, g.Router(), 0, to), clock.ActorID(0), nodes.Route{Bandwidth: 9}
			for _, l := range path {
				link := maps.Collect(g.Links(at))[l.B]
				sum = nodes.Route{Latency: sum.Latency + link.Latency, Bandwidth: min(sum.Bandwidth, link.Bandwidth)}
				at = l.B
			}
			if at != to || sum != g.Router().Route(0, to) {
				t.Errorf("seed %d: the path %v has %+v", seed, path, sum)
			}
			back := g.AppendPath(nil, g.Router(), to, 0)
			slices.Reverse(back)
			if !slices.EqualFunc(path, back, func(l, m Link) bool { return l.A == m.B && l.B == m.A }) {
				t.Errorf("seed %d: the path is %v, but the way back %v", seed, path, back)
			}
		}
	}
}

func TestSpreadPathsLoadATorusEvenly(t *testing.T) {
	const size = 256
	busiestOverMean := func(g *Graph) float64 {
		uses, sum := map[[2]clock.ActorID]int{}, 0
		for pair := range clock.ActorID(size * size) {
			for _, l := range g.AppendPath(nil, g.Router(), pair/size, pair%size) {
				uses[[2]clock.ActorID{l.A, l.B}]++
				sum++
			}
		}
		return float64(slices.Max(slices.Collect(maps.Values(uses)))) / (float64(sum) / (4 * size))
	}
	g := New(Torus(size, 16), regular, nil)
	g.SpreadPaths(1)
	if spread := busiestOverMean(g); spread > 1.3 {
		t.Errorf("the busiest link has %.2f times the mean", spread)
	}
}
