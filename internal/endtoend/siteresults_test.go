package endtoend

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/simulation"
)

// This file tests what the results say of named resources, of loans and of nodes that join or leave.

func audited(t *testing.T, text string, overrides ...string) result {
	t.Helper()
	r := simulate(t, text, overrides...)
	(&checkedRun{T: t, run: r}).theAuditPasses()
	return r
}

func TestTheResultsOfAJobOnTwoOfEightGPUs(t *testing.T) {
	const text = `{nodes: [{name: n, cores: 4, policy: easy, power: {idle: 100, full: 200}}],
		workloads: [{jobs: [{cores: 1, run_time: 1h}]}]}`
	plain := audited(t, text)
	r := audited(t, text, "nodes.0.resources=[{name: gpu, count: 8, power: {idle: 50, busy: 400}}]",
		"workloads.0.jobs.0.resources=[{name: gpu, count: 2}]")
	added := func(table, column string) float64 {
		return r.table(table)[0].number(column) - plain.table(table)[0].number(column)
	}
	near(t, "what the GPUs add to the node", added("nodes", "energy"), 3_960_000, 1e-6)
	near(t, "what they add to the job", added("jobs", "attributed_energy"), 2_880_000, 1e-6)
	r.table("jobs")[0].expect(t, "resources", "gpu=2")
	r.table("resource-use")[0].expect(t, "node", "n", "resource", "gpu", "count", "8", "used_seconds", "7200",
		"utilisation", "0.25", "energy", "3960000", "attributed_energy", "2880000")
	use := r.Resources[0]
	if use.UsedSeconds != 7200 || *use.Utilisation != 0.25 || *use.Energy != 3_960_000 || *use.AttributedEnergy != 2_880_000 {
		t.Errorf("the summary is %s", r.file("summary.json"))
	}
	near(t, "the resting power", *r.Energy.RestingPower, 100+8*50, 0)
}

// The last job is sooner done on b, which is twice as fast. It holds a whole host there for half an hour.
const lending = `{brokering: {kind: subgrid}, nodes: [
	{name: a, cores: 2, resources: [{name: gpu, count: 2}]},
	{name: b, cores: 4, speed: 2, allocation: exclusive, resources: [{name: gpu, count: 2}]}],
	workloads: [{jobs: [{node: a, submit: 10m, cores: 2, run_time: 10h, resources: [{name: gpu, count: 2}]},
	{node: b, cores: 4, run_time: 20h},
	{node: a, submit: 10.5h, cores: 1, run_time: 1h, resources: [{name: gpu}]}]}]}`

func TestALoanIsTheCoresThatAGuestHeld(t *testing.T) {
	r := audited(t, lending)
	nodes := r.table("nodes")
	nodes[0].expect(t, "lent_core_hours", "0", "borrowed_core_hours", "2", "borrowed_weighted_core_hours", "4")
	nodes[1].expect(t, "lent_core_hours", "2", "borrowed_core_hours", "0", "lent_weighted_core_hours", "4")
	uses := r.table("resource-use")
	uses[0].expect(t, "used_seconds", "72000", "lent_hours", "0", "borrowed_hours", "0.5")
	uses[1].expect(t, "used_seconds", "1800", "lent_hours", "0.5", "borrowed_hours", "0")
	near(t, "the total", *r.LentCoreHours, 2, 0)
}

func TestAComparisonGivesLoansAndResourcesAlsoOnWorkers(t *testing.T) {
	pool := must(remote.NewPool(t.Context(), startCluster(t, 2), 2, time.Minute, func(string) {}))
	for _, workers := range []*remote.Pool{nil, pool} {
		options := optionsFor(t.TempDir())
		options.Workers = workers
		comparison := must(experiment.Comparison((*config.Scenario)(parse(lending)), "local,subgrid", "", 1))
		must(experiment.Run(t.Context(), comparison, options))
		origins := readTable(filepath.Join(options.Dir, "origins.csv"))
		origins[0].expect(t, "label", "local", "node", "a", "borrowed_core_hours", "0")
		origins[2].expect(t, "label", "subgrid", "node", "a", "lent_core_hours", "0", "borrowed_core_hours", "2")
		origins[3].expect(t, "node", "b", "lent_core_hours", "2", "borrowed_core_hours", "0")
		settings := readTable(filepath.Join(options.Dir, "summary.csv"))
		settings[1].expect(t, "lent_core_hours", "2", "lent_core_hours_diff", "2")
		near(t, "the GPUs' utilisation", settings[1].number("resource_gpu_utilisation"), 20.5/(4*11), 1e-3)
		expectReproduced(t, options.Dir)
	}
}

