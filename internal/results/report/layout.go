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
	mostDiscs  = 200 // unless it is a map, a larger grid is drawn as a picture, with a cell for each node
	mostBlocks = 10  // the most blocks of nodes along one side of that picture
)

// A layout gives a grid's nodes and relays their places, and adds up the jobs that move between them.
type layout struct {
	grid          *results.Grid
	columns, rows int          // the size of the drawing, in steps between nodes
	lattice       bool         // whether the nodes are set in rows, by number
	wraps         bool         // whether opposite edges are joined
	block         int          // the side of the squares of nodes between which flows are drawn
	places        []plotter.XY // by vertex; nil for a lattice whose relays, if any, are not drawn; y runs down
	period        plotter.XY   // how far it is once around a torus or the globe; infinite where there is no way around
	margin        float64      // the steps by which relays lie beyond the nodes

	isMap     bool            // whether the places follow from coordinates
	unlocated []clock.ActorID // the vertices of a map that have none

	moves map[[2]plotter.XY]int64 // the net number of jobs moved, from the lesser place to the greater
}

func newLayout(grid *results.Grid) *layout {
	l, size := &layout{grid: grid, block: 1, moves: map[[2]plotter.XY]int64{}}, len(grid.Nodes)
	l.period = plotter.XY{X: math.Inf(1), Y: math.Inf(1)}
	if degrees := coordinatesOf(grid); degrees != nil {
		l.onMap(degrees)
		return l
	}
	switch t := &grid.Topology; {
	case l.isRectangle():
		l.lattice = true
		l.columns = t.Width
		l.wraps = t.Kind == "torus"
	case l.isPicture():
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
	if l.wraps {
		l.period = plotter.XY{X: float64(l.columns), Y: float64(l.rows)}
	}
	if l.isPicture() {
		l.block = (max(l.columns, l.rows) + mostBlocks - 1) / mostBlocks
	} else if len(grid.Relays) > 0 {
		l.addRelays()
	}
	return l
}

func (l *layout) vertices() int { return len(l.grid.Nodes) + len(l.grid.Relays) }

func (l *layout) isRelay(vertex clock.ActorID) bool { return int(vertex) >= len(l.grid.Nodes) }

// isPicture reports whether the nodes are drawn as cells, without links or relays.
func (l *layout) isPicture() bool {
	return !l.isMap && (len(l.grid.Nodes) > mostDiscs || l.vertices() > mostOnMap)
}

// mostLinks returns how many links can be told apart.
func (l *layout) mostLinks() int { return max(800, 2*l.vertices()) }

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

func (l *layout) place(vertex clock.ActorID) plotter.XY {
	if l.places != nil {
		return l.places[vertex]
	}
	return plotter.XY{X: float64(int(vertex) % l.columns), Y: float64(int(vertex) / l.columns)}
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

// goesAround reports whether the shortest way between two places leaves the drawing at one edge and returns at the other.
func (l *layout) goesAround(from, to plotter.XY) bool {
	return math.Abs(to.X-from.X) > l.period.X/2 || math.Abs(to.Y-from.Y) > l.period.Y/2
}

// segments returns the lines that join two places: one line, or a stub at each end if the path around
// a torus or the globe is shorter.
func (l *layout) segments(from, to plotter.XY) [][2]plotter.XY {
	if !l.goesAround(from, to) {
		return [][2]plotter.XY{{from, to}}
	}
	dx, dy := math.Remainder(to.X-from.X, l.period.X), math.Remainder(to.Y-from.Y, l.period.Y)
	steps := 0.8 * float64(l.block)
	if l.isMap {
		steps = 1.4 // as far as its margin allows
	}
	stub := steps / max(math.Abs(dx), math.Abs(dy), 1e-9)
	dx, dy = dx*stub, dy*stub
	return [][2]plotter.XY{{from, {X: from.X + dx, Y: from.Y + dy}}, {{X: to.X - dx, Y: to.Y - dy}, to}}
}
