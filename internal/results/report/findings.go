package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

func meansOf(o *experiment.Outcome) string {
	return "Means of " + human.Count(o.Seeds, "seed") + ", ± their 95% intervals where the seeds differ."
}

func differencesFrom(baseline string) string {
	return " Differences are from " + baseline + ", seed by seed; n.s. is not significant."
}

func anySaturated(o *experiment.Outcome) bool {
	return slices.ContainsFunc(o.Settings, func(f experiment.Finding) bool { return f.SaturatedSeeds > 0 })
}

// referenceIsSaturated reports whether a ratio to the reference scheme would depend on the length of the runs.
func referenceIsSaturated(o *experiment.Outcome) bool {
	return slices.ContainsFunc(o.Settings, func(f experiment.Finding) bool {
		return f.Label == o.Reference && f.SaturatedSeeds > 0
	})
}

// A schemeTable has a column for each scheme of a comparison.
type schemeTable struct {
	*Table
	outcome *experiment.Outcome
}

func newSchemeTable(name string, o *experiment.Outcome, shown []measure) schemeTable {
	t := schemeTable{&Table{Name: name, Header: []string{""}, Labels: 1, Note: meansOf(o), group: 1}, o}
	for _, f := range o.Settings {
		t.Header = append(t.Header, o.Labels.Scheme(f.Label))
	}
	if len(o.Settings) > 1 {
		t.Note += differencesFrom(o.Labels.Scheme(o.Baseline))
	}
	if anySaturated(o) {
		t.add("Saturated seeds", func(f *experiment.Finding) string { return fmt.Sprint(f.SaturatedSeeds) })
	}
	for _, m := range shown {
		if m.isWorthARow(o) {
			t.add(m.title, m.describeMean)
			if m.difference && len(o.Settings) > 1 {
				t.add("  difference", m.describeDifference)
			}
		}
	}
	return t
}

func (t schemeTable) add(title string, cell func(*experiment.Finding) string) {
	row := []string{title}
	for i := range t.outcome.Settings {
		row = append(row, cell(&t.outcome.Settings[i]))
	}
	t.Rows = append(t.Rows, row)
}

// ComparisonTable has a column for each scheme, and every measure.
func ComparisonTable(o *experiment.Outcome) *Table { return comparisonTable(o, measuresOf(o)) }

func comparisonTable(o *experiment.Outcome, shown []measure) *Table {
	t := newSchemeTable("comparison", o, shown)
	for _, m := range counterMeasures(o) {
		t.add(m.title, m.describeMean)
		// There is a difference only where both a scheme and the baseline have the counter.
		if slices.ContainsFunc(o.Settings, func(f experiment.Finding) bool { return m.describeDifference(&f) != "" }) {
			t.add("  difference", m.describeDifference)
		}
	}
	if len(o.Settings) > 1 {
		t.add("Nodes better off", ifJudgedByNode(func(f *experiment.Finding) string { return fmt.Sprint(f.Winners) }))
		t.add("Nodes worse off", ifJudgedByNode(func(f *experiment.Finding) string { return fmt.Sprint(f.Losers) }))
		t.add("Worst node", ifJudgedByNode(func(f *experiment.Finding) string {
			if f.SaturatedSeeds > 0 || referenceIsSaturated(o) {
				return f.WorstNode.Node
			}
			return f.WorstNode.Node + " x" + human.Figure(*f.WorstNode.Ratio) + significance(&f.WorstNode.Difference)
		}))
		t.Note += " Nodes are judged by their own jobs' slowdown against " + o.Labels.Scheme(o.Reference) + "."
	}
	return t.Table
}

// ifJudgedByNode leaves a cell empty for a setting whose nodes are not set against the reference.
func ifJudgedByNode(cell func(*experiment.Finding) string) func(*experiment.Finding) string {
	return func(f *experiment.Finding) string {
		if f.WorstNode == nil || f.WorstNode.Ratio == nil {
			return ""
		}
		return cell(f)
	}
}

// SweepTable has a row for each cell, with the usual measures that a terminal has room for.
func SweepTable(o *experiment.Outcome) *Table {
	shown, _ := chooseMeasures(o, nil) // with no names there is no error
	if o.HasBags() {
		shown = slices.DeleteFunc(shown, measure.yieldsToResponseTime)
	} else {
		shown = slices.DeleteFunc(shown, measure.isTail)
	}
	aboutEnergy := slices.ContainsFunc(o.Paths, func(path string) bool {
		return strings.Contains(path, ".power") || path == "brokering.objective" || path == "brokering.allowance"
	})
	if schemes := o.Axes.Find("brokering"); schemes >= 0 {
		aboutEnergy = aboutEnergy || strings.Contains(o.Axes[schemes].String(), "objective")
	}
	crowded := len(shown) > 3 || aboutEnergy || measureNamed(experiment.MaxBusyness).isWorthARow(o)
	return newSweep(o).table(slices.DeleteFunc(shown, func(m measure) bool {
		return m.name == experiment.Energy && !aboutEnergy || m.name == experiment.BoundedSlowdown && crowded
	}))
}

func (s *sweep) table(shown []measure) *Table {
	t := &Table{
		Name: "sweep", Header: s.axisLabels(), Labels: len(s.Axes), group: 2,
		Note: meansOf(s.Outcome) + differencesFrom(s.baselineLabel()),
	}
	// The tails come last, so that a script finds the other columns of the table's CSV file in the same places.
	tails := slices.DeleteFunc(slices.Clone(shown), func(m measure) bool { return !m.isTail() })
	shown = append(slices.DeleteFunc(slices.Clone(shown), measure.isTail), tails...)
	for _, m := range shown {
		t.Header = append(t.Header, m.title, "difference")
	}
	if anySaturated(s.Outcome) {
		t.Note += " A mean marked sat. includes a saturated run."
	}
	for i := range s.Settings {
		f, row := &s.Settings[i], s.valueLabels(i)
		for _, m := range shown {
			switch mean := m.describeMean(f); {
			case f.FailedSeeds == s.Seeds:
				row = append(row, "failed", "")
			case f.SaturatedSeeds > 0 && mean != "":
				row = append(row, mean+" sat.", m.describeDifference(f))
			default:
				row = append(row, mean, m.describeDifference(f))
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (m measure) describeMean(f *experiment.Finding) string {
	if m.isResponseTime() {
		return m.describe(f.Measures[m.name].Estimate, preciseFigure)
	}
	return m.describe(f.Measures[m.name].Estimate, human.Figure)
}

// describe gives the mean in a format, and its margin to two digits or as a whole number.
func (m measure) describe(e experiment.Estimate, format func(float64) string) string {
	switch {
	case e.Mean == nil:
		return ""
	case e.Low == nil || e.High == nil:
		return format(*e.Mean / m.unit)
	}
	margin := (*e.High - *e.Low) / 2 / m.unit
	if margin >= 9.5 {
		return format(*e.Mean/m.unit) + " ±" + humanize.Commaf(math.Round(margin))
	}
	return format(*e.Mean/m.unit) + " ±" + human.Digits(margin, 2)
}

func (m measure) describeDifference(f *experiment.Finding) string {
	d := f.Measures[m.name].Difference
	if d == nil || d.Mean == nil {
		return ""
	}
	text := m.describe(d.Estimate, human.Figure)
	if *d.Mean > 0 {
		text = "+" + text
	}
	return text + significance(d)
}

func isUnclear(d *experiment.Difference) bool { return d.Significant != nil && !*d.Significant }

func significance(d *experiment.Difference) string {
	if isUnclear(d) {
		return " n.s."
	}
	return ""
}
