package report

import (
	"math"
	"path/filepath"
	"strings"
	"testing"
)

// One job holds 2 of a's 8 GPUs for the whole hour, and another is the guest of b from when that joins, half way.
const withResources = `{brokering: {kind: subgrid}, topology: {latency: 1us}, nodes: [
	{name: a, cores: 2, resources: [{name: gpu, count: 8, power: {idle: 50, busy: 400}}, {name: "../` + script + `"}]},
	{name: b, cores: 6, joins_at: 30m, resources: [{name: gpu, count: 4}]}],
	workloads: [{jobs: [{node: a, cores: 2, run_time: 1h, resources: [{name: gpu, count: 2}]},
	{node: a, submit: 30m, cores: 6, run_time: 30m, resources: [{name: gpu, count: 3}]}]}]}`

func TestARunsReportShowsResourcesAndLoans(t *testing.T) {
	t.Parallel()
	stored := write(t, withResources)
	for file, want := range map[string]string{
		"tables/resources.csv": "a,gpu,8,2,25,0,1.5,1.1\n",
		"tables/lending.csv":   "a,0,3,3,3\nb,3,0,-3,-3\n",
		"tables/summary.csv":   "12 in the grid, held for 3.5 hours in all, or 35.0% of their time; they drew 1.1 kWh",
	} {
		if text := read(stored, file); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", file, want, text)
		}
	}
	if page := read(stored, "report.html"); strings.Contains(page, "<script") || !strings.Contains(page, "gpu held") {
		t.Error("the page has a script, or no chart of the GPUs")
	}
	r := readRun(t, stored)
	held, last := &r.resources.held[0], len(r.steps)-2
	for what, c := range map[string][2]float64{
		"GPUs held early": {held[10], 2}, "GPUs held late": {held[timeBins-10], 5},
		"cores present early": {r.steps[0].cores, 2}, "cores present late": {r.steps[last].cores, 8},
	} {
		if math.Abs(c[0]-c[1]) > 1e-6 {
			t.Errorf("%s: %v, want %v", what, c[0], c[1])
		}
	}
}

func TestAComparisonsReportShowsResourcesAndLoans(t *testing.T) {
	t.Parallel()
	stored := write(t, withResources, "local,subgrid")
	for file, want := range map[string]string{
		"tables/lending.csv":    "Node,subgrid: lent,borrowed\na,0,3\nb,3,0\n",
		"tables/comparison.csv": "Utilisation of gpu (%)",
	} {
		if text := read(stored, file); !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", file, want, text)
		}
	}
	must(0, Write(t.Context(), stored, Options{Measures: []string{"resource_../" + script + "_utilisation"}}))
	if figures := must(filepath.Glob(stored.Path("figures/resource_*_utilisation.svg"))); len(figures) != 1 {
		t.Errorf("a resource with slashes in its name has the figures %q", figures)
	}
}
