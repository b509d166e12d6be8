package endtoend

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnOutageLosesTheRunningJobAndKeepsTheQueue(t *testing.T) {
	overrides := []string{
		"nodes.0.power.down=7", "outages=[{node: n, at: 30, for: 20}]", batches("1 0 0 100 1", "1 0 10 5 1", "1 0 40 5 1"),
	}
	for _, policy := range []string{"fcfs", "easy", "conservative", "capacity"} {
		got := simulate(t, host, append(overrides, "nodes.0.policy="+policy)...)
		expectColumn(t, got, "starting_time", "50|150|155")
		got.table("attempts")[0].expect(t, "start", "0", "end", "30", "cause", "outage", "lost_work", "30", "energy", "6000")
		got.table("nodes")[0].expect(t, "down_energy", "140", "energy", "28140")
		got.table("outages")[0].expect(t, "kind", "node", "name", "n", "start", "30", "end", "50",
			"jobs_interrupted", "1", "lost_work", "30", "time_to_recover", "105")
	}
	got := simulate(t, host, append(overrides, "recovery.jobs=fail")...)
	expectColumn(t, got, "final_state", "COMPLETED_FAILED|COMPLETED_SUCCESSFULLY|COMPLETED_SUCCESSFULLY")
	expectColumn(t, got, "starting_time", "|50|55")
	if _, words := tell(t, host, "w0!1", overrides...); !strings.Contains(words, "Was stopped by an outage after 30 s") {
		t.Error(words)
	}
}

func TestAJobThatEndsAsItsNodeFailsHasCompleted(t *testing.T) {
	got := simulate(t, host, "outages=[{node: n, at: 100}]", batches("2 0 0 100 1"))
	expectColumn(t, got, "final_state", "COMPLETED_SUCCESSFULLY|UNFINISHED")
}

func TestAJobThatIsAlwaysInterruptedFailsInTheEnd(t *testing.T) {
	got := simulate(t, host, "outages=[{node: n, mtbf: 1s, mttr: 1s}]")
	got.table("jobs")[0].expect(t, "final_state", "COMPLETED_FAILED", "interruptions", "101")
}

func TestRandomOutagesHaveTheirMeans(t *testing.T) {
	got := simulate(t, host, "outages=[{node: n, mtbf: 90s, mttr: 10s}]", batches("1 0 0 0 1", "1 0 1000000 0 1"))
	rows := got.table("outages")
	down := 0.0
	for _, r := range rows {
		down += r.number("end") - r.number("start")
	}
	near(t, "the outages", float64(len(rows)), 10000, 400)
	near(t, "the time down", down, 100000, 5000)
}

// On a, the second job waits for ever, so a's round at 10 sends it to b: ask 11, snapshot 12, plan and transfer 13.
const handover = `{nodes: [{name: a}, {name: b}], topology: {latency: 1s}, recovery: {timeout: 3s},
	workloads: [{node: a, jobs: [{run_time: 1000}, {submit: 10, run_time: 50}]}]}`

func TestATransferIsRepeatedUntilItGetsThrough(t *testing.T) {
	for outage, want := range map[string]struct {
		start         string
		lost, retries uint64
	}{
		"{link: [a, b], at: 500, for: 1}":  {"13", 0, 0},
		"{link: [a, b], at: 12, for: 7}":   {"23", 3, 2}, // the plan, and the copies of 12 and 17
		"{node: b, at: 12.5, for: 1}":      {"18", 2, 1},
		"{link: [a, b], at: 12.5, for: 1}": {"13", 0, 1}, // the acknowledgement is lost, and the second copy ignored
	} {
		got := simulate(t, handover, "outages=["+outage+"]", "brokering.kind=neighbour")
		got.jobsByID()["2"].expect(t, "node", "b", "starting_time", want.start, "migrations", "1")
		if got.Outages.MessagesLost != want.lost || got.Outages.Retries != want.retries ||
			got.MessagesByType["transfer"] != 1+int64(want.retries) {
			t.Errorf("%s: %+v, %v", outage, got.Outages, got.MessagesByType)
		}
	}
}

func TestAJobSentToWhatNeverComesBackIsUnfinished(t *testing.T) {
	got := simulate(t, handover, "outages=[{node: b, at: 12.5}]")
	got.jobsByID()["2"].expect(t, "final_state", "UNFINISHED",
		"reason", "outage: the way to the node that it was sent to never came back")
}

func TestARoundThatTimesOutPlansWithWhatItHas(t *testing.T) {
	third := []string{"nodes=[{name: a}, {name: b}, {name: c}]", "outages=[{node: b, at: 0, for: 100}]"}
	for _, kind := range []string{"subgrid", "sender-initiated"} {
		got := simulate(t, handover, append(third, "brokering.kind="+kind)...)
		got.jobsByID()["2"].expect(t, "node", "c", "starting_time", "16")
		// Only b can hold it, and the round of 100 is the first that b hears of.
		got = simulate(t, handover, append(third, "brokering.kind="+kind, "nodes.1.cores=2", "workloads.0.jobs.1.cores=2")...)
		got.jobsByID()["2"].expect(t, "node", "b", "starting_time", "103")
	}
}

func TestABrokerDecidesNothingWhileItIsDownAndThenCatchesUp(t *testing.T) {
	for _, kind := range []string{"central", "central-push", "central-capacity", "economy"} {
		got := simulate(t, handover, "brokering.kind="+kind, "nodes.*.price=1", "brokering.strategy=time",
			"outages=[{broker: all, at: 9, for: 91}]")
		j := got.jobsByID()["2"]
		if j.number("starting_time") < 100 || j.number("starting_time") > 112 || got.Lost.Attempts > 0 {
			t.Errorf("%s: %v", kind, j)
		}
	}
}

