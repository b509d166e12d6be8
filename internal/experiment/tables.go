package experiment

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/gridweave/gridweave/internal/results"
)

func (r *runner) writeTables(files results.Files, o *Outcome) error {
	return errors.Join(
		results.WriteRows(files, results.RunsFile, rows(o, r.Seeds, func(row *results.Row, setting, seed int) {
			one := &r.trials[seed].runs[setting]
			describeRun(row, r.seed(seed), one, true)
			describeTrailing(row, one, r.resources, true)
			describeCounters(row, one, r.counters)
			if o.HasBags() {
				describeBags(row, one, true)
			}
			if o.movesData() {
				describeMeasures(row, one, networkMeasures, true)
			}
		})),
		writeFindings(files, o),
		results.WriteRows(files, results.OriginsFile, rows(o, len(r.overview.Scenario.Names), r.describeOrigin)),
	)
}

func writeFindings(files results.Files, o *Outcome) error {
	counters, trailing := o.Counters(), slices.Concat(trailingMeasures, resourceMeasures(o.Resources()))
	describe := func(row *results.Row, setting, _ int) {
		f := &o.Settings[setting]
		describeFinding(row, o, f)
		for _, m := range trailing {
			addFigures(row, f, m.name)
		}
		for _, name := range counters {
			addFigures(row, f, CounterMeasure(name))
		}
		if o.HasBags() {
			for _, m := range bagMeasures {
				addFigures(row, f, m.name)
			}
		}
		if o.movesData() {
			for _, m := range networkMeasures {
				addFigures(row, f, m.name)
			}
		}
	}
	return results.WriteRows(files, results.SettingsFile, rows(o, 1, describe))
}

// rows yields the same number of rows for each setting.
func rows(o *Outcome, each int, describe func(row *results.Row, setting, i int)) func(func(*results.Row) bool) {
	return func(yield func(*results.Row) bool) {
		for setting := range o.Settings {
			for i := range each {
				row := newRow(o.Paths, &o.Settings[setting])
				describe(row, setting, i)
				if !yield(row) {
					return
				}
			}
		}
	}
}

// newRow begins a row with a setting's label and values.
func newRow(paths []string, f *Finding) *results.Row {
	row := new(results.Row)
	row.Text("label", f.Label)
	for k, path := range paths {
		row.Text(path, f.Values[k])
	}
	return row
}

func describeRun(row *results.Row, seed uint64, one *run, paired bool) {
	row.Text("seed", strconv.FormatUint(seed, 10))
	s := cmp.Or(one.summary, &results.Summary{})
	if one.summary == nil {
		defer row.BlankFrom(row.Len())
	}
	row.Number("makespan", s.Makespan)
	row.Number("utilisation", s.Utilisation)
	row.Number("mean_wait", s.MeanWait)
	row.Number("mean_turnaround", s.MeanTurnaround)
	row.Number("mean_bounded_slowdown", s.MeanBoundedSlowdown)
	row.Number("mean_speedup", s.MeanSpeedup)
	row.Number("area_weighted_turnaround", s.AreaWeightedTurnaround)
	row.Number("mean_cost", s.MeanCost)
	row.Count("migrations", s.Migrations)
	row.Count("jobs_migrated", s.JobsMigrated)
	row.Count("regrets", s.Regrets)
	row.Count("withdrawals", s.Withdrawals)
	row.Count("messages", s.Messages)
	row.Count("jobs_measured", s.JobsMeasured)
	row.Text("saturated", strconv.FormatBool(s.Saturated))
	row.Number("energy", s.Energy.Total)
	row.Number("computing_energy", s.Energy.Attributed)
	row.Number("idle_energy", s.Energy.Idle)
	row.Number("asleep_energy", s.Energy.Asleep)
	row.Number("switching_energy", s.Energy.Switching)
	row.Number("down_energy", s.Energy.Down)
	row.Number("migration_energy", s.Energy.Migration)
	row.Text("digest", s.Digest)
	row.Count("jobs_read", s.Jobs.Read)
	if paired {
		row.Count("jobs_paired", one.paired)
	}
	describeMeasures(row, one, leadingMeasures, paired)
}

// describeTrailing adds the percentiles of the run's summary, and then the trailing measures and the resources.
func describeTrailing(row *results.Row, one *run, resources []string, paired bool) {
	own := &run{tails: tailsOfSummary(cmp.Or(one.summary, &results.Summary{}))}
	for _, m := range tailMeasures {
		row.Number(string(m.name), new(m.of(own)))
	}
	describeMeasures(row, one, trailingMeasures, paired)
	describeMeasures(row, one, resourceMeasures(resources), paired)
}

func describeMeasures(row *results.Row, one *run, measures []measure, paired bool) {
	for _, m := range measures {
		if m.column != "" && (paired || !m.ofJobs) {
			row.Number(m.column, &sample([]run{*one}, m.of)[0])
		}
	}
}

func describeFinding(row *results.Row, o *Outcome, f *Finding) {
	row.Count("seeds", int64(o.Seeds-f.FailedSeeds))
	row.Count("saturated_seeds", int64(f.SaturatedSeeds))
	for _, m := range leadingMeasures {
		addFigures(row, f, m.name)
	}
	if o.Kind == SweepKind {
		row.Text("baseline", f.Baseline)
		return
	}
	worst := cmp.Or(f.WorstNode, &Origin{})
	row.Count("winners", int64(f.Winners))
	row.Count("losers", int64(f.Losers))
	row.Text("worst_node", worst.Node)
	row.Number("worst_node_ratio", worst.Ratio)
}

func (r *runner) describeOrigin(row *results.Row, setting, node int) {
	o := r.origin(setting, node)
	row.Text("node", o.Node)
	addEstimate(row, string(BoundedSlowdown), o.Slowdown)
	addDifference(row, string(BoundedSlowdown), o.Difference)
	row.Number("ratio", o.Ratio)
	lent := r.sample(setting, func(one *run) float64 { return one.loan(node).Lent })
	borrowed := r.sample(setting, func(one *run) float64 { return one.loan(node).Borrowed })
	addEstimate(row, "lent_core_hours", estimate(lent))
	addEstimate(row, "borrowed_core_hours", estimate(borrowed))
}

func addFigures(row *results.Row, f *Finding, m Measure) {
	figures := f.Measures[m]
	addEstimate(row, string(m), figures.Estimate)
	addDifference(row, string(m), *cmp.Or(figures.Difference, &Difference{}))
}

func addEstimate(row *results.Row, name string, e Estimate) {
	row.Number(name, e.Mean)
	row.Number(name+"_low", e.Low)
	row.Number(name+"_high", e.High)
}

func addDifference(row *results.Row, name string, d Difference) {
	addEstimate(row, name+"_diff", d.Estimate)
	significant := ""
	if d.Significant != nil {
		significant = strconv.FormatBool(*d.Significant)
	}
	row.Text(name+"_significant", significant)
}
