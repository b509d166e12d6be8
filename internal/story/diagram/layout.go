package diagram

import (
	"image"
	"image/color"
	"maps"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/story"
)

const (
	margin       = 8
	headerHeight = 20
	labelInset   = 8  // from a lifeline to a label
	bandPadding  = 3  // above and below what a band holds
	arrivalStep  = 5  // between the arrowheads that reach an actor at one instant
	loopWidth    = 24 // of an arrow that returns to its sender
)

// A drawing is a diagram that is being laid out, from the top down. The first lifeline is at x = 0 until it is framed.
type drawing struct {
	*story.Listing
	spell   func(string) string // makes users' text fit for the format
	actors  []clock.ActorID     // from left to right
	spacing int                 // between two lifelines

	instants []clock.Time
	tops     []int // of each instant's band, and then the bottom of the last
	paper    color.RGBA

	// Each lifeline, and each gap between two, is taken down to some y. Gap i lies to the left of lifeline i.
	lifelines, gaps []int
	left, right     int                    // how far the labels reach
	tails           map[*story.Line]point  // where each message has got to
	bends           map[*story.Line]int    // how far an arrow runs level before it turns, to pass above other labels
	fresh           map[side][]*story.Line // the arrows that start in the present band

	arrows, backings, markers []shape
	texts                     []text
}

// A side is the left or the right of a lifeline.
type side struct {
	column    int
	direction int // -1 for the left, and 1 for the right
}

func sideOf(column int, isLeft bool) side {
	if isLeft {
		return side{column, -1}
	}
	return side{column, 1}
}

func draw(s *story.Listing, spell func(string) string) *picture {
	actors := slices.Sorted(maps.Keys(s.Actors))
	events := eventsOf(s.Lines)
	d := &drawing{
		Listing: s, spell: spell, actors: actors, instants: instantsOf(events), tops: []int{margin + headerHeight + bandPadding},
		lifelines: make([]int, len(actors)), gaps: make([]int, len(actors)+1),
		tails: map[*story.Line]point{}, bends: map[*story.Line]int{},
	}
	d.chooseSpacing()
	for band, instant := range d.instants {
		d.paper = paperOf(band)
		d.fresh = map[side][]*story.Line{}
		for i := range d.lifelines {
			d.lifelines[i] = d.tops[band] + bandPadding
		}
		for ; len(events) > 0 && events[0].at == instant; events = events[1:] {
			d.place(events[0])
		}
		d.tops = append(d.tops, max(slices.Max(d.lifelines), d.tops[band]+leading+bandPadding)+bandPadding)
	}
	return d.frame()
}

func paperOf(band int) color.RGBA {
	if band%2 == 0 {
		return stripe
	}
	return white
}

// chooseSpacing keeps a diagram of up to four actors at about the width of a page.
func (d *drawing) chooseSpacing() {
	d.spacing = min(max(440/len(d.actors), 120), 220)
	for _, actor := range d.actors {
		d.spacing = max(d.spacing, nameStyle.width(d.heading(actor))+3*labelInset)
	}
}

func (d *drawing) heading(actor clock.ActorID) string { return shorten(d.spell(d.Name(actor))) }

func (d *drawing) place(e event) {
	column := slices.Index(d.actors, e.actor)
	switch {
	case e.role == arriving:
		d.placeArrival(e.line, column)
	case e.role == handling || !e.line.IsMessage():
		d.placeNote(e, column)
	default:
		d.placeSending(e, column)
	}
}

// placeNote writes outside the first lifeline, and to the right of any other.
func (d *drawing) placeNote(e event, column int) {
	l, mark, colour := d.note(e)
	top := d.placeLabel(l, sideOf(column, column == 0 && len(d.actors) > 1), 0)
	x, y := column*d.spacing, top+leading/2
	d.markers = append(d.markers, mark(x, y, colour)...)
	if e.role == handling {
		wait := shape{points: []point{d.tails[e.line], at(x, y)}, colour: blue, width: 2.5}
		d.arrows = append(d.arrows, wait)
	}
}

// placeSending writes a message's label just above the tail of its arrow, on the side of its receiver.
func (d *drawing) placeSending(e event, column int) {
	const roomForTail = 6
	m := e.line
	l := d.sendingLabel(m)
	if e.role == leaving {
		l = d.messageLabel(m.Subject+" leaves", "", blue)
	}
	s := sideOf(column, m.Peer < m.Actor)
	x := column * d.spacing
	y := d.placeLabel(l, s, roomForTail) + l.lines*leading + 2
	switch {
	case m.Kind == story.LostLine:
		end := x + s.direction*d.spacing*3/4
		d.arrows = append(d.arrows, dashed(vermilion, at(x, y), at(end, y+3)))
		d.markers = append(d.markers, cross(end, y+3, vermilion)...)
		d.right = max(d.right, end+labelInset)
	case e.role == leaving:
		waiting, aside := d.tails[m], float64(x+s.direction*labelInset/2)
		d.arrows = append(d.arrows, dashed(blue, waiting, point{aside, waiting.y}, point{aside, float64(y)}))
	}
	d.tails[m] = at(x, y)
	if e.at == m.Left {
		d.fresh[s] = append(d.fresh[s], m)
	}
}

// placeLabel writes beside a lifeline, below all that is on it and in that gap. It returns the label's top.
func (d *drawing) placeLabel(l label, s side, roomBelow int) int {
	for _, above := range d.fresh[s] {
		d.bends[above] = max(d.bends[above], min(labelInset+l.width+2, d.spacing*3/4))
	}
	column, toLeft := s.column, s.direction < 0
	gap, x := column+1, column*d.spacing+labelInset
	if toLeft {
		gap, x = column, column*d.spacing-labelInset-l.width
	}
	top := max(d.lifelines[column], d.gaps[gap])
	for _, t := range l.texts {
		if toLeft && l.lines > 1 {
			t.x = l.width - t.width(t.words)
		}
		t.x += x
		t.y += top + leading - 2
		d.texts = append(d.texts, t)
		// Other messages' arrows pass behind the words.
		d.backings = append(d.backings, box(image.Rect(t.x-1, t.y-leading+2, t.x+t.width(t.words)+1, t.y+2), d.paper))
	}
	d.left = min(d.left, x)
	d.right = max(d.right, x+l.width)
	d.lifelines[column] = top + l.lines*leading + roomBelow + 1
	d.gaps[gap] = d.lifelines[column]
	return top
}

func (d *drawing) placeArrival(m *story.Line, column int) {
	tip := at(column*d.spacing, d.lifelines[column]+arrivalStep/2)
	d.lifelines[column] += arrivalStep
	tail := d.tails[m]
	way := []point{tail, tip}
	if m.Actor == m.Peer {
		way = []point{tail, {tip.x + loopWidth, tail.y}, {tip.x + loopWidth, tip.y}, tip}
	} else if bend := d.bends[m]; bend > 0 {
		way = []point{tail, {tail.x + math.Copysign(float64(bend), tip.x-tail.x), tail.y}, tip}
	}
	d.arrows = append(d.arrows, line(blue, way...))
	d.markers = append(d.markers, arrowhead(way[len(way)-2], tip, blue))
	d.tails[m] = tip
}