func TestABrokerStopsSendingJobsToASilentNode(t *testing.T) {
	for _, kind := range []string{"central", "central-push", "economy"} {
		got := simulate(t, handover, "brokering.kind="+kind, "nodes.*.price=1", "brokering.strategy=time", "nodes.1.cores=8",
			"outages=[{node: b, at: 9}]", batches("1 0 0 1000 1", "1 0 10 50 1", "3 0 30 50 1"))
		// The first job runs on a, except under the economy, to which both nodes look alike.
		if got.Jobs.Completed < 3 {
			t.Errorf("%s: jobs %+v", kind, got.Jobs)
		}
	}
}

// In this scenario the job goes to the tighter fit, which is lost at 30, and starts again at 31.
const agents = `{nodes: [{name: user}, {name: A, cores: 100}, {name: B, cores: 60}], topology: {kind: full, latency: 1us},
	brokering: {kind: central-capacity}, workloads: [{node: user, jobs: [{submit: 2, cores: 50, run_time: 100}]}]}`

func TestHeartbeatsFindALostNode(t *testing.T) {
	got := simulate(t, agents, "outages=[{node: B, at: 12}]")
	got.table("attempts")[0].expect(t, "node", "B", "end", "12")
	j := got.table("jobs")[0]
	j.expect(t, "node", "A", "interruptions", "1")
	near(t, "the finish", j.number("finish_time"), 131, 1e-3)
}

func TestANodeThatIsOnlyCutOffFinishesFirstAndThatCounts(t *testing.T) {
	got := simulate(t, agents, "outages=[{link: [user, B], at: 12, for: 50}]")
	j := got.table("jobs")[0]
	j.expect(t, "node", "B", "interruptions", "0")
	near(t, "the finish", j.number("finish_time"), 104, 1e-3)
	got.table("attempts")[0].expect(t, "node", "A", "cause", "superseded", "lost_work", "5000")
}

func TestAJobThatIsToFailIsNotSentAgain(t *testing.T) {
	got := simulate(t, agents, "outages=[{node: B, at: 12, for: 100}]", "recovery.jobs=fail")
	if got.Jobs.Failed != 1 || got.Lost.Attempts != 1 {
		t.Errorf("jobs %+v, lost %+v", got.Jobs, got.Lost)
	}
}

func TestACopyThatDoesNotGetThroughIsSentElsewhere(t *testing.T) {
	for outage, migrations := range map[string]int64{"at: 0": 1, "at: 0, for: 1h": 2} {
		got := simulate(t, agents, "brokering.at=A", "outages=[{link: [user, B], "+outage+"}]")
		got.table("jobs")[0].expect(t, "node", "A", "final_state", "COMPLETED_SUCCESSFULLY")
		if got.Migrations != migrations {
			t.Errorf("%s: %d migrations", outage, got.Migrations)
		}
	}
}

func TestAnOutageAfterTheLastFinishIsListedIfJobsStillCame(t *testing.T) {
	got := simulate(t, host, "outages=[{node: n, at: 150}]", batches("1 0 0 100 1", "1 0 200 1 1"))
	if got.Outages.Count != 1 {
		t.Errorf("outages %+v", got.Outages)
	}
}

func TestAnOutageThatDoesNotApplyChangesNothing(t *testing.T) {
	plain := summarise(t, handover)
	got := simulate(t, handover, "outages=[{node: b, at: 0, under: central}, {broker: all, at: 0}]")
	if got.Digest != plain.Digest || got.Messages != plain.Messages || got.Outages != nil ||
		!got.noticed("outages.1 has no effect") {
		t.Errorf("summary %s", got.file("summary.json"))
	}
}

func TestOutagesThatMakeNoSenseAreRefused(t *testing.T) {
	expectRefusals(t, row3, map[string]string{
		"workloads.0.jobs=[{node: a, run_time: 1}];outages=[{link: [a, c], at: 1}]": "no link between a and c",
	})
	expectRefusals(t, handover, map[string]string{
		"outages=[{node: z, at: 1}]":              `outages.0.node: there is no node "z"`,
		"outages=[{link: [a, z], at: 1}]":         `there is no node "z"`,
		"outages=[{at: 1}]":                       "one of node, link and broker",
		"outages=[{node: a, broker: a, at: 1}]":   "one of node, link and broker",
		"outages=[{node: a, mtbf: 1m, mttr: 1d}]": "swapped",
		"brokering={period: 1h, objective: energy, allowance: 1m};nodes.*.power={idle: 1, full: 2}": "longer than the allowance",
		"outages=[{node: a}]":                                       "say when",
		"outages=[{node: a, for: 1h}]":                              "say when",
		"outages=[{node: a, at: 1, mtbf: 1h}]":                      "say when",
		"outages=[{node: a, at: 1, under: centre}]":                 "is no brokering kind",
		"brokering={kind: central-capacity, heartbeat_timeout: 1s}": "every node would seem lost",
	})
}

func TestOutagesOfEveryLinkOfALargeFullTopologyGetANotice(t *testing.T) {
	t.Parallel()
	const grid = `{nodes: [{name: s, count: 1000}], topology: {kind: %s}, brokering: {kind: local},
		workloads: [{jobs: [{node: s-0, run_time: 1h}]}], outages: [{link: %s, at: 1d}]}`
	for _, c := range []struct {
		kind, link string
		want       bool
	}{{"full", "all", true}, {"full", "[s-0, s-1]", false}, {"ring", "all", false}} {
		if got := simulate(t, fmt.Sprintf(grid, c.kind, c.link)); got.noticed("the square of the nodes") != c.want {
			t.Errorf("%+v: the notices are %q", c, got.Notices)
		}
	}
}
