package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/clock"
)

// nameInside writes a node's name on its disc, and reports whether there was room. Except on a map, a node goes by its
// number where its name has none.
func (d *drawing) nameInside(node clock.ActorID, disc color.Color) bool {
	style, labels := centred(min(0.8*d.radius, 7.5), legibleOn(disc)), []string{d.grid.VertexName(node), fmt.Sprint(node)}
	least := vg.Length(6) // the radius below which a disc takes no text
	if d.isMap {
		style, labels, least = centred(6.5, legibleOn(disc)), labels[:1], 5
	}
	for _, label := range labels {
		if d.radius >= least && style.Width(label) < 1.9*d.radius {
			d.canvas.FillText(style, d.at(d.place(node)), label)
			return true
		}
	}
	return false
}

// namesBeside writes the names of some vertices next to them. It leaves out any that would cover a vertex or another name.
func (d *drawing) namesBeside(vertices []clock.ActorID) {
	var taken []vg.Rectangle
	for id := range clock.ActorID(d.vertices()) {
		taken = append(taken, boxAround(d.at(d.place(id)), vg.Point{X: d.radiusOf(id), Y: d.radiusOf(id)}))
	}
	for _, id := range vertices {
		style, name := centred(7, color.Black), shorten(d.grid.VertexName(id), 24)
		if d.isRelay(id) {
			style = centred(6, rgb(0x555555))
		}
		half, gap := vg.Point{X: style.Width(name)/2 + 0.5, Y: style.Font.Size / 2}, d.radiusOf(id)+0.7
		for _, side := range d.sidesOf(id) {
			centre := d.at(d.place(id)).Add(vg.Point{X: side.X * (gap + half.X), Y: side.Y * (gap + half.Y)})
			box := boxAround(centre, half)
			covers := func(other vg.Rectangle) bool { return overlap(box, other) }
			if d.canvas.Contains(box.Min) && d.canvas.Contains(box.Max) && !slices.ContainsFunc(taken, covers) {
				fillBox(&d.canvas, color.NRGBA{255, 255, 255, 170}, box.Min, box.Max) // so that no link hides the name
				d.canvas.FillText(style, centre, name)
				taken = append(taken, box)
				break
			}
		}
	}
}

// sidesOf returns the directions in which a vertex's name may stand, those farthest from its links first.
func (d *drawing) sidesOf(vertex clock.ActorID) []vg.Point {
	var bearings []float64
	for other := range d.grid.Graph.Links(vertex) {
		segment := d.segments(d.place(vertex), d.place(other))[0]
		way := d.at(segment[1]).Sub(d.at(segment[0]))
		bearings = append(bearings, math.Atan2(float64(way.Y), float64(way.X)))
	}
	clearance := func(side vg.Point) float64 {
		least := math.Pi / 3 // A wider angle is no better.
		for _, bearing := range bearings {
			least = min(least, math.Abs(math.Remainder(bearing-math.Atan2(float64(side.Y), float64(side.X)), 2*math.Pi)))
		}
		return least
	}
	sides := []vg.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: -1}}
	slices.SortStableFunc(sides, func(a, b vg.Point) int { return cmp.Compare(clearance(b), clearance(a)) })
	return sides
}

func boxAround(centre, half vg.Point) vg.Rectangle {
	return vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
}

func overlap(a, b vg.Rectangle) bool {
	return a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y
}
