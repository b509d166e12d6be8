package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/nodes"
)

const (
	mostPanels = 12
	mostLines  = 10
)

// A sweep is an outcome, seen as a grid of cells.
type sweep struct {
	*experiment.Outcome
	baselineAxis int   // the baseline's axis, or -1
	others       []int // the other axes that vary, in order
}

func describeSweep(p *page, o *experiment.Outcome, shown []measure) {
	s := &sweep{Outcome: o, baselineAxis: o.Axes.Find(o.BaselinePath)}
	for i, a := range o.Axes {
		if i != s.baselineAxis && len(a.Values) > 1 {
			s.others = append(s.others, i)
		}
	}
	p.Title = "A sweep of " + human.List(o.Paths)
	p.Subtitle = fmt.Sprintf("%s, each for %s from %d",
		human.Count(len(o.Settings), "combination"), human.Count(o.Seeds, "seed"), o.FirstSeed)
	var maps, lines []*chart
	for _, m := range shown {
		if c := s.gainChart(m); c != nil {
			maps = append(maps, c)
		}
		lines = append(lines, s.lineChart(m))
	}
	p.add("Gain over the baseline", "", maps...)
	p.add("Means", "", lines...)
	p.Sections = append(p.Sections, section{Title: "All combinations", Tables: []*Table{sweepTable(o, shown)}})
	describeSweepCounters(p, o)
}

// facets returns a cell for each combination of the axes that a chart does not draw.
func (s *sweep) facets(drawn ...int) (cells []int) {
	for cell := range s.Settings {
		if !slices.ContainsFunc(drawn, func(axis int) bool { return axis >= 0 && s.Axes.Index(cell, axis) > 0 }) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// fixed names a cell's values of the axes that vary but are not drawn.
func (s *sweep) fixed(cell int, drawn ...int) string {
	var parts []string
	for i, a := range s.Axes {
		if len(a.Values) > 1 && !slices.Contains(drawn, i) {
			parts = append(parts, a.Path+" = "+s.Settings[cell].Values[i])
		}
	}
	return shorten(strings.Join(parts, ", "), 56)
}

// arrange gives a chart room for so many panels, and returns how many it shows and their width.
func (c *chart) arrange(panels int) (shown int, width vg.Length) {
	if panels > mostPanels {
		c.Caption += fmt.Sprintf(" These are the first %d of %d panels; the table has the rest.", mostPanels, panels)
	}
	c.columns = min(panels, 2)
	c.panelHeight = 3.2 * vg.Inch
	if panels > 1 {
		c.panelHeight = 2.4 * vg.Inch
	}
	return min(panels, mostPanels), chartWidth/vg.Length(c.columns) - 70
}

// lineAxes chooses the axis that runs along a line chart, and the axis that has a line for each value.
// The first is the one with the most values, and one of numbers if there is any. The second is the
// baseline's axis, or else the next in that order, or -1 for a single line.
func (s *sweep) lineAxes() (along, by int) {
	axes := slices.Clone(s.others)
	slices.SortStableFunc(axes, func(a, b int) int {
		rank := func(axis int) int {
			if _, ok := amounts(s.Axes[axis].Values); ok {
				return 1<<30 + len(s.Axes[axis].Values)
			}
			return len(s.Axes[axis].Values)
		}
		return cmp.Compare(rank(b), rank(a))
	})
	if s.baselineAxis >= 0 {
		axes = slices.Insert(axes, min(1, len(axes)), s.baselineAxis)
	}
	axes = append(axes, -1, -1)
	return max(axes[0], 0), axes[1]
}

func (s *sweep) lineChart(m measure) *chart {
	along, by := s.lineAxes()
	c := &chart{
		Name: string(m.name), Title: m.title + " by " + s.Axes[along].Path,
		Caption: m.explain() + " " + intervalCaption,
	}
	lines := []int{0}
	if by >= 0 {
		lines = evenIndexes(len(s.Axes[by].Values), mostLines)
		if all := len(s.Axes[by].Values); all > mostLines {
			c.Caption += fmt.Sprintf(" The lines are for %d of the %d values.", mostLines, all)
		}
	}
	facets, values := s.facets(along, by), newExtent()
	shown, width := c.arrange(len(facets))
	for _, facet := range facets[:shown] {
		p := withGrid(newPanel(s.Axes[along].Path, m.title))
		p.Title.Text = s.fixed(facet, along, by)
		order, places, ordered := place(p, s.Axes[along].Values, width)
		for style, index := range lines {
			line, first := &series{style: style, joined: ordered}, facet
			if by >= 0 {
				first = s.Axes.With(facet, by, index)
				if facet == facets[0] {
					c.key(s.Axes[by].Path+" = "+s.Axes[by].Values[index], line)
				}
			}
			for k, i := range order {
				line.add(exactly(places[k]), m.of(&s.Settings[s.Axes.With(first, along, i)]))
				values.add(line.y[k])
			}
			p.Add(line)
		}
		c.panels = append(c.panels, p)
	}
	for _, p := range c.panels {
		values.fit(&p.Y)
	}
	return c
}

// evenIndexes returns at most most of the indexes below all, evenly spaced from the first to the last.
func evenIndexes(all, most int) (indexes []int) {
	for i := range min(all, most) {
		indexes = append(indexes, i*(all-1)/max(min(all, most)-1, 1))
	}
	return indexes
}

// amounts reads values that are all numbers, durations, sizes or rates.
func amounts(values []string) (all []float64, ok bool) {
	for _, text := range values {
		var (
			duration clock.Duration
			size     nodes.Bytes
			rate     nodes.Bandwidth
		)
		x, err := strconv.ParseFloat(text, 64)
		switch {
		case err == nil:
		case duration.UnmarshalText([]byte(text)) == nil:
			x = duration.Seconds()
		case size.UnmarshalText([]byte(text)) == nil:
			x = float64(size)
		case rate.UnmarshalText([]byte(text)) == nil:
			x = float64(rate)
		default:
			return nil, false
		}
		all = append(all, x)
	}
	return all, true
}

// ascending returns the indexes of some values and their texts, in order of amount if they have one.
func ascending(values []string) (order []int, labels []string) {
	order = evenIndexes(len(values), len(values))
	if all, ok := amounts(values); ok {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(all[a], all[b]) })
	}
	for _, i := range order {
		labels = append(labels, values[i])
	}
	return order, labels
}

