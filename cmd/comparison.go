package cmd

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/internal/experiment"
)

var comparisonRows = []struct {
	title      string
	measure    experiment.Measure
	unit       float64
	difference bool
}{
	{"Jobs not run", experiment.JobsNotRun, 1, false},
	{"Wait (s)", experiment.Wait, 1, true},
	{"Turnaround (s)", experiment.Turnaround, 1, true},
	{"Bounded slowdown", experiment.BoundedSlowdown, 1, true},
	{"Speedup", experiment.Speedup, 1, true},
	{"Utilisation (%)", experiment.Utilisation, 0.01, true},
	{"Energy (kWh)", experiment.Energy, kilowattHour, true},
	{"Jobs migrated (%)", experiment.MigratedShare, 0.01, false},
	{"Messages a job", experiment.MessagesPerJob, 1, false},
	{"Most at one actor", experiment.BusiestActor, 1, false},
	{"Fairness (Jain)", experiment.Fairness, 1, false},
}

// comparisonLines is a comparison for a person to read: a column for each scheme, then the verdict.
func comparisonLines(o *experiment.Outcome, dir string) (lines []string) {
	add := func(title string, cell func(*experiment.Finding) string) {
		cells := []string{title}
		for i := range o.Settings {
			cells = append(cells, cell(&o.Settings[i]))
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	add("", func(f *experiment.Finding) string { return f.Label })
	for _, row := range comparisonRows {
		if o.Settings[0].Measures[row.measure].Mean == nil {
			continue
		}
		add(row.title, func(f *experiment.Finding) string {
			return describeEstimate(f.Measures[row.measure].Estimate, row.unit)
		})
		if row.difference && len(o.Settings) > 1 {
			add("  difference", func(f *experiment.Finding) string {
				return describeDifference(f.Measures[row.measure].Difference, row.unit)
			})
		}
	}
	legend := "Means of " + count(int64(o.Seeds), "seed") + ", ± their 95% intervals where the seeds differ."
	if len(o.Settings) > 1 {
		add("Nodes better off", ofOrigins(func(f *experiment.Finding) string { return fmt.Sprint(f.Winners) }))
		add("Nodes worse off", ofOrigins(func(f *experiment.Finding) string { return fmt.Sprint(f.Losers) }))
		add("Worst node", ofOrigins(func(f *experiment.Finding) string {
			return f.WorstNode.Node + " x" + figure(*f.WorstNode.Ratio) + significance(&f.WorstNode.Difference)
		}))
		legend += fmt.Sprintf(" Differences are from %s, seed by seed; n.s. is not significant. Nodes are judged by their own jobs' slowdown against %s.", o.Baseline, o.Reference)
	}
	lines = append(lines, "", wrap(legend), "")
	for _, sentence := range o.Verdict {
		lines = append(lines, wrap(sentence))
	}
	return append(lines, "", "Results are in "+dir)
}

func ofOrigins(cell func(*experiment.Finding) string) func(*experiment.Finding) string {
	return func(f *experiment.Finding) string {
		if f.WorstNode == nil {
			return ""
		}
		return cell(f)
	}
}

// describeEstimate gives the mean to three digits, and its margin to as many decimals or one digit.
func describeEstimate(e experiment.Estimate, unit float64) string {
	switch {
	case e.Mean == nil:
		return ""
	case e.Low == nil:
		return figure(*e.Mean / unit)
	}
	margin := (*e.High - *e.Low) / 2 / unit
	if margin >= 9.5 {
		return figure(*e.Mean/unit) + " ±" + humanize.Commaf(math.Round(margin))
	}
	return figure(*e.Mean/unit) + " ±" + humanize.Ftoa(roundTo(margin, 2))
}

func describeDifference(d *experiment.Difference, unit float64) string {
	if d == nil || d.Mean == nil {
		return ""
	}
	text := describeEstimate(d.Estimate, unit)
	if *d.Mean > 0 {
		text = "+" + text
	}
	return text + significance(d)
}

func significance(d *experiment.Difference) string {
	if d.Significant != nil && !*d.Significant {
		return " n.s."
	}
	return ""
}
