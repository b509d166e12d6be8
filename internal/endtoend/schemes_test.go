package endtoend

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

// These are worked by hand on row3, whose broker sits beside b, a microsecond away.

func expectMessages(t *testing.T, r result, want map[string]int64) {
	t.Helper()
	got := maps.Clone(r.MessagesByType)
	maps.DeleteFunc(got, func(_ string, n int64) bool { return n == 0 })
	if !maps.Equal(got, want) {
		t.Errorf("messages %v, want %v", got, want)
	}
}

func TestCentralPaysARoundTripAndADecision(t *testing.T) {
	const job = "workloads.0.jobs=[{node: a, run_time: 10}]"
	got := simulate(t, row3, "brokering.kind=central", job)
	expectColumn(t, got, "starting_time", "2.000002")
	expectMessages(t, got, map[string]int64{"submission": 1, "start": 1, "termination": 1})
	if !strings.Contains(string(got.file("scenario.yaml")), "at: b") {
		t.Errorf("the broker's place is not in\n%s", got.file("scenario.yaml"))
	}
	expectColumn(t, simulate(t, row3, "brokering={kind: central, at: c, decision_time: 5s}", job), "starting_time", "9.000002")
}

func TestABrokerMergesWhatCameDuringADecisionIntoTheNext(t *testing.T) {
	for _, kind := range []string{"central", "central-push"} {
		got := simulate(t, row3, "brokering={decision_time: 5s, kind: "+kind+"}", "nodes.1.cores=4",
			"workloads.0={node: b, jobs: [{run_time: 99}, {submit: 1, run_time: 99}, {submit: 4, run_time: 99}]}")
		expectColumn(t, got, "starting_time", "5.000002|10.000002|10.000002")
	}
}

func TestCentralMovesAJobAsSoonAsItIsPlacedAndAgainOnATermination(t *testing.T) {
	got := simulate(t, row3, "brokering.kind=central", "migration.delay=10s", `workloads.0.jobs=[
		{node: a, run_time: 1000}, {node: b, run_time: 500},
		{node: c, run_time: 100, estimate: 2000}, {node: a, submit: 10, run_time: 50}]`)
	moves := got.table("migrations")
	moves[0].expect(t, "time", "12.000002", "to", "b", "arrival", "23.000002", "promised_finish", "550.000002")
	moves[1].expect(t, "time", "103.000004", "to", "c", "arrival", "114.000004")
	got.jobsByID()["4"].expect(t, "starting_time", "114.000004", "migrations", "2")
}

func TestCentralFreesCoresOnlyOnAReport(t *testing.T) {
	// The first job ends at 12, and the order for the next takes a round trip. Its own end is as planned.
	got := simulate(t, row3, "brokering.kind=central", "migration.delay=1h",
		"workloads.0={node: a, jobs: [{run_time: 10, estimate: 100}, {run_time: 10}, {run_time: 10}]}")
	expectColumn(t, got, "starting_time", "2.000002|14.000004|24.000004")
}

func TestPushRules(t *testing.T) {
	const jobs = `workloads.0={node: c, jobs: [{run_time: 1000}, {submit: 10, run_time: 100},
		{submit: 20, run_time: 500}, {submit: 30, run_time: 5}]}`
	for settings, want := range map[string]string{
		"rule: round-robin":                      "a|b|c|a",
		"rule: least-loaded":                     "c|a|b|c",
		"rule: least-loaded, report_period: 25s": "c|c|c|a",
		"rule: least-loaded, report_period: 25s, count_assigned: true": "c|a|b|c",
		"rule: earliest-completion":                                    "c|b|a|b",
		"rule: earliest-completion, report_period: 1h":                 "c|b|a|b",
	} {
		for _, policy := range []string{"fcfs", "easy", "conservative"} {
			got := simulate(t, row3, "brokering={kind: central-push, "+settings+"}", "nodes.*.policy="+policy, jobs)
			expectColumn(t, got, "node", want)
		}
	}
}

func TestAForecastFollowsTheLocalPolicy(t *testing.T) {
	// At b a wide job waits, and only a backfilling policy would start job 4 beside job 1.
	for policy, want := range map[string]string{"easy": "b", "fcfs": "a"} {
		got := simulate(t, row3, "brokering={kind: sender-initiated, threshold: 0}",
			"nodes=[{name: a}, {name: b, cores: 3, policy: "+policy+"}]", "topology.width=2",
			`workloads.0.jobs=[{node: b, cores: 2, run_time: 500}, {node: b, cores: 3, run_time: 500},
				{node: a, run_time: 300}, {node: a, submit: 10, run_time: 50}]`)
		got.jobsByID()["4"].expect(t, "node", want)
	}
}

func TestCapacityAnnouncesCollectsAndPacksByBestFit(t *testing.T) {
	// The job reaches the broker at 2, the announcement goes at 3, and the window closes at 4.
	got := simulate(t, `{nodes: [{name: A, cores: 100}, {name: B, cores: 60}], topology: {latency: 1us},
		brokering: {kind: central-capacity},
		workloads: [{node: A, jobs: [{submit: 2, cores: 50, run_time: 100}]}]}`)
	got.table("jobs")[0].expect(t, "node", "B", "starting_time", "4.000005")
	expectMessages(t, got, map[string]int64{
		"submission": 1, "announcement": 2, "work_request": 3, "order": 1, "transfer": 1, "no_work": 1,
	})
}

func TestCapacityDoesNotPromiseACoreTwice(t *testing.T) {
	// Announcements come faster than orders travel, so most requests are stale.
	got := simulate(t, row3, "brokering={kind: central-capacity, window: 0, announce_period: 100ms}",
		"workloads.0={node: a, jobs: [{run_time: 100}, {run_time: 100}, {run_time: 100}]}")
	expectColumn(t, got, "node", "b|a|c")
}

