package report

import (
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/results"
)

// counterTitle is the counter's name in the files, which is also the one that --measures takes.
func counterTitle(name string) string { return string(experiment.CounterMeasure(name)) }

// counterMeasure shows one of a scheme's own counters, of which neither more nor less is known to be better.
func counterMeasure(name string) measure {
	return measure{
		name: experiment.CounterMeasure(name), title: counterTitle(name), unit: 1,
		meaning: "Counted by the scheme itself, and summed over its nodes and brokers.",
	}
}

func counterMeasures(o *experiment.Outcome) (all []measure) {
	for _, name := range o.Counters() {
		all = append(all, counterMeasure(name))
	}
	return all
}

// describeCounters adds a table with a row for each counter of each cell, if there are any.
func (s *sweep) describeCounters(p *page) {
	o := s.Outcome
	t := &Table{
		Name: "counters", Labels: len(o.Paths) + 1,
		Header: slices.Concat([]string{"Counter"}, s.axisLabels(), []string{"Mean", "Difference"}),
		Note:   meansOf(o) + differencesFrom(s.baselineLabel()) + " A combination has no row for what it does not count.",
	}
	for _, m := range counterMeasures(o) {
		for i := range o.Settings {
			f := &o.Settings[i]
			if mean := m.describeMean(f); mean != "" {
				t.Rows = append(t.Rows, slices.Concat([]string{m.title}, s.valueLabels(i), []string{mean, m.describeDifference(f)}))
			}
		}
	}
	if len(t.Rows) > 0 {
		p.Sections = append(p.Sections, section{Title: "The schemes' own counters", Tables: []*Table{t}})
	}
}

// describeSchemeTables lists the files that a run's scheme wrote, if there are any.
func describeSchemeTables(p *page, s *results.Summary) {
	t := &Table{
		Name: "scheme-tables", Labels: 1, Header: []string{"File", "Rows"},
		Note: "These files are in the results folder.",
	}
	for _, file := range slices.Sorted(maps.Keys(s.Tables)) {
		t.Rows = append(t.Rows, []string{file, humanize.Comma(s.Tables[file])})
	}
	if len(t.Rows) > 0 {
		p.Sections = append(p.Sections, section{Title: "The scheme's own tables", Tables: []*Table{t}})
	}
}
