package report

import (
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

const (
	mostOnMap = 2000 // vertices

	// A map has about this size in steps, and grows if it has more than roomyMap vertices.
	mapColumns, mapRows = 22, 15
	roomyMap            = 50
)

// coordinatesOf returns the longitudes, as X, and latitudes by which to draw a grid. It returns nil if they are too few to
// give the grid a shape, or if the grid is too large for a map.
func coordinatesOf(grid *results.Grid) map[clock.ActorID]plotter.XY {
	degrees, distinct, nodes := map[clock.ActorID]plotter.XY{}, map[plotter.XY]bool{}, 0
	for _, v := range grid.Topology.Vertices {
		if v.Latitude == nil || v.Longitude == nil {
			continue
		}
		id, _ := grid.FindVertex(v.Name)
		degrees[id] = plotter.XY{X: math.Mod(*v.Longitude+360, 360), Y: *v.Latitude}
		distinct[degrees[id]] = true
		if int(id) < len(grid.Nodes) {
			nodes++
		}
	}
	relays := len(degrees) - nodes
	enough := 2*nodes >= len(grid.Nodes) || relays > 1 && 2*relays >= len(grid.Relays)
	if !enough || len(distinct) < 2 || len(grid.Nodes)+len(grid.Relays) > mostOnMap {
		return nil
	}
	return degrees
}

// westernEdge returns the longitude that follows the widest gap, so that a network around the Pacific stays in one piece.
func westernEdge(degrees map[clock.ActorID]plotter.XY) (west float64) {
	var longitudes []float64
	for _, p := range degrees {
		longitudes = append(longitudes, p.X)
	}
	slices.Sort(longitudes)
	widest, before := 0.0, longitudes[len(longitudes)-1]-360
	for _, longitude := range longitudes {
		if longitude-before > widest {
			west, widest = longitude, longitude-before
		}
		before = longitude
	}
	return west
}

// onMap places the vertices by an equirectangular projection that is true to scale at their middle latitude.
func (l *layout) onMap(degrees map[clock.ActorID]plotter.XY) {
	west := westernEdge(degrees)
	fromWest := func(p plotter.XY) float64 { return math.Mod(p.X-west+360, 360) }
	width, south, north := 0.0, 90.0, -90.0
	for _, p := range degrees {
		width = max(width, fromWest(p))
		south, north = min(south, p.Y), max(north, p.Y)
	}
	squeeze := math.Cos((south + north) / 2 * math.Pi / 180)
	growth := max(math.Sqrt(float64(l.vertices())/roomyMap), 1)
	stepsPerDegree := growth / max(width*squeeze/mapColumns, (north-south)/mapRows, 1e-9)

	l.isMap = true
	l.period.X = 360 * squeeze * stepsPerDegree
	l.places = make([]plotter.XY, l.vertices())
	var located []*plotter.XY
	for id := range clock.ActorID(l.vertices()) {
		if p, known := degrees[id]; known {
			l.places[id] = plotter.XY{X: fromWest(p) * squeeze * stepsPerDegree, Y: (north - p.Y) * stepsPerDegree}
			located = append(located, &l.places[id])
		} else {
			l.unlocated = append(l.unlocated, id)
		}
	}
	pushApart(located)
	room := newRoom(0.95)
	for _, p := range located {
		*p = room.take(*p)
	}
	l.besideNeighbours(l.unlocated, room)
	l.frame()
}

// frame fits the drawing around the places, with a margin for names.
func (l *layout) frame() {
	left, right, top, bottom := plotter.XYRange(plotter.XYs(l.places))
	l.columns = int(math.Ceil(right-left)) + 3
	l.rows = int(math.Ceil(bottom-top)) + 2
	for i := range l.places {
		l.places[i].X += (float64(l.columns-1) - left - right) / 2
		l.places[i].Y += (float64(l.rows-1) - top - bottom) / 2
	}
}
