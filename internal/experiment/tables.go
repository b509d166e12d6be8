package experiment

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/gridweave/gridweave/internal/results"
)

func (r *runner) writeTables(files results.Files, o *Outcome) error {
	return errors.Join(
		results.WriteRows(files, results.RunsFile, r.rows(r.Seeds, r.describeRun)),
		results.WriteRows(files, results.SettingsFile, r.rows(1, func(row *results.Row, setting, _ int) { describeFinding(row, &o.Settings[setting], o.Seeds) })),
		results.WriteRows(files, results.OriginsFile, r.rows(len(r.overview.Scenario.Names), r.describeOrigin)),
	)
}

// rows yields so many rows for each setting, each beginning with its label and its values.
func (r *runner) rows(each int, describe func(row *results.Row, setting, i int)) func(func(*results.Row) bool) {
	return func(yield func(*results.Row) bool) {
		for setting, s := range r.Settings {
			for i := range each {
				row := new(results.Row)
				row.Text("label", s.Label)
				for k, path := range r.Paths {
					row.Text(path, s.Values[k])
				}
				if describe(row, setting, i); !yield(row) {
					return
				}
			}
		}
	}
}

func (r *runner) describeRun(row *results.Row, setting, seed int) {
	one := &r.trials[seed].runs[setting]
	s := one.summary
	row.Text("seed", r.seed(seed))
	row.Number("makespan", s.Makespan)
	row.Number("utilisation", s.Utilisation)
	row.Number("mean_wait", s.MeanWait)
	row.Number("mean_turnaround", s.MeanTurnaround)
	row.Number("mean_bounded_slowdown", s.MeanBoundedSlowdown)
	row.Number("mean_speedup", s.MeanSpeedup)
	row.Number("area_weighted_turnaround", s.AreaWeightedTurnaround)
	row.Count("migrations", s.Migrations)
	row.Count("jobs_migrated", s.JobsMigrated)
	row.Count("regrets", s.Regrets)
	row.Count("withdrawals", s.Withdrawals)
	row.Count("messages", s.Messages)
	row.Count("jobs_measured", s.JobsMeasured)
	row.Text("saturated", strconv.FormatBool(s.Saturated))
	row.Number("energy", s.Energy.Total)
	row.Text("digest", s.Digest)
	row.Count("jobs_read", s.Jobs.Read)
	row.Count("jobs_paired", one.paired)
	for _, m := range measures {
		if m.column != "" {
			row.Number(m.column, new(m.of(one)))
		}
	}
}

func describeFinding(row *results.Row, f *Finding, seeds int) {
	row.Count("seeds", int64(seeds))
	row.Count("saturated_seeds", int64(f.SaturatedSeeds))
	for _, m := range measures {
		figures := f.Measures[m.name]
		addEstimate(row, string(m.name), figures.Estimate)
		addDifference(row, string(m.name), *cmp.Or(figures.Difference, &Difference{}))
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