const comingAndGoing = `{brokering: {kind: local}, nodes: [
	{name: stays, cores: 1, power: {idle: 1, full: 1}},
	{name: joins, cores: 2, joins_at: 600, power: {idle: 10, full: 10}},
	{name: leaves, cores: 4, leaves_at: 100, power: {idle: 100, full: 100},
		resources: [{name: gpu, count: 2, power: {idle: 1000, busy: 1000}}]},
	{name: later, cores: 8, joins_at: 2000, leaves_at: 3000, power: {idle: 5, full: 5}}],
	workloads: [{jobs: [{node: stays, run_time: 1000}, {node: joins, submit: 700, run_time: 200},
	{node: leaves, submit: 50, cores: 2, run_time: 200, resources: [{name: gpu}]}]}]}`

func TestANodeCountsOnlyWhileItIsPresent(t *testing.T) {
	r := audited(t, comingAndGoing)
	nodes := r.table("nodes")
	nodes[0].expect(t, "present_time", "1000", "utilisation", "1", "energy", "1000")
	nodes[1].expect(t, "present_time", "400", "utilisation", "0.25", "energy", "4000")
	nodes[2].expect(t, "present_time", "250", "utilisation", "0.4", "energy", "525000")
	nodes[3].expect(t, "present_time", "0", "utilisation", "", "energy", "0")
	r.table("resource-use")[0].expect(t, "utilisation", "0.4", "energy", "500000")
	near(t, "the utilisation", *r.Utilisation, (1000+200+400)/(1000+800+1000.0), 1e-6)
	near(t, "the energy up to 5000 s", r.Energy.Until(5000)[0], *r.Energy.Total+4000*11+1000*5, 1e-6)

	down := audited(t, comingAndGoing, "outages=[{node: later, at: 10}]", "nodes.3.power.down=2")
	near(t, "that energy with a node down for good", down.Energy.Until(5000)[0], *r.Energy.Total+4000*11+1000*2, 1e-6)
}

func TestCheckGivesTheLoadOfEachResourceWhileItIsPresent(t *testing.T) {
	overview := must(simulation.Check(t.Context(), (*config.Scenario)(parse(comingAndGoing, "workloads.0.jobs.2.submit=0")),
		simulation.Options{Catalog: catalogWith()}))
	survey := must(overview.Survey(t.Context()))
	near(t, "the load of the cores", survey.Load, 1600.0/(700+2*100+4*100), 1e-9)
	near(t, "the load of the GPUs", survey.ResourceLoads[0], 200.0/(2*100), 1e-9)
}

func TestAResourcesNameStaysText(t *testing.T) {
	r := audited(t, `{nodes: [{cores: 2, resources: [{name: "=a,gpu", count: 2}, {name: gpu, count: 3}]}], workloads: [{jobs: [
		{run_time: 1, resources: [{name: "=a,gpu", count: 2}]},
		{run_time: 2, resources: [{name: gpu, count: 3}, {name: "=a,gpu"}]}]}]}`)
	jobs := r.jobsByID()
	jobs["1"].expect(t, "resources", "'=a,gpu=2")
	jobs["2"].expect(t, "resources", "'=a,gpu=1,gpu=3")
	r.table("resource-use")[0].expect(t, "resource", "'=a,gpu", "used_seconds", "4")
}

func TestUnlikeSitesGiveTheSameFilesOnWorkers(t *testing.T) {
	pool := must(remote.NewPool(t.Context(), startCluster(t, 3), 3, time.Minute, func(string) {}))
	for seed := range *grids / 4 {
		r := newRandomSites(seed)
		t.Run(fmt.Sprint(seed, ", ", r.kind), func(t *testing.T) {
			if r.IntN(2) == 0 {
				outages, _ := randomOutages(r.randomGrid)
				r.overrides = append(r.overrides, outages...)
			}
			scenario := parse(r.String(), r.overrides...)
			options := simulation.Options{Dir: t.TempDir(), Catalog: catalogWith()}
			summary := must(pool.RunPartitioned(t.Context(), (*config.Scenario)(scenario), options))
			expectSameFiles(t, simulate(t, r.String(), r.overrides...), result{summary, options.Dir})
		})
	}
}
