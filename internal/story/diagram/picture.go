package diagram

import (
	"image"
	"image/color"
	"math"
)

// A picture is what both formats draw, in this order: the shapes, and then the texts. Its y axis points down.
type picture struct {
	size   image.Point
	shapes []shape
	texts  []text
}

// A shape is a line through some points, or the area that they enclose if it has no width.
type shape struct {
	points []point
	colour color.RGBA
	width  float64
	dashed bool
}

// A point may lie between whole points, as an arrowhead's corners do.
type point struct{ x, y float64 }

func at(x, y int) point { return point{float64(x), float64(y)} }

// A text is one line, placed by the left end of its baseline.
type text struct {
	style
	x, y  int
	words string
}

var (
	white  = color.RGBA{0xff, 0xff, 0xff, 0xff}
	stripe = color.RGBA{0xf4, 0xf4, 0xf4, 0xff}
	silver = color.RGBA{0xbb, 0xbb, 0xbb, 0xff}
	grey   = color.RGBA{0x5c, 0x5c, 0x5c, 0xff}
	ink    = color.RGBA{0x22, 0x22, 0x22, 0xff}

	// These are after Okabe and Ito's colours, as in the reports. Shapes say the same, for printing in grey.
	blue      = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	green     = color.RGBA{0x00, 0x7a, 0x59, 0xff}
	vermilion = color.RGBA{0xc4, 0x4e, 0x00, 0xff}
)

func box(r image.Rectangle, colour color.RGBA) shape {
	corners := []point{at(r.Min.X, r.Min.Y), at(r.Max.X, r.Min.Y), at(r.Max.X, r.Max.Y), at(r.Min.X, r.Max.Y)}
	return shape{points: corners, colour: colour}
}

func line(colour color.RGBA, points ...point) shape {
	return shape{points: points, colour: colour, width: 1}
}

func dashed(colour color.RGBA, points ...point) shape {
	return shape{points: points, colour: colour, width: 1, dashed: true}
}

// arrowhead has its tip at the second point.
func arrowhead(from, tip point, colour color.RGBA) shape {
	const length, halfWidth = 7, 2.5
	dx, dy := tip.x-from.x, tip.y-from.y
	distance := math.Sqrt(float64(dx*dx) + float64(dy*dy))
	dx, dy = dx/distance, dy/distance
	base := point{tip.x - float64(length*dx), tip.y - float64(length*dy)}
	side := point{float64(halfWidth * dy), float64(-halfWidth * dx)}
	return shape{points: []point{tip, {base.x + side.x, base.y + side.y}, {base.x - side.x, base.y - side.y}}, colour: colour}
}

// A marker gives the shapes of a small sign at a place.
type marker func(x, y int, colour color.RGBA) []shape

func cross(x, y int, colour color.RGBA) []shape {
	return []shape{
		{points: []point{at(x-3, y-3), at(x+3, y+3)}, colour: colour, width: 1.5},
		{points: []point{at(x-3, y+3), at(x+3, y-3)}, colour: colour, width: 1.5},
	}
}

func square(x, y int, colour color.RGBA) []shape {
	return []shape{box(image.Rect(x-3, y-3, x+3, y+3), colour)}
}

func bar(x, y int, colour color.RGBA) []shape {
	return []shape{box(image.Rect(x-4, y-1, x+4, y+1), colour)}
}

func triangle(x, y int, colour color.RGBA) []shape {
	return []shape{{points: []point{at(x-4, y-3), at(x+4, y-3), at(x, y+4)}, colour: colour}}
}

func diamond(x, y int, colour color.RGBA) []shape {
	withRadius := func(r int) []point { return []point{at(x-r, y), at(x, y-r), at(x+r, y), at(x, y+r)} }
	return []shape{{points: withRadius(4), colour: colour}, {points: withRadius(2), colour: white}}
}
