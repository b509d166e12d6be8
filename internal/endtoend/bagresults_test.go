package endtoend

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/experiment/repeat"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

const bagsColumns = "bag_id,workload_name,submission_time,tasks,class,response_time,longest_task\n"

// On one core: bag a has an estimate of exactly long_bag, a task of b is too large, the task of =c is killed at its
// limit, and no task of d runs.
const fourBags = `{nodes: [{cores: 1}], measures: {long_bag: 20s}, workloads: [{jobs: [
	{bag: a, run_time: 10}, {bag: a, run_time: 20}, {bag: a, run_time: 30},
	{bag: b, submit: 100, run_time: 5}, {bag: b, submit: 100, run_time: 5, cores: 2},
	{bag: "=c,", submit: 200, run_time: 50, estimate: 40}, {submit: 300, run_time: 1},
	{bag: d, submit: 400, run_time: 90, cores: 2}]}]}`

func TestEachBagHasItsRowAndItsPartInTheSummary(t *testing.T) {
	got := simulate(t, fourBags)
	expectFile(t, got, "bags.csv", bagsColumns+
		"a,w0,0,3,short,60,30\nb,w0,100,2,short,,5\n\"'=c,\",w0,200,1,long,40,40\nd,w0,400,1,long,,\n")
	expectColumn(t, got, "bag", "a|a|a|b|b|'=c,||d")
	all, long := got.Bags.All, got.Bags.Long
	if all.Count != 4 || all.Incomplete != 2 || all.Measured != 2 || *all.MeanResponseTime != 50 ||
		*all.Percentiles != (results.Percentiles{P50: 40, P90: 60, P95: 60, P99: 60, Max: 60}) ||
		long.Count != 2 || long.Incomplete != 1 || *long.MeanResponseTime != 40 || *got.Bags.Short.MeanResponseTime != 60 {
		t.Errorf("the summary is %s", got.file("summary.json"))
	}
	if !got.noticed("bags with a task that did not run: 2") {
		t.Errorf("notices %q", got.Notices)
	}
	expectAuditPasses(t, got)

	for override, mean := range map[string]float64{"measures.warm_up=1s": 40, "measures.cool_down=201s": 60} {
		all := summarise(t, fourBags, override).Bags.All
		if all.Count != 4 || all.Measured != 1 || *all.MeanResponseTime != mean {
			t.Errorf("%s gives %+v", override, all)
		}
	}
}

func TestATaskCountsOnceWhateverItsCopiesAndAttempts(t *testing.T) {
	for outage, want := range map[string]string{
		"outages=[{link: [user, B], at: 12, for: 50}]":                "x,w0,2,1,short,102",
		"outages=[{node: B, at: 12}]":                                 "x,w0,2,1,short,129",
		"outages=[{node: B, at: 12, for: 100}];recovery={jobs: fail}": "x,w0,2,1,short,,\n",
	} {
		got := simulate(t, agents, append(strings.Split(outage, ";"), "workloads.0.jobs.0.bag=x")...)
		if text := string(got.file("bags.csv")); !strings.HasPrefix(text, bagsColumns+want) || got.Bags.All.Count != 1 ||
			got.Lost.Attempts != 1 {
			t.Errorf("%s gives %s after %d attempts", outage, text, got.Lost.Attempts)
		}
		expectAuditPasses(t, got)
	}
}

func TestBagsGiveTheSameFilesOnShardsOnWorkersAndWhenReproduced(t *testing.T) {
	scenario := parse(`{nodes: [{count: 4, cores: 2}], topology: {kind: full, latency: 1ms},
		measures: {long_bag: 1m}, workloads: [
		{model: poisson, jobs: 12, tasks: 4, load: 0.7, node_from: random, run_time: {mean: 1m}},
		{node: 3, jobs: [{bag: "=own", run_time: 5}, {bag: "=own", run_time: 9}]}]}`)
	want := simulateWith(t, gridweave.Options{Shards: 1}, scenario)
	if b := want.Bags; b.All.Measured != 13 || b.Long.Count == 0 || want.Migrations == 0 {
		t.Fatalf("bags %+v, and %d migrations", b, want.Migrations)
	}
	expectAuditPasses(t, want)
	expectSameFiles(t, want, simulateWith(t, gridweave.Options{Shards: 3}, scenario))

	pool := must(remote.NewPool(t.Context(), startCluster(t, 2), 2, time.Minute, func(string) {}))
	options := simulation.Options{Dir: t.TempDir(), Catalog: catalogWith()}
	expectSameFiles(t, want, result{must(pool.RunPartitioned(t.Context(), (*config.Scenario)(scenario), options)), options.Dir})

	v := must(repeat.Run(t.Context(), must(results.Open(want.dir)), nil, experiment.Options{Options: options}))
	if !v.Same || !slices.Contains(v.Compared, "bags.csv") {
		t.Errorf("the repeat gives %+v", v)
	}

	options.Dir = ""
	comparison := must(experiment.Comparison((*config.Scenario)(scenario), "subgrid", "", 1))
	o := must(experiment.Run(t.Context(), comparison, experiment.Options{Options: options, Workers: pool}))
	mean := *o.Settings[0].Measures[experiment.ResponseTime].Mean
	near(t, "the mean of a comparison on workers", mean, *want.Bags.All.MeanResponseTime, 1e-6)
}

func TestBagsAreReplacedWithTheirFolderButAUsersOwnFileIsNot(t *testing.T) {
	options := gridweave.Options{Dir: simulate(t, fourBags).dir, Replace: true}
	table := filepath.Join(options.Dir, "bags.csv")
	must(gridweave.Run(t.Context(), parse(fourBags), options))
	if summary := must(gridweave.Run(t.Context(), parse(oneNode("", "0 1 5")), options)); summary.Bags != nil {
		t.Errorf("a run without bags has %+v", summary.Bags)
	}
	if _, err := os.Stat(table); err == nil {
		t.Error("the table of the earlier run is still there")
	}
	must(0, os.WriteFile(table, []byte("the user's own"), 0o666))
	_, err := gridweave.Run(t.Context(), parse(fourBags), options)
	if err == nil || !strings.Contains(err.Error(), "holds bags.csv, which is not a result") {
		t.Errorf("error %v", err)
	}
}

func TestASchemeMayHaveATableCalledBagsOnlyWhereThereAreNone(t *testing.T) {
	table := nodes.Table{Name: "bags", Columns: []string{"colour"}}
	options := with(mine(forEachSubmitted(func(n *nodes.Node, j *nodes.Job) {
		n.AddRow(&table, nodes.TextCell("red"))
		n.Enqueue(j)
	})))
	got := simulateWith(t, options, parse(twoJobs))
	expectFile(t, got, "bags.csv", "colour\nred\nred\n")
	expectAuditPasses(t, got)

	options.Dir = got.dir
	options.Replace = true
	must(gridweave.Run(t.Context(), parse(twoJobs), options))
	_, err := gridweave.Run(t.Context(), parse(twoJobs, "workloads.0.jobs.0.bag=x"), options)
	if err == nil || !strings.Contains(err.Error(), "the name bags is that of a standard table in a scenario with bags") {
		t.Errorf("error %v", err)
	}
}
