package report

import (
	"math"

	"gonum.org/v1/plot/plotter"

	"github.com/gridweave/gridweave/clock"
)

// A room hands out places that are far enough apart for the link between two discs to show.
type room struct {
	taken map[[2]int][]plotter.XY // by square of one step
	tries map[plotter.XY]int      // how far the search around each wanted place has gone
	gap   float64                 // in steps; at most 1
}

func newRoom(gap float64) *room {
	return &room{taken: map[[2]int][]plotter.XY{}, tries: map[plotter.XY]int{}, gap: gap}
}

func squareOf(p plotter.XY) [2]int { return [2]int{int(math.Floor(p.X)), int(math.Floor(p.Y))} }

func (r *room) occupy(p plotter.XY) { r.taken[squareOf(p)] = append(r.taken[squareOf(p)], p) }

func (r *room) isFree(p plotter.XY) bool {
	square := squareOf(p)
	for i := range 9 {
		for _, q := range r.taken[[2]int{square[0] + i%3 - 1, square[1] + i/3 - 1}] {
			if math.Hypot(p.X-q.X, p.Y-q.Y) < r.gap {
				return false
			}
		}
	}
	return true
}

// take occupies the first free place on a spiral around the wanted one.
func (r *room) take(wanted plotter.XY) plotter.XY {
	const goldenAngle, pitch = 2.399963, 0.15
	for ; ; r.tries[wanted]++ {
		try := float64(r.tries[wanted])
		sin, cos := math.Sincos(try * goldenAngle)
		distance := pitch * math.Sqrt(try)
		if p := (plotter.XY{X: wanted.X + distance*cos, Y: wanted.Y + distance*sin}); r.isFree(p) {
			r.occupy(p)
			return p
		}
	}
}

// pushApart moves close places to about a step from each other. Both give way, so that the northern one stays to the north.
// It leaves equal places as they are.
func pushApart(places []*plotter.XY) {
	const rounds = 20
	for range rounds {
		for i, p := range places {
			for _, q := range places[:i] {
				dx, dy := p.X-q.X, p.Y-q.Y
				if square := dx*dx + dy*dy; square > 0 && square < 1 {
					push := (1/math.Sqrt(square) - 1) / 4
					*p = plotter.XY{X: p.X + push*dx, Y: p.Y + push*dy}
					*q = plotter.XY{X: q.X - push*dx, Y: q.Y - push*dy}
				}
			}
		}
	}
}

// besideNeighbours places the vertices that have no place yet, each amid those that it is linked to. One that no way joins
// to a placed vertex goes to the top left.
func (l *layout) besideNeighbours(rest []clock.ActorID, room *room) {
	unplaced := map[clock.ActorID]bool{}
	for _, id := range rest {
		unplaced[id] = true
	}
	// The rounds after the last vertex has been reached even out chains of them.
	const evenings = 20
	for idle := 0; idle < evenings; idle++ {
		for _, id := range rest {
			middle, found := l.amidNeighbours(id, unplaced)
			if !found {
				continue
			}
			l.places[id] = middle
			if unplaced[id] {
				delete(unplaced, id)
				idle = 0
			}
		}
	}
	for _, id := range rest {
		l.places[id] = room.take(l.places[id])
	}
}

// amidNeighbours returns the mean place of a vertex's neighbours. It leaves out those beyond the drawing's edge from the first.
func (l *layout) amidNeighbours(id clock.ActorID, unplaced map[clock.ActorID]bool) (_ plotter.XY, found bool) {
	var first, sum plotter.XY
	count := 0.0
	for other := range l.grid.Graph.Links(id) {
		p := l.places[other]
		if unplaced[other] || count > 0 && l.isMap && l.goesAround(first, p) {
			continue
		}
		if count == 0 {
			first = p
		}
		sum = plotter.XY{X: sum.X + p.X, Y: sum.Y + p.Y}
		count++
	}
	return plotter.XY{X: sum.X / count, Y: sum.Y / count}, count > 0
}

// addRelays gives the relays their places among nodes that have theirs.
func (l *layout) addRelays() {
	const gap = 0.45 // A relay fits between two nodes.
	room, places := newRoom(gap), make([]plotter.XY, l.vertices())
	var relays []clock.ActorID
	for id := range clock.ActorID(l.vertices()) {
		if l.isRelay(id) {
			relays = append(relays, id)
		} else {
			places[id] = l.place(id)
			room.occupy(places[id])
		}
	}
	l.places = places
	l.besideNeighbours(relays, room)
	// Crowded relays may have been pushed over an edge. The drawing grows on both sides, to keep its centre.
	left, right, top, bottom := plotter.XYRange(plotter.XYs(l.places))
	over := max(-left, -top, right-float64(l.columns-1), bottom-float64(l.rows-1))
	l.margin = max(over, 0)
}
