package report

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

const mostFacets = 12

// A sweep is an outcome, seen as a grid of cells.
type sweep struct {
	*experiment.Outcome
	baselineAxis, baselineIndex int   // the baseline's axis and its value there, or -1 if it is the first cell
	others                      []int // the other axes that vary, in order
}

func newSweep(o *experiment.Outcome) *sweep {
	s := &sweep{Outcome: o, baselineAxis: -1, baselineIndex: -1}
	if o.BaselinePath != "" {
		s.baselineAxis, s.baselineIndex = o.Axes.FindValue(o.Baseline)
	}
	for i, a := range o.Axes {
		if i != s.baselineAxis && len(a.Values) > 1 {
			s.others = append(s.others, i)
		}
	}
	return s
}

func describeSweep(p *page, o *experiment.Outcome, shown []measure) {
	s := newSweep(o)
	p.Title = "A sweep of " + human.List(s.axisLabels())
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
	p.add("Means and differences", "", lines...)
	if o.HasBags() {
		slices.Reverse(p.Sections) // response time against the varied values is the figure that such a study is for
	}
	p.Sections = append(p.Sections, section{Title: "All combinations", Tables: []*Table{s.table(shown)}})
	s.describeCounters(p)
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
func (s *sweep) fixed(cell int, drawn ...int) (names []string) {
	for i, a := range s.Axes {
		if len(a.Values) > 1 && !slices.Contains(drawn, i) {
			names = append(names, s.Labels.Setting(a, s.Axes.Index(cell, i)))
		}
	}
	return names
}

func (s *sweep) axisLabels() (labels []string) {
	for _, a := range s.Axes {
		labels = append(labels, s.Labels.Axis(a))
	}
	return labels
}

func (s *sweep) valueLabels(cell int) (labels []string) {
	for i, a := range s.Axes {
		labels = append(labels, s.Labels.Value(a, s.Axes.Index(cell, i)))
	}
	return labels
}

// baselineLabel is the baseline as it was written, unless the sweep has labels or a list of schemes.
func (s *sweep) baselineLabel() string {
	if s.baselineAxis < 0 || len(s.Labels) == 0 && s.BaselinePath != "brokering" {
		return s.Baseline
	}
	return s.Labels.Setting(s.Axes[s.baselineAxis], s.baselineIndex)
}

// baselineName is for an axis's label, which has little room.
func (s *sweep) baselineName() string {
	if s.baselineAxis < 0 {
		return "the first cell"
	}
	return s.Labels.Value(s.Axes[s.baselineAxis], s.baselineIndex)
}

// baselineOf returns the finding from which a cell's differences are taken.
func (s *sweep) baselineOf(cell int) *experiment.Finding {
	if s.baselineAxis < 0 {
		return &s.Settings[0]
	}
	return &s.Settings[s.Axes.With(cell, s.baselineAxis, s.baselineIndex)]
}

// restsOnSaturation reports whether a saturated run is part of a cell's differences.
func (s *sweep) restsOnSaturation(cell int) bool {
	return s.Settings[cell].SaturatedSeeds > 0 || s.baselineOf(cell).SaturatedSeeds > 0
}

// precisionCaption warns of the error in a sweep's tails, which come from the runs' summaries. That in
// response times is too small to matter.
func precisionCaption(m measure) string {
	if m.isTail() && !m.isResponseTime() {
		return " A sweep's percentiles may be up to 0.8% too low; use compare to measure a smaller difference."
	}
	return ""
}

// limit returns as many of the facets as a chart has room for.
func (c *chart) limit(facets []int) []int {
	if len(facets) > mostFacets {
		c.Caption += fmt.Sprintf(" These are the first %d of %d panels; the table has the rest.", mostFacets, len(facets))
	}
	return facets[:min(len(facets), mostFacets)]
}

// evenIndexes returns at most most of the indexes below all, evenly spaced from the first to the last.
func evenIndexes(all, most int) (indexes []int) {
	for i := range min(all, most) {
		indexes = append(indexes, i*(all-1)/max(min(all, most)-1, 1))
	}
	return indexes
}
