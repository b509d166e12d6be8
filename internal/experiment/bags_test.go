package experiment

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/results"
)

// Under local, bag x takes 30 s, bag y takes 100 s, and one task of bag z is too large for its node.
const threeBags = `{nodes: [{name: a}, {name: b, cores: 2}], topology: {kind: full, latency: 1ms}, measures: {long_bag: 50s},
	workloads: [{node: a, jobs: [
	{bag: x, run_time: 10}, {bag: x, run_time: 20}, {bag: y, submit: 1000, run_time: 100},
	{bag: z, submit: 2000, run_time: 1}, {bag: z, submit: 2000, run_time: 7, cores: 2}]}]}`

// rowsOf reads one of an experiment's tables, and returns its columns too.
func rowsOf(dir, name string) (rows []map[string]string, columns []string) {
	must(0, (&results.Stored{Dir: dir}).Each(name, func(r *results.Reader) {
		row := map[string]string{}
		for _, column := range r.Columns {
			row[column] = r.Text(column)
		}
		rows = append(rows, row)
		columns = r.Columns
	}))
	return rows, columns
}

func expectCells(t *testing.T, row, want map[string]string) {
	t.Helper()
	for _, column := range slices.Sorted(maps.Keys(want)) {
		if got, has := row[column]; !has || got != want[column] {
			t.Errorf("%s is %q, want %q", column, got, want[column])
		}
	}
}

func TestAComparisonCoversOnlyTheBagsThatAreCompleteUnderEveryScheme(t *testing.T) {
	var options Options
	options.Dir = t.TempDir()
	o := must(tryCompare(t, threeBags, "local,central", 1, options))
	runs, _ := rowsOf(options.Dir, results.RunsFile)
	expectCells(t, runs[0], map[string]string{
		"bags": "3", "bags_incomplete": "1", "bags_measured": "2", "bags_paired": "2",
		"paired_mean_response_time": "65", "paired_p50_response_time": "30", "paired_p99_response_time": "100",
		"paired_mean_short_response_time": "30", "paired_p95_long_response_time": "100",
	})
	expectCells(t, runs[1], map[string]string{"bags_incomplete": "0", "bags_measured": "3", "bags_paired": "2"})
	short := o.Settings[1].Measures[ResponseMeasure("mean", results.ShortClass)]
	near(t, "the mean of bag x alone", *short.Mean, 20, 0.1)
	near(t, "its difference", *short.Difference.Mean, -10, 0.1)
	if !strings.HasPrefix(o.Verdict[0], "central has the lowest mean response time: 7.7% below local") ||
		!o.says("Some bags had a task that did not run under local.") {
		t.Errorf("the verdict is %q", o.Verdict)
	}
	o = compare(t, threeBags, "local,central", 1, "measures.warm_up=1500s")
	if !o.says("no response times are compared") {
		t.Errorf("the verdict is %q", o.Verdict)
	}
}

func TestASweepGivesNoDifferenceBetweenOtherBags(t *testing.T) {
	dir := t.TempDir()
	o := sweep(t, "{sweep: {seeds: 2}, "+threeBags[1:], dir, "nodes.0.cores=1,2", "schemes local,central")
	cells, _ := rowsOf(dir, results.SettingsFile)
	expectCells(t, cells[0], map[string]string{"mean_response_time": "65", "p50_response_time": "30", "bags_incomplete": "1"})
	expectCells(t, cells[1], map[string]string{"mean_response_time_diff": "", "p99_long_response_time_diff": ""})
	if cells[3]["mean_response_time_diff"] == "" || !o.says("and not comparable in 1 cell.") ||
		!o.says("Some bags had a task that did not run in 1 of the 4 cells.") {
		t.Errorf("the verdict is %q", o.Verdict)
	}
}

func TestASweepsVerdictSaysWhereResponseTimeIsLower(t *testing.T) {
	const scenario = `{nodes: [{count: 4}], topology: {kind: full, latency: 1ms}, sweep: {seeds: 3}, workloads: [
		{model: poisson, jobs: 30, tasks: 4, load: 0.01, node_from: random, run_time: {distribution: constant, mean: 100s}}]}`
	o := sweep(t, scenario, t.TempDir(), "schemes local,central")
	const want = "Against local, the mean response time under central is lower in 1 cell (by 75%)."
	if o.Verdict[0] != want {
		t.Errorf("the verdict is %q", o.Verdict)
	}
}

func TestTheColumnsOfBagsComeLastAndOnlyWithBags(t *testing.T) {
	with, without := t.TempDir(), t.TempDir()
	scenario := "{sweep: {seeds: 1}, " + threeBags[1:]
	// The classes change no schedule, but they are a result.
	if o := sweep(t, scenario, with, "measures.long_bag=50s,500s"); o.says("no effect") || o.says("changed no") {
		t.Errorf("the verdict is %q", o.Verdict)
	}
	plain := strings.NewReplacer("bag: x,", "", "bag: y,", "", "bag: z,", "").Replace(scenario)
	sweep(t, plain, without, "measures.long_bag=50s,500s")
	for name, first := range map[string]string{results.RunsFile: "bags", results.SettingsFile: "bags_incomplete"} {
		_, all := rowsOf(with, name)
		_, usual := rowsOf(without, name)
		if !slices.Equal(all[:slices.Index(all, first)], usual) {
			t.Errorf("%s has %v with bags, and %v without", name, all, usual)
		}
	}
}
