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

// ComparisonTable has a column for each scheme.
func ComparisonTable(o *experiment.Outcome) *Table {
	t := &Table{Name: "comparison", Labels: 1, Note: meansOf(o)}
	row := func(title string, cell func(*experiment.Finding) string) []string {
		cells := []string{title}
		for i := range o.Settings {
			cells = append(cells, cell(&o.Settings[i]))
		}
		return cells
	}
	t.Header = row("", func(f *experiment.Finding) string { return f.Label })
	for _, m := range measures {
		if m.exists(o) && (m.name != experiment.LostWork || m.exceeds(o, 0)) {
			t.Rows = append(t.Rows, row(m.title, m.describeMean))
			if m.difference && len(o.Settings) > 1 {
				t.Rows = append(t.Rows, row("  difference", m.describeDifference))
			}
		}
	}
	for _, m := range counterMeasures(o) {
		t.Rows = append(t.Rows, row(m.title, m.describeMean))
		// There is a difference only where both a scheme and the baseline have the counter.
		if slices.ContainsFunc(o.Settings, func(f experiment.Finding) bool { return m.describeDifference(&f) != "" }) {
			t.Rows = append(t.Rows, row("  difference", m.describeDifference))
		}
	}
	if len(o.Settings) > 1 {
		t.Rows = append(t.Rows,
			row("Nodes better off", ifJudgedByNode(func(f *experiment.Finding) string { return fmt.Sprint(f.Winners) })),
			row("Nodes worse off", ifJudgedByNode(func(f *experiment.Finding) string { return fmt.Sprint(f.Losers) })),
			row("Worst node", ifJudgedByNode(func(f *experiment.Finding) string {
				return f.WorstNode.Node + " x" + human.Figure(*f.WorstNode.Ratio) + significance(&f.WorstNode.Difference)
			})))
		t.Note += differencesFrom(o.Baseline)
		t.Note += " Nodes are judged by their own jobs' slowdown against " + o.Reference + "."
	}
	return t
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
	aboutEnergy := slices.ContainsFunc(o.Paths, func(path string) bool {
		return strings.Contains(path, ".power") || path == "brokering.objective" || path == "brokering.allowance"
	})
	return sweepTable(o, slices.DeleteFunc(shown, func(m measure) bool {
		return m.name == experiment.Energy && !aboutEnergy ||
			m.name == experiment.BoundedSlowdown && (len(shown) > 3 || aboutEnergy)
	}))
}

func sweepTable(o *experiment.Outcome, shown []measure) *Table {
	t := &Table{
		Name: "sweep", Header: slices.Clone(o.Paths), Labels: len(o.Paths),
		Note: meansOf(o) + differencesFrom(o.Baseline),
	}
	for _, m := range shown {
		t.Header = append(t.Header, m.title, "difference")
	}
	for i := range o.Settings {
		f := &o.Settings[i]
		row := slices.Clone(f.Values)
		for _, m := range shown {
			if f.FailedSeeds == o.Seeds {
				row = append(row, "failed", "")
			} else {
				row = append(row, m.describeMean(f), m.describeDifference(f))
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (m measure) describeMean(f *experiment.Finding) string {
	return m.describe(f.Measures[m.name].Estimate)
}

// describe gives the mean to three digits, and its margin to two or as a whole number.
func (m measure) describe(e experiment.Estimate) string {
	switch {
	case e.Mean == nil:
		return ""
	case e.Low == nil || e.High == nil:
		return human.Figure(*e.Mean / m.unit)
	}
	margin := (*e.High - *e.Low) / 2 / m.unit
	if margin >= 9.5 {
		return human.Figure(*e.Mean/m.unit) + " ±" + humanize.Commaf(math.Round(margin))
	}
	return human.Figure(*e.Mean/m.unit) + " ±" + human.Digits(margin, 2)
}

func (m measure) describeDifference(f *experiment.Finding) string {
	d := f.Measures[m.name].Difference
	if d == nil || d.Mean == nil {
		return ""
	}
	text := m.describe(d.Estimate)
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
