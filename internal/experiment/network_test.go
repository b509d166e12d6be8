package experiment

import (
	"slices"
	"testing"

	"github.com/gridweave/gridweave/internal/results"
)

// Jobs 2 and 3 leave a together. Each takes 1 s to get its first byte to b, and 2 s to send alone or 4 s beside the other.
const twoMoves = `{nodes: [{name: a}, {name: b, cores: 2}], brokering: {kind: central-push},
	topology: {kind: full, latency: 1ms, bandwidth: 1MB/s, sharing: max-min}, migration: {delay: 999ms},
	workloads: [{node: a, data: 2MB, shake: 0, jobs: [{run_time: 1000}, {submit: 100, run_time: 9}, {submit: 100, run_time: 9}]}]}`

func TestAComparisonMeasuresTheMovesAndTheLinks(t *testing.T) {
	var options Options
	options.Dir = t.TempDir()
	o := must(tryCompare(t, twoMoves, "local,central-push", 1, options))
	for _, file := range []string{results.RunsFile, results.SettingsFile} {
		rows, _ := rowsOf(options.Dir, file)
		expectCells(t, rows[0], map[string]string{"mean_transit": "", "mean_congestion": "", "max_link_utilisation": "0"})
		expectCells(t, rows[1], map[string]string{"mean_transit": "5", "mean_congestion": "2", "max_link_utilisation": "0.004"})
	}
	near(t, "the difference in the busiest link", *o.Settings[1].Measures[MaxLinkUtilisation].Difference.Mean, 0.004, 1e-6)
}

func TestASweepHasTheMeasuresOfLinksOnlyIfSomeRunMovesData(t *testing.T) {
	with, without := t.TempDir(), t.TempDir()
	scenario := "{sweep: {seeds: 1}, " + twoMoves[1:]
	sweep(t, scenario, with, "workloads.0.data=0,{per_core: 4MB}")
	sweep(t, scenario, without, "workloads.0.data=0,null")
	for _, file := range []string{results.RunsFile, results.SettingsFile} {
		rows, all := rowsOf(with, file)
		expectCells(t, rows[0], map[string]string{"mean_transit": "1", "mean_congestion": "0", "max_link_utilisation": "0"})
		expectCells(t, rows[1], map[string]string{"mean_transit": "9", "mean_congestion": "4", "max_link_utilisation": "0.008"})
		if _, usual := rowsOf(without, file); !slices.Equal(all[:slices.Index(all, "mean_transit")], usual) {
			t.Errorf("%s has %v with data, and %v without", file, all, usual)
		}
	}
}
