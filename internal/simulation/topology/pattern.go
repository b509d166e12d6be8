package topology

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A Pattern is a kind of shape as a scenario names it, with the figures that the kind needs.
type Pattern struct {
	Kind                  string
	Width, Fanout, Degree int
	Rewire                float64
}

// Fits reports whether the pattern gives a shape of so many nodes.
func (p Pattern) Fits(size int) bool {
	switch p.Kind {
	case "torus", "mesh":
		return p.Width > 0 && size%p.Width == 0
	case "tree":
		return p.Fanout > 0
	case "random", "small-world":
		return p.Degree >= 2
	}
	return slices.Contains([]string{"ring", "star", "full", "links"}, p.Kind)
}

// Shape lays the pattern over so many nodes, which it must fit.
func (p Pattern) Shape(size int, seed uint64) Shape {
	random := clock.NewStream(seed, "topology", p.Kind)
	switch p.Kind {
	case "ring":
		return Ring(size)
	case "torus":
		return Torus(size, p.Width)
	case "mesh":
		return Mesh(size, p.Width)
	case "star":
		return Star(size)
	case "tree":
		return Tree(size, p.Fanout)
	case "random":
		return Random(size, p.Degree, random)
	case "small-world":
		return SmallWorld(size, p.Degree, p.Rewire, random)
	case "full":
		return Full(size)
	}
	return Unlinked(size)
}
