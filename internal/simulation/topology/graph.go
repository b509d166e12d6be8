// Package topology builds the links between nodes and finds routes over them.
//
// It keeps no table of all pairs. Regular shapes answer by formula, and any other graph by a search
// that goes only as far as the question needs.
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

// A Link joins two nodes in both directions.
type Link struct {
	A, B clock.ActorID
	nodes.Route
	Delay *clock.Duration // what a move over it pays; nil if that is the scenario's usual delay
}

// A Graph is a shape and the links that are added to it. It never changes.
type Graph struct {
	shape   Shape
	regular nodes.Route              // the latency and bandwidth of each of the shape's links
	extra   map[clock.ActorID][]Link // by A, each link both ways, in order of B
}

// New adds links to a shape. A link between two of the shape's neighbours replaces the shape's.
func New(shape Shape, regular nodes.Route, links []Link) *Graph {
	g := &Graph{shape: shape, regular: regular, extra: map[clock.ActorID][]Link{}}
	for _, l := range links {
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

// Links yields a node's neighbours, each once, with the link to each.
func (g *Graph) Links(from clock.ActorID) iter.Seq2[clock.ActorID, nodes.Route] {
	return func(yield func(clock.ActorID, nodes.Route) bool) {
		around := slices.Clone(g.shape.neighbours(int(from)))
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

// link returns the link between two different nodes, if there is one.
func (g *Graph) link(a, b clock.ActorID) (_ Link, found bool) {
	if i, ok := findLink(g.extra[a], b); ok {
		return g.extra[a][i], true
	}
	regular := Link{A: a, B: b, Route: g.regular}
	if g.shape.hops != nil {
		return regular, g.shape.hops(int(a), int(b)) == 1
	}
	return regular, slices.Contains(g.shape.neighbours(int(a)), int(b))
}

// Components returns the number of parts that no link joins.
func (g *Graph) Components() int {
	if g.shape.hops != nil {
		return 1
	}
	seen := make([]bool, g.shape.size)
	count := 0
	for first := range seen {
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
// sweep. The graph must be connected.
func (g *Graph) Centre() clock.ActorID {
	path := g.longestPathFrom(g.longestPathFrom(0)[0])
	return path[len(path)/2]
}

// longestPathFrom returns a path of the fewest hops back to root, from the last node that a breadth-first search finds.
func (g *Graph) longestPathFrom(root clock.ActorID) (path []clock.ActorID) {
	parent := slices.Repeat([]clock.ActorID{-1}, g.shape.size)
	parent[root] = root
	found := []clock.ActorID{root}
	for i := 0; i < len(found) && len(found) < g.shape.size; i++ {
		for to := range g.Links(found[i]) {
			if parent[to] < 0 {
				parent[to] = found[i]
				found = append(found, to)
			}
		}
	}
	for node := found[len(found)-1]; node != root; node = parent[node] {
		path = append(path, node)
	}
	return append(path, root)
}
