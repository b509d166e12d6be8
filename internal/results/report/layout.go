package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

const (
	mostDiscs  = 200 // a larger grid is drawn as a picture, with a cell for each node
	mostBlocks = 10  // the most blocks of nodes along one side of that picture
)

// A layout gives a grid's nodes their places, and adds up the jobs that move between them.
type layout struct {
	grid          *results.Grid
	columns, rows int          // the size of the drawing, in steps between nodes
	lattice       bool         // whether the nodes are set in rows, by number
	wraps         bool         // whether opposite edges are joined
	block         int          // the side of the squares of nodes between which flows are drawn
	places        []plotter.XY // by node, unless it is a lattice; y runs down

	moves map[[2]plotter.XY]int64 // the net number of jobs moved, from the lesser place to the greater
}

func newLayout(grid *results.Grid) *layout {
	l, size := &layout{grid: grid, block: 1, moves: map[[2]plotter.XY]int64{}}, len(grid.Nodes)
	switch t := &grid.Topology; {
	case l.isRectangle():
		l.lattice = true
		l.columns = t.Width
		l.wraps = t.Kind == "torus"
	case size > mostDiscs:
		l.lattice = true
		l.columns = int(math.Ceil(math.Sqrt(float64(size))))
	case t.Kind == "tree" || size == 2:
		l.inLevels(max(t.Fanout, size-1))
	default:
		l.inCircle(t.Kind == "star")
	}
	if l.lattice {
		l.rows = (size + l.columns - 1) / l.columns
	}
	if size > mostDiscs {
		l.block = (max(l.columns, l.rows) + mostBlocks - 1) / mostBlocks
	}
	return l
}

// isRectangle reports whether the grid is a mesh or a torus that is not too long to be drawn as one.
func (l *layout) isRectangle() bool {
	t := &l.grid.Topology
	if t.Kind != "mesh" && t.Kind != "torus" {
		return false
	}
	height := len(l.grid.Nodes) / t.Width
	return max(t.Width, height) <= 8*min(t.Width, height)
}

func (l *layout) inCircle(hub bool) {
	onRim := len(l.grid.Nodes)
	if hub {
		onRim--
	}
	l.columns = int(max(float64(onRim)/math.Pi*0.8, 2)) + 1
	l.rows = l.columns
	radius := float64(l.columns-1) / 2
	if hub {
		l.places = append(l.places, plotter.XY{X: radius, Y: radius})
	}
	for i := range onRim {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(onRim))
		l.places = append(l.places, plotter.XY{X: radius * (1 + sin), Y: radius * (1 - cos)})
	}
}

func (l *layout) inLevels(fanout int) {
	if l.grid.Topology.Kind == "tree" {
		fanout = l.grid.Topology.Fanout
	}
	var levels []int
	for width, left := 1, len(l.grid.Nodes); left > 0; width *= fanout {
		levels = append(levels, min(width, left))
		left -= width
	}
	l.columns = max(slices.Max(levels), len(levels))
	l.rows = l.columns
	for depth, width := range levels {
		for i := range width {
			spread := func(i, of int) float64 { return (float64(i)+0.5)*float64(l.columns)/float64(of) - 0.5 }
			l.places = append(l.places, plotter.XY{X: spread(i, width), Y: spread(depth, len(levels))})
		}
	}
}

func (l *layout) place(node clock.ActorID) plotter.XY {
	if !l.lattice {
		return l.places[node]
	}
	return plotter.XY{X: float64(int(node) % l.columns), Y: float64(int(node) / l.columns)}
}

// centre returns the middle of a node's block.
func (l *layout) centre(node clock.ActorID) plotter.XY {
	if l.block == 1 {
		return l.place(node)
	}
	middle := func(i float64, side int) float64 {
		first := int(i) / l.block * l.block
		return float64(first+min(first+l.block, side)-1) / 2
	}
	return plotter.XY{X: middle(l.place(node).X, l.columns), Y: middle(l.place(node).Y, l.rows)}
}

func comparePlaces(a, b plotter.XY) int { return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X)) }

func (l *layout) addMove(from, to clock.ActorID) {
	a, b := l.centre(from), l.centre(to)
	if order := comparePlaces(a, b); order < 0 {
		l.moves[[2]plotter.XY{a, b}]++
	} else if order > 0 {
		l.moves[[2]plotter.XY{b, a}]--
	}
}

// A flow is the jobs that went one way, less those that came back.
type flow struct {
	from, to plotter.XY
	jobs     int64
}

// flows returns the largest first.
func (l *layout) flows() (flows []flow) {
	for _, ends := range slices.SortedFunc(maps.Keys(l.moves), func(a, b [2]plotter.XY) int {
		return cmp.Or(comparePlaces(a[0], b[0]), comparePlaces(a[1], b[1]))
	}) {
		if jobs := l.moves[ends]; jobs > 0 {
			flows = append(flows, flow{ends[0], ends[1], jobs})
		} else if jobs < 0 {
			flows = append(flows, flow{ends[1], ends[0], -jobs})
		}
	}
	slices.SortStableFunc(flows, func(a, b flow) int { return cmp.Compare(b.jobs, a.jobs) })
	return flows
}

// segments returns the lines that join two places: one line, or a stub at each end if the path around
// a torus is shorter.
func (l *layout) segments(from, to plotter.XY) [][2]plotter.XY {
	dx, dy := math.Remainder(to.X-from.X, float64(l.columns)), math.Remainder(to.Y-from.Y, float64(l.rows))
	if !l.wraps || math.Abs(dx)+math.Abs(dy) >= math.Abs(to.X-from.X)+math.Abs(to.Y-from.Y) {
		return [][2]plotter.XY{{from, to}}
	}
	stub := 0.8 * float64(l.block) / max(math.Abs(dx), math.Abs(dy))
	dx, dy = dx*stub, dy*stub
	return [][2]plotter.XY{{from, {X: from.X + dx, Y: from.Y + dy}}, {{X: to.X - dx, Y: to.Y - dy}, to}}
}
