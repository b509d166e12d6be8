package report

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A painter draws on a panel, given the place of each point of its data.
type painter func(c draw.Canvas, at func(x, y float64) vg.Point)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	placeX, placeY := p.Transforms(&c)
	paint(c, func(x, y float64) vg.Point { return vg.Point{X: placeX(x), Y: placeY(y)} })
}

func fillBox(c *draw.Canvas, colour color.Color, from, to vg.Point) {
	c.SetColor(colour)
	c.Fill(vg.Rectangle{Min: from, Max: to}.Path())
}

// swatch is a legend's patch of colour.
type swatch struct{ color.Color }

func (s swatch) Thumbnail(c *draw.Canvas) { fillBox(c, s.Color, c.Min.Add(vg.Point{X: 6}), c.Max) }

// raster makes a picture from cells of so many pixels each, which keeps a viewer from blurring them.
// Row 0 is at the top.
func raster(columns, rows, cellWidth, cellHeight int, colour func(column, row int) color.NRGBA) image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, columns*cellWidth, rows*cellHeight))
	for row := range rows {
		for column := range columns {
			c := colour(column, row)
			for i := range cellWidth * cellHeight {
				picture.SetNRGBA(column*cellWidth+i%cellWidth, row*cellHeight+i/cellWidth, c)
			}
		}
	}
	return picture
}

// An interval is a mean with the ends of its confidence interval. If it has none, they equal the mean.
type interval struct{ mean, low, high float64 }

func exactly(x float64) interval { return interval{x, x, x} }

// An extent is the range of some intervals.
type extent struct {
	low, high               float64
	leastMean, greatestMean float64

	sizes     []float64 // how far each interval reaches away from 0, if it does
	leastSure float64   // the least size of an interval that does not include 0
}

func newExtent() extent {
	inf := math.Inf(1)
	return extent{low: inf, high: -inf, leastMean: inf, greatestMean: -inf, leastSure: inf}
}

func (e *extent) add(i interval) {
	if math.IsNaN(i.mean) {
		return
	}
	e.low = min(e.low, i.low)
	e.high = max(e.high, i.high)
	e.leastMean = min(e.leastMean, i.mean)
	e.greatestMean = max(e.greatestMean, i.mean)
	size := max(-i.low, i.high)
	if size > 0 {
		e.sizes = append(e.sizes, size)
	}
	if i.low > 0 || i.high < 0 {
		e.leastSure = min(e.leastSure, size)
	}
}

// resolution returns the least size that an axis has to make visible: that of every significant interval, and of half of
// them all. A finer scale would only magnify noise.
func (e *extent) resolution() float64 {
	if len(e.sizes) == 0 {
		return math.Inf(1)
	}
	return min(e.leastSure, slices.Sorted(slices.Values(e.sizes))[(len(e.sizes)-1)/2])
}

// spansDecades reports whether the small intervals would vanish on a linear axis that includes 0.
func (e *extent) spansDecades() bool { return max(-e.leastMean, e.greatestMean) > 50*e.resolution() }

// fitAroundZero sets an axis to the extent of some differences, with room on both sides of 0.
func (e *extent) fitAroundZero(a *plot.Axis) {
	if e.spansDecades() {
		makeSymlog(a, e.resolution(), e.low, e.high)
		return
	}
	low, high := min(e.low, 0), max(e.high, 0)
	room := cmp.Or((high-low)/20, 1)
	a.Min, a.Max = low-room, high+room
}

// fit sets an axis to the extent of a measure. If the means are far apart, the axis is logarithmic, and symmetric unless
// they are all positive. Otherwise it includes 0, and goes below that only for a negative mean, such as a bill at
// negative prices.
func (e *extent) fit(a *plot.Axis) {
	if e.leastMean > 0 && e.greatestMean > 10*e.leastMean {
		makeLogarithmic(a, max(e.low, e.leastMean/3)/1.15, e.high*1.15)
		return
	}
	if e.spansDecades() {
		makeSymlog(a, e.resolution(), min(e.leastMean, 0), e.high)
		return
	}
	a.Min, a.Max = 0, 1
	if e.high > 0 {
		a.Max = e.high * 1.05
	}
	if e.leastMean < 0 {
		a.Min = e.low * 1.05
		a.Max = max(e.high, 0) * 1.05
	}
}

// A series is points with their intervals.
type series struct {
	x, y   []interval
	style  int
	joined bool
	small  bool      // whether its marks are smaller than usual
	shift  vg.Length // how far to the right of its place it is drawn
	hollow []int     // the indexes of the points that rest on a saturated run
}

