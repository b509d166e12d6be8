package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/internal/numbers/human"
)

const mostFlows = 60

func (r *run) gridChart() *chart {
	l, flows := r.layout, r.layout.flows()
	columns, first, second := 2, "On the left", "On the right"
	if l.isMap { // Its names need the whole width.
		columns, first, second = 1, "Above", "Below"
	}
	c := &chart{
		Name: "grid", Title: "Load and migration", columns: columns, panelHeight: l.panelHeight(),
		scale: &scale{label: "Share of the node's capacity (%)", high: 100, colours: sequential},
		Caption: first + " is the work submitted at each node, over what it can do until the grid's last submission. " +
			second + " is how busy it was until the last finish.",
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
		l.nodePanel("Work submitted", c.scale, load, nil),
		l.nodePanel("Utilisation, and net migration", c.scale, utilisation, drawn),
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
	l.explain(c)
	return c
}

// nodePanel colours the nodes by a value, and draws some flows between them.
func (l *layout) nodePanel(title string, colours *scale, value func(node int) float64, flows []flow) *plot.Plot {
	colour := func(node int) color.NRGBA { return colours.at(value(node)) }
	return l.panel(title, func(d *drawing) {
		if l.isPicture() {
			d.cells(colour)
		} else {
			d.links()
		}
		for _, f := range slices.Backward(flows) {
			width := 0.4 + min(3.4, d.step*vg.Length(l.block)/8+1)*vg.Length(f.jobs)/vg.Length(flows[0].jobs)
			for _, segment := range l.segments(f.from, f.to) {
				arrow(&d.canvas, vermilion, width, d.at(segment[0]), d.at(segment[1]), d.radius+1)
			}
		}
		if !l.isPicture() {
			d.marks(colour)
		}
	})
}

// panelHeight returns the height of a panel that has a chart's whole width.
func (l *layout) panelHeight() vg.Length {
	if !l.isMap {
		return 3.7 * vg.Inch
	}
	const title = 0.4 * vg.Inch
	return min(chartWidth*vg.Length(l.rows)/vg.Length(l.columns)+title, 5*vg.Inch)
}

// explain tells a chart's reader what is not plain from the drawing.
func (l *layout) explain(c *chart) {
	if len(l.grid.Relays) > 0 && !l.isPicture() {
		c.key("relay", relayKey{})
	}
	if l.wraps {
		c.Caption += " Opposite edges are joined, and a way around them is drawn as a stub at each end."
	}
	if !l.isMap {
		return
	}
	c.Caption += " Places are by their coordinates, and moved apart where they would touch."
	if left, right, _, _ := plotter.XYRange(plotter.XYs(l.places)); right-left > l.period.X/2 {
		c.Caption += " A way around the back of the globe is drawn as a stub at each end."
	}
	const mostNamed = 6
	var names []string
	for _, id := range l.unlocated[:min(len(l.unlocated), mostNamed)] {
		names = append(names, l.grid.VertexName(id))
	}
	if others := len(l.unlocated) - len(names); others > 0 {
		names = append(names, human.Count(others, "other"))
	}
	if names != nil {
		c.Caption += " Without coordinates, and so set near their neighbours: " + human.List(names) + "."
	}
}
