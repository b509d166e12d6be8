// Package topology builds the links between nodes and finds routes over them.
//
// It keeps no table of all pairs. Regular shapes answer by formula, and any other graph by a search
// that goes only as far as the question needs.
//
// A vertex is a node or a relay, which only passes things on. Relays are numbered after the nodes. Brokers have the same
// numbers as actors, so only a link's end may be taken for a relay.
package topology

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A Shape is a pattern of equal links.
type Shape struct {
	size       int
	full, tree bool
	neighbours func(node int) []int // may repeat a node, or name the node itself
	hops       func(a, b int) int   // nil if there is no formula
	walk       walk                 // nil if hops is
	mostHops   int                  // no two nodes are more hops apart; set only if hops is
}

// A Link joins two vertices in both directions.
type Link struct {
	A, B clock.ActorID
	nodes.Route
	Delay *clock.Duration // what a move over it pays; nil if that is the scenario's usual delay
}

// A Graph is a shape and the links that are added to it. It never changes once it is in use.
type Graph struct {
	shape   Shape
	size    int                      // the nodes, and the relays up to the last that has a link
	regular nodes.Route              // the latency and bandwidth of each of the shape's links
	extra   map[clock.ActorID][]Link // by A, each link both ways, in order of B
	spread  *clock.Stream            // nil unless equally good paths are chosen at random
}

// New adds links to a shape. A link between two of the shape's neighbours replaces the shape's. An end that is
// beyond the shape's nodes is a relay.
func New(shape Shape, regular nodes.Route, links []Link) *Graph {
	g := &Graph{shape: shape, size: shape.size, regular: regular, extra: map[clock.ActorID][]Link{}}
	for _, l := range links {
		g.size = max(g.size, int(l.A)+1, int(l.B)+1)
		for _, way := range []Link{l, {l.B, l.A, l.Route, l.Delay}} {
			i, _ := findLink(g.extra[way.A], way.B)
			g.extra[way.A] = slices.Insert(g.extra[way.A], i, way)
		}
	}
	return g
}

func findLink(links []Link, b clock.ActorID) (int, bool) {
	return slices.BinarySearchFunc(links, b, func(l Link, b clock.ActorID) int { return cmp.Compare(l.B, b) })
}

func (g *Graph) isRelay(vertex clock.ActorID) bool { return int(vertex) >= g.shape.size }

// inShape returns a vertex's neighbours in the shape, where a relay has none.
func (g *Graph) inShape(vertex clock.ActorID) []int {
	if g.isRelay(vertex) {
		return nil
	}
	return g.shape.neighbours(int(vertex))
}

// Links yields a vertex's neighbours, each once, with the link to each.
func (g *Graph) Links(from clock.ActorID) iter.Seq2[clock.ActorID, nodes.Route] {
	return func(yield func(clock.ActorID, nodes.Route) bool) {
		around := slices.Clone(g.inShape(from))
		slices.Sort(around)
		for _, n := range slices.Compact(around) {
			to := clock.ActorID(n)
			if _, replaced := findLink(g.extra[from], to); to != from && !replaced && !yield(to, g.regular) {
				return
			}
		}
		for _, l := range g.extra[from] {
			if !yield(l.B, l.Route) {
				return
			}
		}
	}
}

// link returns the link between two different vertices, if there is one.
func (g *Graph) link(a, b clock.ActorID) (_ Link, found bool) {
	if i, ok := findLink(g.extra[a], b); ok {
		return g.extra[a][i], true
	}
	if g.isRelay(max(a, b)) {
		return Link{}, false
	}
	regular := Link{A: a, B: b, Route: g.regular}
	if g.shape.hops != nil {
		return regular, g.shape.hops(int(a), int(b)) == 1
	}
	return regular, slices.Contains(g.shape.neighbours(int(a)), int(b))
}

// Components returns the number of parts that no link joins. Relays alone make no part.
func (g *Graph) Components() int {
	if g.shape.hops != nil {
		return 1
	}
	seen := make([]bool, g.size)
	count := 0
	for first := range g.shape.size {
		if seen[first] {
			continue
		}
		count++
		seen[first] = true
		for stack := []clock.ActorID{clock.ActorID(first)}; len(stack) > 0; {
			node := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for to := range g.Links(node) {
				if !seen[to] {
					seen[to] = true
					stack = append(stack, to)
				}
			}
		}
	}
	return count
}

// Centre returns a node that is few hops from all others: the midpoint of a double breadth-first
// sweep, or the node nearest to it if that is a relay. The graph must be connected.
func (g *Graph) Centre() clock.ActorID {
	path := g.longestPathFrom(g.longestPathFrom(0)[0])
	middle := path[len(path)/2]
	if g.isRelay(middle) {
		middle, _ = g.Router().Nearest(middle, func(clock.ActorID) bool { return true })
	}
	return middle
}

// longestPathFrom returns a path of the fewest links back to root, from the last node that a breadth-first search finds.
func (g *Graph) longestPathFrom(root clock.ActorID) (path []clock.ActorID) {
	parent := slices.Repeat([]clock.ActorID{-1}, g.size)
	parent[root] = root
	found := []clock.ActorID{root}
	last, missing := root, g.shape.size-1
	for i := 0; i < len(found) && missing > 0; i++ {
		for to := range g.Links(found[i]) {
			if parent[to] >= 0 {
				continue
			}
			parent[to] = found[i]
			found = append(found, to)
			if !g.isRelay(to) {
				last = to
				missing--
			}
		}
	}
	for vertex := last; vertex != root; vertex = parent[vertex] {
		path = append(path, vertex)
	}
	return append(path, root)
}