func (s *series) add(x, y interval) {
	s.x = append(s.x, x)
	s.y = append(s.y, y)
}

// Plot gives no cap to an interval that an axis cuts off, and leaves a gap for a mean that does not exist.
func (s *series) Plot(c draw.Canvas, p *plot.Plot) {
	line, glyph := seriesStyle(s.style)
	if s.small {
		glyph.Radius *= 0.55
	}
	whisker := draw.LineStyle{Color: line.Color, Width: 0.8}
	painter(func(c draw.Canvas, place func(x, y float64) vg.Point) {
		at := func(x, y float64) vg.Point {
			return place(min(max(x, p.X.Min), p.X.Max), min(max(y, p.Y.Min), p.Y.Max)).Add(vg.Point{X: s.shift})
		}
		arm := func(from vg.Point, x, y float64, tip vg.Point) {
			to := at(x, y)
			if from != to {
				c.StrokeLines(whisker, []vg.Point{from, to})
			}
			if whole := x >= p.X.Min && y >= p.Y.Min; whole && from != to {
				c.StrokeLines(whisker, []vg.Point{to.Sub(tip), to.Add(tip)})
			}
		}
		for i, x := range s.x {
			y := s.y[i]
			if math.IsNaN(x.mean + y.mean) {
				continue
			}
			if s.joined && i > 0 && !math.IsNaN(s.y[i-1].mean) {
				c.StrokeLines(line, []vg.Point{at(s.x[i-1].mean, s.y[i-1].mean), at(x.mean, y.mean)})
			}
			mean := at(x.mean, y.mean)
			arm(mean, x.low, y.mean, vg.Point{Y: 2.5})
			arm(mean, x.high, y.mean, vg.Point{Y: 2.5})
			arm(mean, x.mean, y.low, vg.Point{X: 2.5})
			arm(mean, x.mean, y.high, vg.Point{X: 2.5})
			if len(s.x) <= 60 {
				c.DrawGlyphNoClip(glyph, mean)
			}
		}
		for _, i := range s.hollow {
			drawHollow(&c, glyph, at(s.x[i].mean, s.y[i].mean))
		}
	}).Plot(c, p)
}

func (s *series) Thumbnail(c *draw.Canvas) {
	line, glyph := seriesStyle(s.style)
	if s.joined {
		c.StrokeLine2(line, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
	}
	c.DrawGlyphNoClip(glyph, c.Center())
}

// drawHollow draws the outline of a glyph, large enough to cover the filled one.
func drawHollow(c *draw.Canvas, glyph draw.GlyphStyle, at vg.Point) {
	glyph.Radius *= 1.5
	c.DrawGlyphNoClip(glyph, at)
	glyph.Radius *= 0.65
	glyph.Color = color.White
	c.DrawGlyphNoClip(glyph, at)
}

// saturatedKey is a legend's sample of a hollow mark.
type saturatedKey struct{}

func (saturatedKey) Thumbnail(c *draw.Canvas) {
	_, glyph := seriesStyle(0)
	glyph.Color = ink
	drawHollow(c, glyph, c.Center())
}

// curve is a line through many points.
func curve(points plotter.XYs, style int) *plotter.Line {
	line, _ := seriesStyle(style)
	return &plotter.Line{XYs: points, LineStyle: line}
}

// dashedLevel is a dashed line across a panel.
func dashedLevel(p *plot.Plot, y float64) painter {
	return func(c draw.Canvas, at func(x, y float64) vg.Point) {
		dashed := draw.LineStyle{Color: ink, Width: 0.7, Dashes: []vg.Length{3, 2}}
		c.StrokeLines(dashed, []vg.Point{at(p.X.Min, y), at(p.X.Max, y)})
	}
}

// arrow draws from one point towards another, leaving a gap at each end.
func arrow(c *draw.Canvas, colour color.Color, width vg.Length, from, to vg.Point, gap vg.Length) {
	way := to.Sub(from)
	length := vg.Length(math.Hypot(float64(way.X), float64(way.Y)))
	along := way.Scale(1 / length)
	gap = min(gap, length/3)
	head := min(3+1.3*width, length/3)
	across, tip := vg.Point{X: -along.Y, Y: along.X}.Scale(1.5+0.9*width), to.Sub(along.Scale(gap))
	neck := tip.Sub(along.Scale(head))
	c.StrokeLines(draw.LineStyle{Color: colour, Width: width}, []vg.Point{from.Add(along.Scale(gap)), neck})
	c.FillPolygon(colour, []vg.Point{tip, neck.Add(across), neck.Sub(across)})
}
