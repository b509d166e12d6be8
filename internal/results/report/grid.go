package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

const (
	mostFlows = 60
	mostLinks = 800
)

func (r *run) gridChart() *chart {
	l, flows := r.layout, r.layout.flows()
	c := &chart{
		Name: "grid", Title: "Load and migration", columns: 2, panelHeight: 3.7 * vg.Inch,
		scale: &scale{label: "Share of the node's capacity (%)", high: 100, colours: sequential},
		Caption: "On the left is the work submitted at each node, over what it can do until the grid's last submission. " +
			"On the right is how busy it was until the last finish.",
	}
	for i := range r.grid.Nodes {
		if load := 100 * r.load(i); load > c.scale.high {
			c.scale.high = min(25*math.Ceil(load/25), 200)
		}
	}
	if c.scale.high == 200 {
		c.scale.label = "Share of the node's capacity (%; the last colour is 200 or more)"
	}
	tooThin := func(f flow) bool { return 12*f.jobs < flows[0].jobs }
	drawn := slices.DeleteFunc(slices.Clone(flows[:min(len(flows), mostFlows)]), tooThin)
	load := func(node int) float64 { return 100 * r.load(node) }
	utilisation := func(node int) float64 { return 100 * r.grid.Nodes[node].Utilisation }
	c.panels = []*plot.Plot{
		l.panel("Work submitted", c.scale, load, nil),
		l.panel("Utilisation, and net migration", c.scale, utilisation, drawn),
	}
	if r.lastSubmit <= r.began {
		c.panels = c.panels[1:]
		c.columns = 1
		c.Caption = "How busy each node was. All jobs came at once."
	}
	if l.lattice && !l.isRectangle() {
		c.Caption += " The nodes are in rows by number, and their links are not drawn."
	}
	if len(flows) > 0 {
		c.Caption += " An arrow's width is the jobs that moved that way less those that moved back; " +
			"the widest is " + human.Count(flows[0].jobs, "job") + "."
		if l.block > 1 {
			c.Caption += fmt.Sprintf(" Arrows join squares of %d x %d nodes.", l.block, l.block)
		}
		if len(flows) > len(drawn) {
			c.Caption += fmt.Sprintf(" The largest %d of %d are drawn.", len(drawn), len(flows))
		}
	}
	if l.wraps {
		c.Caption += " Opposite edges are joined, and a way around them is drawn as a stub at each end."
	}
	return c
}

// A drawing is a layout on a canvas, at one scale in both directions.
type drawing struct {
	*layout
	canvas draw.Canvas
	step   vg.Length
}

func (d *drawing) at(p plotter.XY) vg.Point {
	fromCentre := vg.Point{X: vg.Length(p.X - float64(d.columns-1)/2), Y: vg.Length(float64(d.rows-1)/2 - p.Y)}
	return d.canvas.Center().Add(fromCentre.Scale(d.step))
}

func (l *layout) panel(title string, colours *scale, value func(node int) float64, flows []flow) *plot.Plot {
	p := newPanel("", "")
	p.Title.Text = title
	p.HideAxes()
	p.Add(painter(func(c draw.Canvas, _ func(x, y float64) vg.Point) {
		spare := vg.Length(0)
		if l.wraps {
			spare = 0.7 * vg.Length(l.block)
		}
		d := &drawing{l, c, min(c.Size().X/(vg.Length(l.columns)+spare), c.Size().Y/(vg.Length(l.rows)+spare), 90)}
		radius := min(0.3*d.step, 20)
		if len(l.grid.Nodes) > mostDiscs {
			radius = 1
			d.cells(colours, value)
		} else {
			radius = max(radius, 2.2)
			d.links(radius)
		}
		for _, f := range slices.Backward(flows) {
			width := 0.4 + min(3.4, d.step*vg.Length(l.block)/8+1)*vg.Length(f.jobs)/vg.Length(flows[0].jobs)
			for _, segment := range l.segments(f.from, f.to) {
				arrow(&c, vermilion, width, d.at(segment[0]), d.at(segment[1]), radius+1)
			}
		}
		if len(l.grid.Nodes) <= mostDiscs {
			d.discs(radius, colours, value)
		}
	}))
	return p
}

func (d *drawing) cells(colours *scale, value func(node int) float64) {
	pixels := max(600/max(d.columns, d.rows), 1)
	picture := raster(d.columns, d.rows, pixels, pixels, func(column, row int) color.NRGBA {
		if node := row*d.columns + column; node < len(d.grid.Nodes) {
			return colours.at(value(node))
		}
		return rgb(0xffffff)
	})
	bottomLeft := d.at(plotter.XY{X: -0.5, Y: float64(d.rows) - 0.5})
	topRight := d.at(plotter.XY{X: float64(d.columns) - 0.5, Y: -0.5})
	d.canvas.DrawImage(vg.Rectangle{Min: bottomLeft, Max: topRight}, picture)
}

func (d *drawing) links(radius vg.Length) {
	var lines [][]vg.Point
	for from := range clock.ActorID(len(d.grid.Nodes)) {
		for to := range d.grid.Graph.Links(from) {
			if int(to) >= len(d.grid.Nodes) {
				continue // A relay has no place.
			}
			for _, segment := range d.segments(d.place(from), d.place(to)) {
				if from < to {
					lines = append(lines, []vg.Point{d.at(segment[0]), d.at(segment[1])})
				}
			}
		}
	}
	if len(lines) <= mostLinks {
		d.canvas.StrokeLines(draw.LineStyle{Color: rgb(0xcfcfcf), Width: min(radius/8, 0.8)}, lines...)
	}
}

func (d *drawing) discs(radius vg.Length, colours *scale, value func(node int) float64) {
	for i, n := range d.grid.Nodes {
		at, colour := d.at(d.place(clock.ActorID(i))), colours.at(value(i))
		d.canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: colour, Radius: radius, Shape: draw.CircleGlyph{}}, at)
		d.canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: rgb(0x777777), Radius: radius, Shape: draw.RingGlyph{}}, at)
		style := centred(min(0.8*radius, 7.5), legibleOn(colour))
		// A node goes by its number where its name has no room.
		for _, label := range []string{n.Name, fmt.Sprint(i)} {
			if radius >= 6 && style.Width(label) < 1.9*radius {
				d.canvas.FillText(style, at, label)
				break
			}
		}
	}
}
