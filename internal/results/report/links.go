package report

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// A linkLoad is a row of link-load.csv, which is one direction of a link.
type linkLoad struct {
	from, to           clock.ActorID
	bandwidth          nodes.Bandwidth
	moves              int64
	bytes, utilisation float64
}

// linkLoads are the directions that carried data, the busiest first.
type linkLoads struct {
	run   *run
	loads []linkLoad
}

// describeNetwork adds nothing if no data moved, or if the folder is older than the table of links.
func describeNetwork(p *page, stored *results.Stored, r *run) error {
	if !stored.Has(results.LinksFile) || r.summary.Network == nil {
		return nil
	}
	l, err := readLinkLoads(stored, r)
	if err != nil || len(l.loads) == 0 {
		return err
	}
	if overloaded := l.overloaded(); overloaded > 0 {
		p.Findings = append(p.Findings, l.overloadFinding(overloaded))
	}
	p.Sections = append(p.Sections, section{
		Title: "The network", Tables: []*Table{r.transits.table(), l.table()}, Charts: []*chart{l.chart(), r.transits.chart()},
	})
	return nil
}

func readLinkLoads(stored *results.Stored, r *run) (*linkLoads, error) {
	l := &linkLoads{run: r}
	err := stored.Each(results.LinksFile, func(row *results.Reader) {
		from, hasFrom := r.grid.FindVertex(row.Text("from"))
		to, hasTo := r.grid.FindVertex(row.Text("to"))
		if !hasFrom || !hasTo {
			row.Failf("%q or %q is no node or relay", row.Text("from"), row.Text("to"))
		}
		load := linkLoad{
			from: from, to: to, bandwidth: nodes.Bandwidth(row.Int("bandwidth")),
			moves: row.Int("moves"), bytes: row.Number("bytes"), utilisation: row.Number("utilisation"),
		}
		if load.bytes > 0 && load.utilisation >= 0 {
			l.loads = append(l.loads, load)
		}
	})
	slices.SortStableFunc(l.loads, func(a, b linkLoad) int { return cmp.Compare(b.utilisation, a.utilisation) })
	return l, err
}

// overloaded returns how many directions were offered more than they can carry, which only happens without sharing.
func (l *linkLoads) overloaded() (count int) {
	for count < len(l.loads) && l.loads[count].utilisation > 1 {
		count++
	}
	return count
}

func (l *linkLoads) overloadFinding(overloaded int) string {
	worst, grid := l.loads[0], l.run.grid
	text := fmt.Sprintf("The link from %s to %s was offered %s of what it can carry",
		grid.VertexName(worst.from), grid.VertexName(worst.to), human.Percent(worst.utilisation))
	if overloaded > 1 {
		text += fmt.Sprintf(", and is the worst of %s that were offered too much (counting each direction)",
			human.Count(overloaded, "link"))
	}
	return text + ". Sharing is off, so these results make moving jobs look cheaper than this network would allow."
}

func (l *linkLoads) table() *Table {
	const most = 10
	t := &Table{
		Name: "links", Labels: 2, Header: []string{"From", "To", "Bandwidth", "Moves", "Data", "Utilisation (%)"},
		Note: "The busiest links, with a row for each direction. Utilisation is the data over what the link could carry in the run.",
	}
	if len(l.loads) > most {
		t.Note += fmt.Sprintf(" These are %d of %s; %s has all.", most, humanize.Comma(int64(len(l.loads))), results.LinksFile)
	}
	for _, load := range l.loads[:min(len(l.loads), most)] {
		t.Rows = append(t.Rows, []string{
			l.run.grid.VertexName(load.from), l.run.grid.VertexName(load.to), withPrefix(float64(load.bandwidth), "bit/s"),
			humanize.Comma(load.moves), withPrefix(load.bytes, "B"), figure(100 * load.utilisation),
		})
	}
	return t
}

func withPrefix(amount float64, unit string) string {
	value, prefix := humanize.ComputeSI(amount)
	return human.Figure(value) + " " + prefix + unit
}

func (l *linkLoads) chart() *chart {
	layout := l.run.layout
	c := &chart{
		Name: "links", Title: "The load on the links", panelHeight: layout.panelHeight(),
		// The palest colour is left out, since a line in it could not be seen.
		scale: &scale{label: "Utilisation of the link (%)", high: 100, colours: sequential[1:]},
	}
	if busiest := 100 * l.loads[0].utilisation; busiest > 0 {
		c.scale.high = min(busiest, 100)
	}
	colour := func(load linkLoad) color.NRGBA {
		if load.utilisation > 1 {
			return vermilion
		}
		return c.scale.at(100 * load.utilisation)
	}
	c.key("carried no data", swatch{idleLink})
	if l.overloaded() > 0 {
		c.key("offered more than it can carry", swatch{vermilion})
	}
	if layout.isPicture() {
		c.Caption = "A cell is a node, in the colour of its busiest link in either direction."
		if !layout.isRectangle() {
			c.Caption += " The nodes are in rows by number."
		}
		if len(l.run.grid.Relays) > 0 {
			c.Caption += " Links between two relays are only in the table."
		}
		c.panels = []*plot.Plot{layout.panel("", func(d *drawing) { l.drawCells(d, colour) })}
		return c
	}
	drawn := l.loads[:min(len(l.loads), 2*layout.mostLinks())]
	c.Caption = "Each half of a link shows the data that left from that end. A busier link is darker and wider."
	if len(drawn) < len(l.loads) {
		c.Caption += fmt.Sprintf(" The busiest %d of %d halves are coloured.", len(drawn), len(l.loads))
	}
	layout.explain(c)
	if !layout.isMap {
		c.panelHeight = 5 * vg.Inch
	}
	c.panels = []*plot.Plot{layout.panel("", func(d *drawing) {
		if !d.isMap {
			d.radius *= 0.72 // The links of a ring would hardly show between its discs.
		}
		d.links()
		for _, load := range slices.Backward(drawn) {
			share := min(100*load.utilisation/c.scale.high, 1)
			width := min(d.radius/3, 1) + min(d.radius, 3.5)*vg.Length(share)
			d.halfLink(load.from, load.to, draw.LineStyle{Color: colour(load), Width: width})
		}
		if len(d.grid.Nodes) > mostDiscs {
			d.radius /= 2.5 // So many discs would hide the links.
		}
		d.marks(func(int) color.NRGBA { return rgb(0xffffff) })
	})}
	return c
}

func (l *linkLoads) drawCells(d *drawing, colour func(linkLoad) color.NRGBA) {
	colours := slices.Repeat([]color.NRGBA{idleLink}, d.vertices())
	for _, load := range slices.Backward(l.loads) {
		colours[load.from] = colour(load)
		colours[load.to] = colour(load)
	}
	d.cells(func(node int) color.NRGBA { return colours[node] })
}

// halfLink draws a link from one end to its middle or, if it goes around the drawing, the stub at that end.
func (d *drawing) halfLink(from, to clock.ActorID, style draw.LineStyle) {
	segments := d.segments(d.place(from), d.place(to))
	start, end := segments[0][0], segments[0][1]
	if len(segments) == 1 {
		end = plotter.XY{X: (start.X + end.X) / 2, Y: (start.Y + end.Y) / 2}
	}
	d.canvas.StrokeLines(style, []vg.Point{d.at(start), d.at(end)})
}
