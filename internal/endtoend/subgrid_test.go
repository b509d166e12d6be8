package endtoend

import (
	"encoding/json"
	"runtime"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/results"
)

func TestAWaitingJobMovesOnlyIfItGainsAfterTheDelay(t *testing.T) {
	// Ask, snapshot, plan and transfer each take the link's millisecond.
	got := simulate(t, example("two-sites"))
	got.jobsByID()["waiter"].expect(t,
		"origin", "a", "node", "b", "starting_time", "30.004", "finish_time", "80.004", "migrations", "1")
	got.table("migrations")[0].expect(t,
		"time", "20.003", "from", "a", "to", "b", "arrival", "30.004", "promised_finish", "80.004")

	changes := []string{"migration.delay=90s", "migration.data=10GB", "brokering.kind=neighbour", "brokering.kind=local"}
	for _, change := range changes {
		waiter := simulate(t, example("two-sites"), change).jobsByID()["waiter"]
		waiter.expect(t, "node", "a", "starting_time", "100", "finish_time", "150")
	}
}

// row3 is a, b and c in a row, with one-second links.
const row3 = `{nodes: [{name: a}, {name: b}, {name: c}], topology: {kind: mesh, width: 3, latency: 1s}, workloads: [{}]}`

func TestTwoNodesSendForOneFreeCore(t *testing.T) {
	scenario := parse(row3, `workloads.0.jobs=[
		{node: a, run_time: 1000}, {node: c, run_time: 1000},
		{node: a, submit: 10, run_time: 50}, {node: c, submit: 10, run_time: 50}]`)
	got := simulateWith(t, gridweave.Options{}, scenario)
	expectColumn(t, got, "node", "a|c|b|b")
	expectColumn(t, got, "starting_time", "0|0|13|63")
	if got.Regrets != 1 {
		t.Errorf("%d regrets, want 1", got.Regrets)
	}
	for _, shards := range []int{2, 4} {
		expectSameFiles(t, got, simulateWith(t, gridweave.Options{Shards: shards}, scenario))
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

func TestAWithdrawalCompressesTheNodesSchedule(t *testing.T) {
	// From 22.2, c holds a place for job 4, which goes to a. Job 5 is placed behind that hold at the
	// instant at which it is dropped.
	got := simulate(t, row3, "topology.links=[{between: [b, c], latency: 1100ms}]", "migration.delay=10s",
		`workloads.0.jobs=[{node: a, run_time: 20, estimate: 2000}, {node: b, run_time: 1000},
		{node: c, run_time: 20, estimate: 2000}, {node: b, submit: 1, run_time: 50}, {node: c, submit: 21, run_time: 60}]`)
	got.jobsByID()["5"].expect(t, "node", "c", "starting_time", "24.4")
}

// pair is a and b, with a one-second link, and a migration too slow to pay.
const pair = `{nodes: [{name: a, cores: 2}, {name: b}], topology: {latency: 1s}, migration: {delay: 1h}, workloads: [{node: a}]}`

func TestAnArrivalJoinsAnOpenRoundThoughItFits(t *testing.T) {
	// The round from 10 to 12 offers the freed cores to the older job first.
	got := simulate(t, pair, `workloads.0.jobs=[
		{cores: 2, run_time: 10, estimate: 100}, {submit: 1, cores: 2, run_time: 30}, {submit: 11, run_time: 5}]`)
	expectColumn(t, got, "starting_time", "0|12|42")
}

func TestATerminationDuringARoundMakesAFullRoundFollow(t *testing.T) {
	// Job 3's placement round is open from 9 to 11, and the full round from 11 to 13.
	got := simulate(t, pair, `workloads.0.jobs=[
		{cores: 2, run_time: 10, estimate: 100}, {submit: 1, cores: 2, run_time: 30}, {submit: 9, run_time: 500}]`)
	expectColumn(t, got, "starting_time", "0|13|43")
}

func TestAJobThatStartsBeforeThePlanCouldComeIsLeftAlone(t *testing.T) {
	// The fast b plans at 22 and could finish job 3 much sooner, but a starts it at 23.
	got := simulate(t, row3, "nodes=[{name: a}, {name: b, speed: 10}]", "topology.width=2", `workloads.0.jobs=[
		{node: b, run_time: 200, estimate: 50000}, {node: a, submit: 1, run_time: 20}, {node: a, submit: 5, run_time: 1000}]`)
	got.jobsByID()["3"].expect(t, "node", "a", "starting_time", "23")
	if got.MessagesByType["plan"] != 0 {
		t.Errorf("messages %v", got.MessagesByType)
	}
}

func TestAJobInTransitIsNotPlannedAway(t *testing.T) {
	// Job 4 is on its way from a to b from 5 to 106, when c comes free.
	got := simulate(t, row3, "brokering.radius=2", "migration.delay=100s", `workloads.0.jobs=[
		{node: a, run_time: 1000}, {node: b, run_time: 500},
		{node: c, run_time: 20, estimate: 2000}, {node: a, submit: 1, run_time: 50}]`)
	if got.Withdrawals != 0 || got.Migrations != 1 {
		t.Errorf("messages %v, migrations\n%s", got.MessagesByType, got.file("migrations.csv"))
	}
}

func TestADecisionDelaysOnlyItsOwnPlan(t *testing.T) {
	// Job 2's round has its snapshot at 3 and its plan at 8. Job 3 comes meanwhile and is planned from 10 to 15.
	got := simulate(t, pair, "brokering.decision_time=5s", "migration.delay=0", "nodes.1.cores=2",
		"workloads.0.jobs=[{cores: 2, run_time: 100}, {submit: 1, run_time: 30}, {submit: 4, run_time: 30}]")
	expectColumn(t, got, "starting_time", "0|9|16")
}

func TestWithAPeriodRoundsOpenOnlyAtTicks(t *testing.T) {
	// Job 2 reserves at home, and moves after the tick at 30. Job 3 waits unplaced, and job 4 for the tick.
	scenario := parse(row3, "brokering.period=30s", "nodes.1.cores=3", "nodes.2.cores=9", `workloads.0={node: a, jobs: [
		{submit: 1, run_time: 100}, {submit: 2, run_time: 50},
		{submit: 3, cores: 2, run_time: 5}, {submit: 31, cores: 9, run_time: 5}]}`)
	got := simulateWith(t, gridweave.Options{}, scenario)
	expectColumn(t, got, "starting_time", "1|33|33|62")
	expectColumn(t, got, "node", "a|b|b|c")
}

func TestPromisesLetAWindowSpanTheTimeBetweenTicks(t *testing.T) {
	got := simulateWith(t, gridweave.Options{Shards: 2}, parse(`{nodes: [{count: 100, cores: 8}],
		topology: {kind: torus}, brokering: {period: 30s},
		workloads: [{model: poisson, duration: 3000s, load: 0.8, run_time: {mean: 60}, estimates: uniform}]}`))
	var run results.Run
	if err := json.Unmarshal(got.file("run.json"), &run); err != nil || float64(run.Windows) > 6**got.Makespan/30 {
		t.Errorf("%d windows in %v s (error %v)", run.Windows, *got.Makespan, err)
	}
}

// This digest was not worked out by hand. It shows any change to the protocol where snapshots go stale.
func TestSlowLinksGiveTheKnownDigest(t *testing.T) {
	got := summarise(t, example("torus"), "workloads.0.duration=3d", "topology.latency=10s", "brokering.tie_break=lowest")
	if want := "149ef85909673ab8e90aba9f7e250b117058e9876afb19c800be0d72268c8fd8"; got.Digest != want {
		t.Errorf("digest %s, want %s", got.Digest, want)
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
	scenario := "{nodes: [{count: 3, cores: 16}], topology: {kind: links}, " +
		"workloads: [{model: lublin, jobs: 500, load: 0.9, estimates: uniform}]}"
	want := simulate(t, scenario, "brokering.kind=local")
	for _, kind := range []string{"neighbor", "subgrid"} {
		if got := simulate(t, scenario, "brokering.kind="+kind); got.Digest != want.Digest || !got.noticed("in 3 parts") {
			t.Errorf("%s differs from local, or has the notices %q", kind, got.Notices)
		}
	}
}

// Small grids are neither prefetched nor shared among threads, so this test is what the race detector checks them by.
func TestWideWindowsRunInParallelAndChangeNothing(t *testing.T) {
	scenario := parse(`{nodes: [{count: 600, hosts: 2, cores: 4, power: {idle: 1, full: 9}}],
		topology: {kind: small-world, latency: 10m},
		workloads: [{model: poisson, jobs: 25, load: [1.3, 0.4], cores: [1, 4], run_time: {mean: 20m}, estimates: uniform}]}`)
	parallel := simulateWith(t, gridweave.Options{Shards: 3}, scenario)
	expectSameFiles(t, simulateWith(t, gridweave.Options{Shards: 1}, scenario), parallel)
	var run results.Run
	err := json.Unmarshal(parallel.file("run.json"), &run)
	if err != nil || runtime.GOMAXPROCS(0) > 1 && run.ParallelShare == 0 {
		t.Errorf("nothing ran in parallel: %s (error %v)", parallel.file("run.json"), err)
	}
}
