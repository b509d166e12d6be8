package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

var energyParts = []struct {
	name   string
	colour color.NRGBA
	of     func(*results.Node) float64
}{
	{"computing", blue, func(n *results.Node) float64 { return n.Computing }},
	{"idle", grey, func(n *results.Node) float64 { return n.Idle }},
	{"asleep", rgb(0x009e73), func(n *results.Node) float64 { return n.Asleep }},
	{"switching", orange, func(n *results.Node) float64 { return n.Switching }},
	{"down", ink, func(n *results.Node) float64 { return n.Down }},
	{"migration", rgb(0xcc79a7), func(n *results.Node) float64 { return n.Migration }},
}

func (r *run) energyChart() *chart {
	const mostNamed, mostBars = 48, 120
	unmetered := func(n results.Node) bool { return math.IsNaN(n.Energy) }
	metered := slices.DeleteFunc(slices.Clone(r.grid.Nodes), unmetered)
	most, names := 0.0, make([]string, len(metered))
	for i, n := range metered {
		most = max(most, n.Energy)
		names[i] = n.Name
	}
	unit, size := prefixed(most/3600, "Wh")
	p := withGrid(newPanel("Node", "Energy ("+unit+")"))
	c := &chart{
		Name: "energy", Title: "Energy by node", panels: []*plot.Plot{p}, panelHeight: 2.6 * vg.Inch,
		Caption: "From the grid's first submission to its last finish. " +
			"A host counts as computing for as long as it has any job.",
	}
	for _, part := range energyParts {
		if slices.ContainsFunc(metered, func(n results.Node) bool { return part.of(&n) > 0 }) {
			c.key(part.name, swatch{part.colour})
		}
	}
	nodesPerBar, gap := (len(metered)+mostBars-1)/mostBars, 0.12
	if len(metered) <= mostNamed {
		labelXAxis(p, names, chartWidth-60)
	} else {
		slices.SortStableFunc(metered, func(a, b results.Node) int { return cmp.Compare(b.Energy, a.Energy) })
		p.X.Label.Text = "Nodes, in order of energy"
		p.X.Min, p.X.Max = -0.5, float64(len(metered))
	}
	if nodesPerBar > 1 {
		c.Caption += fmt.Sprintf(" Each bar is the mean of %d nodes.", nodesPerBar)
	}
	if len(metered) < 4 {
		gap = 0.35
	}
	p.Y.Min, p.Y.Max = 0, cmp.Or(most/3600/size, 1)*1.03
	p.Add(painter(func(canvas draw.Canvas, at func(x, y float64) vg.Point) {
		left := -0.5
		for group := range slices.Chunk(metered, nodesPerBar) {
			width, below := float64(len(group)), 0.0
			for _, part := range energyParts {
				top := below
				for i := range group {
					top += part.of(&group[i]) / 3600 / size / width
				}
				if top > below {
					fillBox(&canvas, part.colour, at(left+gap*width, below), at(left+(1-gap)*width, top))
				}
				below = top
			}
			left += width
		}
	}))
	return c
}

func (r *run) energyTable() *Table {
	t := &Table{
		Name: "energy", Labels: 1,
		Header: []string{
			"Node", "Used here (kWh)", "Carbon (kg)", "Electricity bill",
			"Its jobs (kWh)", "Of that elsewhere", "Its jobs' carbon (kg)",
		},
		Note: "The first three are all that the node's hosts and resources used, and the last two of them include its " +
			"facility. The others are attributed to the jobs submitted at the node, wherever they ran.",
	}
	for _, n := range r.grid.Nodes[:min(len(r.grid.Nodes), mostRows)] {
		const kWh = human.KilowattHour
		t.addFigures(n.Name, n.Energy/kWh, n.Carbon/1000, n.EnergyCost,
			n.Origin.Energy/kWh, n.Origin.Elsewhere/kWh, n.Origin.Carbon/1000)
	}
	return t
}