// place lays values along a panel's x axis: to scale where their labels then have room, and else at
// equal steps. It returns their indexes from the left, their places, and whether they are amounts.
func place(p *plot.Plot, values []string, width vg.Length) (order []int, places []float64, ordered bool) {
	order, labels := ascending(values)
	places, ordered = amounts(labels)
	toScale := ordered && len(places) > 1
	span := 0.0
	if toScale {
		span = places[len(places)-1] - places[0]
	}
	for i := 1; i < len(places) && toScale; i++ {
		toScale = span > 0 && (places[i]-places[i-1])*5*float64(len(places)) >= span
	}
	if !toScale {
		labelXAxis(p, labels, width)
		if ordered && len(labels) > 2 {
			p.X.Label.Text += " (not to scale)"
		}
		places = places[:0]
		for i := range labels {
			places = append(places, float64(i))
		}
		return order, places, ordered
	}
	var ticks plot.ConstantTicks
	for i, x := range places {
		last := len(ticks) - 1
		if last < 0 || vg.Length((x-ticks[last].Value)/span)*width > p.X.Tick.Label.Width(labels[i])+8 {
			ticks = append(ticks, plot.Tick{Value: x, Label: labels[i]})
		}
	}
	p.X.Tick.Marker = ticks
	p.X.Min, p.X.Max = places[0]-span/30, places[len(places)-1]+span/30
	return order, places, true
}
