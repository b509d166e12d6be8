package report

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridweave/gridweave/clock"
)

var idleLink = rgb(0xcfcfcf)

// A drawing is a layout on a canvas, at one scale in both directions.
type drawing struct {
	*layout
	canvas draw.Canvas
	step   vg.Length
	radius vg.Length // of a node's disc
}

// panel returns a panel on which something is drawn in the layout's places.
func (l *layout) panel(title string, paint func(*drawing)) *plot.Plot {
	p := newPanel("", "")
	p.Title.Text = title
	p.HideAxes()
	p.Add(painter(func(c draw.Canvas, _ func(x, y float64) vg.Point) {
		spare := vg.Length(2 * l.margin)
		if l.wraps {
			spare += 0.7 * vg.Length(l.block)
		}
		step := min(c.Size().X/(vg.Length(l.columns)+spare), c.Size().Y/(vg.Length(l.rows)+spare), 90)
		d := &drawing{l, c, step, max(min(0.3*step, 20), 2.2)}
		switch {
		case l.isPicture():
			d.radius = 1
		case l.isMap:
			d.radius = min(0.32*step, 8)
		}
		paint(d)
	}))
	return p
}

func (d *drawing) at(p plotter.XY) vg.Point {
	fromCentre := vg.Point{X: vg.Length(p.X - float64(d.columns-1)/2), Y: vg.Length(float64(d.rows-1)/2 - p.Y)}
	return d.canvas.Center().Add(fromCentre.Scale(d.step))
}

func (d *drawing) radiusOf(vertex clock.ActorID) vg.Length {
	if d.isRelay(vertex) {
		return min(0.6*d.radius, 2.8)
	}
	return d.radius
}

func (d *drawing) cells(colour func(node int) color.NRGBA) {
	pixels := max(600/max(d.columns, d.rows), 1)
	picture := raster(d.columns, d.rows, pixels, pixels, func(column, row int) color.NRGBA {
		if node := row*d.columns + column; node < len(d.grid.Nodes) {
			return colour(node)
		}
		return rgb(0xffffff)
	})
	bottomLeft := d.at(plotter.XY{X: -0.5, Y: float64(d.rows) - 0.5})
	topRight := d.at(plotter.XY{X: float64(d.columns) - 0.5, Y: -0.5})
	d.canvas.DrawImage(vg.Rectangle{Min: bottomLeft, Max: topRight}, picture)
}

// links draws every link in grey, or none if there are too many.
func (d *drawing) links() {
	var lines vg.Path
	for from := range clock.ActorID(d.vertices()) {
		for to := range d.grid.Graph.Links(from) {
			if to < from {
				continue
			}
			for _, segment := range d.segments(d.place(from), d.place(to)) {
				lines.Move(d.at(segment[0]))
				lines.Line(d.at(segment[1]))
			}
		}
		if len(lines)/2 > d.mostLinks() {
			return
		}
	}
	if len(lines) > 0 {
		d.canvas.SetLineStyle(draw.LineStyle{Color: idleLink, Width: min(max(d.radius/8, 0.27), 0.8)})
		d.canvas.Stroke(lines)
	}
}

// marks draws the nodes as discs and the relays as diamonds, and names them as far as there is room.
func (d *drawing) marks(colour func(node int) color.NRGBA) {
	var unnamed []clock.ActorID
	for id := range clock.ActorID(d.vertices()) {
		at := d.at(d.place(id))
		if d.isRelay(id) {
			d.canvas.DrawGlyphNoClip(relayGlyph(d.radiusOf(id)), at)
			if d.vertices() <= mostDiscs {
				unnamed = append(unnamed, id)
			}
			continue
		}
		fill := colour(int(id))
		d.canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: fill, Radius: d.radius, Shape: draw.CircleGlyph{}}, at)
		d.canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: rgb(0x777777), Radius: d.radius, Shape: draw.RingGlyph{}}, at)
		if !d.nameInside(id, fill) && d.isMap && len(d.grid.Nodes) <= mostDiscs {
			unnamed = append(unnamed, id)
		}
	}
	d.namesBeside(unnamed)
}

func relayGlyph(radius vg.Length) draw.GlyphStyle {
	return draw.GlyphStyle{Color: ink, Radius: radius, Shape: polygon{{X: -1}, {Y: 1}, {X: 1}, {Y: -1}}}
}

// relayKey is a legend's sample of a relay.
type relayKey struct{}

func (relayKey) Thumbnail(c *draw.Canvas) { c.DrawGlyphNoClip(relayGlyph(2.8), c.Center()) }
