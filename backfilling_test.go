package gridweave

import (
	"os"
	"testing"
)

func example(name string) string { return string(must(os.ReadFile("configs/" + name + ".yaml"))) }

func TestAWaitingJobMovesOnlyIfItGainsAfterTheDelay(t *testing.T) {
	// Ask, snapshot, plan and transfer each take the link's millisecond.
	got := simulate(t, example("two-sites"))
	got.jobsByID()["waiter"].expect(t, "origin", "a", "node", "b", "starting_time", "30.004", "finish_time", "80.004", "migrations", "1")
	got.table("migrations")[0].expect(t, "time", "20.003", "from", "a", "to", "b", "arrival", "30.004", "promised_finish", "80.004")

	for _, change := range []string{"migration.delay=90s", "migration.data=10GB", "brokering.kind=neighbour", "brokering.kind=local"} {
		simulate(t, example("two-sites"), change).jobsByID()["waiter"].expect(t, "node", "a", "starting_time", "100", "finish_time", "150")
	}
}

// row3 is a, b and c in a row, with one-second links.
const row3 = `{nodes: [{name: a}, {name: b}, {name: c}], topology: {kind: mesh, width: 3, latency: 1s}, workloads: [{}]}`

func TestTwoNodesSendForOneFreeCore(t *testing.T) {
	scenario := parse(row3, `workloads.0.jobs=[
		{node: a, run_time: 1000}, {node: c, run_time: 1000}, {node: a, submit: 10, run_time: 50}, {node: c, submit: 10, run_time: 50}]`)
	got := simulateWith(t, Options{}, scenario)
	expectColumn(t, got, "node", "a|c|b|b")
	expectColumn(t, got, "starting_time", "0|0|13|63")
	if got.Regrets != 1 {
		t.Errorf("%d regrets, want 1", got.Regrets)
	}
	for _, shards := range []int{2, 4} {
		expectSameFiles(t, got, simulateWith(t, Options{Shards: shards}, scenario))
	}
}

func TestAHoldIsWithdrawnWhenItsJobHasLeft(t *testing.T) {
	// Both a and c come free at 20 and plan to take b's waiting job.
	got := simulate(t, row3, `workloads.0.jobs=[{node: a, run_time: 20, estimate: 2000}, {node: b, run_time: 1000},
		{node: c, run_time: 20, estimate: 2000}, {node: b, submit: 1, run_time: 50}]`)
	got.jobsByID()["4"].expect(t, "node", "a", "starting_time", "24", "migrations", "1")
	if got.Withdrawals != 1 || got.MessagesByType["withdraw"] != 1 {
		t.Errorf("%d withdrawals, messages %v", got.Withdrawals, got.MessagesByType)
	}
}

func TestTheRadiusDecidesWhoIsAsked(t *testing.T) {
	const jobs = `workloads.0.jobs=[{node: a, run_time: 100}, {node: b, run_time: 200}, {node: a, submit: 1, run_time: 50}]`
	simulate(t, row3, jobs).jobsByID()["3"].expect(t, "node", "a", "starting_time", "100")
	simulate(t, row3, jobs, "brokering.radius=2").jobsByID()["3"].expect(t, "node", "c", "starting_time", "7")
}

func TestAnArrivalGoesToAFasterMemberEvenIfItFitsAtHome(t *testing.T) {
	got := simulate(t, row3, "nodes.1.speed=2", "workloads.0.jobs=[{node: a, run_time: 100}]")
	got.table("jobs")[0].expect(t, "node", "b", "starting_time", "3", "finish_time", "53", "speedup", "1.886792")
}

func TestATieGoesToTheLowestNumber(t *testing.T) {
	got := simulate(t, row3, "workloads.0.jobs=[{node: b, run_time: 100}, {node: b, submit: 1, run_time: 100}]")
	expectColumn(t, got, "node", "b|a")
}

func TestWithoutLinksEverySchemeIsConservativeBackfilling(t *testing.T) {
	scenario := "{nodes: [{count: 3, cores: 16}], topology: {kind: links}, workloads: [{model: lublin, jobs: 500, load: 0.9, estimates: uniform}]}"
	want := simulate(t, scenario, "brokering.kind=local")
	for _, kind := range []string{"neighbor", "subgrid"} {
		if got := simulate(t, scenario, "brokering.kind="+kind); got.Digest != want.Digest || !got.noticed("in 3 parts") {
			t.Errorf("%s differs from local, or has the notices %q", kind, got.Notices)
		}
	}
}

// Small grids never leave the coordinator's goroutine, so this is the race detector's case.
func TestWideWindowsRunInParallelAndChangeNothing(t *testing.T) {
	scenario := parse(`{nodes: [{count: 400, hosts: 2, cores: 4, power: {idle: 1, full: 9}}], topology: {kind: small-world, latency: 10m},
		workloads: [{model: poisson, jobs: 25, load: [1.3, 0.4], cores: [1, 4], run_time: {mean: 20m}, estimates: uniform}]}`)
	expectSameFiles(t, simulateWith(t, Options{}, scenario), simulateWith(t, Options{Shards: 3}, scenario))
}
