package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/internal/experiment"
)

const mostLines = 10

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

// A lineChart draws one measure of a sweep. Each facet has a panel of means and, under it, one of paired differences.
type lineChart struct {
	*sweep
	measure   measure
	along, by int
	x         sortedAxis
	lines     []int     // the indexes of the values of by that are drawn
	facets    []int     // the first cell of each facet that is drawn
	width     vg.Length // of a panel's data
	saturated bool      // whether some point has been marked as saturated
}

func (s *sweep) lineChart(m measure) *chart {
	l := &lineChart{sweep: s, measure: m, lines: []int{0}}
	l.along, l.by = s.lineAxes()
	l.x = sortAxis(s.Axes[l.along], s.Labels)
	c := &chart{
		Name: m.fileName(), Title: m.title + " by " + s.Labels.Axis(s.Axes[l.along]),
		Caption: m.explain() + " " + intervalCaption + precisionCaption(m), aligned: true, panelHeight: 2.3 * vg.Inch,
	}
	if l.by >= 0 {
		l.addLines(c)
	}
	l.facets = c.limit(s.facets(l.along, l.by))
	c.columns = min(len(l.facets), 3)
	if len(l.facets) == 4 {
		c.columns = 2
	}
	l.width = (chartWidth-70)/vg.Length(c.columns) - 20

	means, values := l.panels(m.title, l.mean)
	for i, p := range means {
		values.fit(&p.Y)
		p.Y.Label.Text = strings.Replace(p.Y.Label.Text, ", ", "\n", 1) // a low panel has no room for the scale's name
		p.Title.Text = l.title(l.facets[i])
	}
	differences := l.differencePanels()
	if differences != nil {
		c.Caption += " Under the means are their differences from " + s.baselineLabel() + ", taken seed by seed. " +
			"A difference is significant if its bar does not reach the dashed line."
	}
	if l.saturated {
		c.key("saturated", saturatedKey{})
		c.Caption += " A hollow mark rests on a saturated run, whose waits grow with its length."
	}
	if m.isResponseTime() && measureNamed(experiment.IncompleteBags).exceeds(s.Outcome, 0) {
		c.Caption += " Some points leave out incomplete bags, and so may look better than they are."
	}
	c.stack(means, differences)
	return c
}

// addLines chooses the lines, and gives each its key.
func (l *lineChart) addLines(c *chart) {
	by := l.Axes[l.by]
	l.lines = evenIndexes(len(by.Values), mostLines)
	if len(by.Values) > mostLines {
		c.Caption += fmt.Sprintf(" The lines are for %d of the %d values.", mostLines, len(by.Values))
	}
	for style, index := range l.lines {
		label := l.Labels.Setting(by, index)
		if l.measure.isResponseTime() && l.lacksBags(l.by, index) {
			label = shorten(label, 36) + " (some bags incomplete)"
		}
		c.key(label, &series{style: style, joined: l.x.amounts != nil})
	}
}

// title has a line for each axis that tells a facet from the others.
func (l *lineChart) title(facet int) string {
	lines := l.fixed(facet, l.along, l.by)
	for i := range lines {
		lines[i] = shorten(lines[i], int(l.width/3.6))
	}
	return strings.Join(lines, "\n")
}

// A reading returns what a panel shows of a cell, and whether that rests on a saturated run.
type reading func(cell int) (value interval, saturated bool)

func (l *lineChart) mean(cell int) (interval, bool) {
	return l.measure.of(&l.Settings[cell]), l.Settings[cell].SaturatedSeeds > 0
}

// difference gives a baseline no point, since the dashed line stands for it.
func (l *lineChart) difference(cell int) (interval, bool) {
	return l.measure.differenceOf(&l.Settings[cell]), l.restsOnSaturation(cell)
}

// differencePanels returns nil if no cell has a difference.
func (l *lineChart) differencePanels() []*plot.Plot {
	panels, values := l.panels(l.measure.differenceTitle(), l.difference)
	if math.IsInf(values.low, 0) {
		return nil
	}
	for _, p := range panels {
		values.fitAroundZero(&p.Y)
		p.Add(dashedLevel(p, 0))
		title, scale, _ := strings.Cut(p.Y.Label.Text, ", ")
		p.Y.Label.Text = strings.TrimSpace(title + " from " + shorten(l.baselineName(), 18) + "\n" + scale)
	}
	return panels
}

// panels returns one for each facet, and the extent of them all.
func (l *lineChart) panels(yLabel string, read reading) (panels []*plot.Plot, values extent) {
	values = newExtent()
	for _, facet := range l.facets {
		p := withGrid(newPanel(shorten(l.Labels.Axis(l.Axes[l.along]), int(l.width/4.5)), yLabel))
		places := l.x.place(p, l.width)
		for style, index := range l.lines {
			line, first := &series{style: style, joined: l.x.amounts != nil}, facet
			line.shift = l.shift(style)
			if l.by >= 0 {
				first = l.Axes.With(facet, l.by, index)
			}
			for k, i := range l.x.indexes {
				value, saturated := read(l.Axes.With(first, l.along, i))
				line.add(exactly(places[k]), value)
				if saturated && !math.IsNaN(value.mean) {
					line.hollow = append(line.hollow, k)
					l.saturated = true
				}
				values.add(value)
			}
			p.Add(line)
		}
		panels = append(panels, p)
	}
	return panels, values
}

// shift moves a line a little to one side, so that its bars do not hide those of the others.
func (l *lineChart) shift(line int) vg.Length {
	lines := vg.Length(len(l.lines))
	step := min(3, 10/lines, l.width/vg.Length(len(l.x.indexes))/(4*lines))
	return step * (vg.Length(line) - (lines-1)/2)
}

// stack sets each row of the lower panels, if there are any, under its row of the upper ones.
// The panels of a row share their y axis's label, and those of a column share their x axis's.
func (c *chart) stack(upper, lower []*plot.Plot) {
	addRow := func(row []*plot.Plot) {
		shareYAxis(row)
		c.panels = slices.Concat(c.panels, row, make([]*plot.Plot, c.columns-len(row)))
	}
	for first := 0; first < len(upper); first += c.columns {
		end := min(first+c.columns, len(upper))
		addRow(upper[first:end])
		if lower != nil {
			addRow(lower[first:end])
		}
	}
	for i := range lower {
		upper[i].X.Label.Text = ""
	}
}