func TestCapacityByMemory(t *testing.T) {
	scenario := `{nodes: [{name: roomy, cores: 4, memory: 64GiB}, {name: tight, cores: 8, memory: 16GiB}],
		brokering: {kind: central-capacity},
		workloads: [{node: roomy, jobs: [{run_time: 10, memory: 2GiB}, {submit: 100, run_time: 10}]}]}`
	expectColumn(t, simulate(t, scenario), "node", "roomy|roomy")
	got := simulate(t, scenario, "brokering.size=memory")
	expectColumn(t, got, "node", "tight|")
	expectColumn(t, got, "reason", "|no size: the broker packs by memory, and the job asks for none")
}

func TestKDistributedRunsAJobWhereItCanStartFirst(t *testing.T) {
	// With k = 1 the last job queues only at home, the first of the equally loaded.
	const jobs = `workloads.0.jobs=[{node: a, run_time: 500}, {node: b, submit: 10, run_time: 900},
		{node: c, submit: 20, run_time: 78}, {node: b, submit: 30, run_time: 5}]`
	for _, policy := range []string{"fcfs", "easy", "conservative"} {
		got := simulate(t, row3, "brokering={kind: k-distributed, k: 3}", "nodes.*.policy="+policy, "migration.delay=10s", jobs)
		// Job 3 ends at 100. The claim and the transfer each take a second, and the migration ten.
		got.jobsByID()["4"].expect(t, "node", "c", "starting_time", "112", "migrations", "1")
		got = simulate(t, row3, "brokering={kind: k-distributed, k: 1}", jobs)
		got.jobsByID()["4"].expect(t, "node", "b", "starting_time", "912")
	}
}

func TestSenderInitiatedMovesAboveItsThresholdAndWithinItsHops(t *testing.T) {
	const jobs = `workloads.0.jobs=[{node: a, run_time: 1000}, {node: b, run_time: 500}, {node: a, submit: 10, run_time: 5}]`
	for settings, want := range map[string][2]string{
		"max_hops: 2":    {"c", "16"},
		"max_hops: 1":    {"b", "500"},
		"threshold: 990": {"a", "1000"},
	} {
		got := simulate(t, row3, "brokering={kind: sender-initiated, "+settings+"}", jobs)
		got.jobsByID()["3"].expect(t, "node", want[0], "starting_time", want[1])
	}
}

func TestABurstIsSpreadOverTheSubgrid(t *testing.T) {
	for _, kind := range []string{"subgrid", "sender-initiated", "k-distributed", "central-push"} {
		scenario := "{nodes: [{count: 9}], topology: {kind: full}, workloads: [" + listed(repeated(180, "0 1 100")...) + "]}"
		got := simulate(t, scenario, "brokering={max_hops: 1, kind: "+kind+"}")
		if *got.Makespan > 2300 { // 2,000 s at best
			t.Errorf("%s takes %v s:\n%s", kind, *got.Makespan, got.file("nodes.csv"))
		}
	}
}

func TestAnIdleNodeStealsTheOldestJobThatFitsAndBacksOff(t *testing.T) {
	// b asks at 0, 12, 34 and 76: each refusal takes two seconds and doubles the pause.
	got := simulate(t, pair, "brokering.kind=stealing", "migration.delay=0",
		"workloads.0.jobs=[{cores: 2, run_time: 100}, {submit: 40, cores: 2, run_time: 5}, "+
			"{submit: 41, run_time: 500}, {submit: 42, run_time: 5}]")
	expectColumn(t, got, "node", "a|a|b|a")
	expectColumn(t, got, "starting_time", "0|100|78|105")
}

func TestNoTimerKeepsAFinishedRunAlive(t *testing.T) {
	for _, kind := range kinds {
		got := summarise(t, row3, "brokering={report_period: 1s, decision_time: 3s, kind: "+kind+"}",
			"nodes.*.price=1", "workloads.0.jobs=[{node: a, run_time: 10}]")
		if got.Jobs.Completed != 1 || got.Messages > 30 {
			t.Errorf("%s: jobs %+v, messages %v", kind, got.Jobs, got.MessagesByType)
		}
	}
}

func TestASchemeThatCannotWorkIsRefusedWithTheRemedy(t *testing.T) {
	for overrides, want := range map[string]string{
		"brokering.kind=central nodes.1.policy=time-shared": "central brokering cannot work with time-shared; use the policy fcfs",

		"brokering.kind=central-push nodes.1.policy=lazy":       "use the policy fcfs, easy, easy-sjbf, conservative",
		"brokering.kind=k-distributed nodes.1.policy=lazy":      "cannot work with lazy",
		"brokering.kind=central topology.kind=links":            "the topology is in 3 parts; link them",
		"brokering.kind=central-capacity brokering.size=memory": "needs a memory on every node",
	} {
		scenario := parse(row3, append(strings.Fields(overrides), "workloads.0.jobs=[{node: a, run_time: 1}]")...)
		err := gridweave.Check(t.Context(), scenario, gridweave.Options{Extensions: faulty})
		if !errors.Is(err, configs.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %s", overrides, err, want)
		}
	}
	// A rule that reads no forecast needs none.
	scenario := parse(row3, "brokering={kind: central-push, rule: random}", "nodes.*.policy=greedy",
		"workloads.0.jobs=[{node: a, run_time: 1}]")
	simulateWith(t, gridweave.Options{Extensions: faulty}, scenario)
}
