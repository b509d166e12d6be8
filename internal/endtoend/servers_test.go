package endtoend

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// deciding pays for each job, but starts it at once. Only its server can then saturate a run.
var deciding = mine(forEachSubmitted(func(n *nodes.Node, j *nodes.Job) {
	n.Decide(nodes.Decision{Jobs: 1})
	n.Enqueue(j)
}))

// merging is deciding with one decision for all that has piled up during the last.
func merging() gridweave.Scheme[none] {
	var piled int
	var since, busyUntil clock.Time
	return mine(agentFunc(func(n *nodes.Node, due nodes.Instant) {
		keepAll(n, due)
		if piled == 0 {
			since = n.Now()
		}
		piled += len(due.Submitted)
		if piled > 0 && busyUntil <= n.Now() {
			busyUntil = n.Decide(nodes.Decision{Jobs: piled, Waited: n.Now().Sub(since)})
			piled = 0
		}
		if piled > 0 {
			n.SetTimer(busyUntil)
		}
	}))
}

// fourDecisions has decisions from 10 to 12, 12 to 14, 14 to 16 and 20 to 22. The submissions end at 20.
const fourDecisions = `{nodes: [{name: "=a", cores: 4}, {name: b}], brokering: {kind: mine, costs: {job: 2s}},
	workloads: [{node: 0, jobs: [{submit: 10, run_time: 1}, {submit: 10, run_time: 1}, {submit: 11, run_time: 1},
	{submit: 20, run_time: 5}]}]}`

func TestAServersFiguresAreThoseWorkedOutByHand(t *testing.T) {
	for name, c := range map[string]struct {
		overrides []string
		want      string // handled, busy time, busyness, mean and longest delay, longest backlog
	}{
		"plain":                       {nil, "4,6,0.6,1.25,3,5"},
		"work past the last job":      {[]string{"brokering.costs.job=4s"}, "4,10,1,3.25,7,11"},
		"an outage":                   {[]string{"outages=[{node: 0, at: 13, for: 2}]"}, "4,6,0.6,1.75,5,7"},
		"an outage over the last job": {[]string{"outages=[{node: 0, at: 15, for: 10}]"}, "4,5,0.5,1.5,3,15"},
		"down for good":               {[]string{"outages=[{node: 0, at: 13}]"}, "2,3,0.3,1,2,2"},
		"all jobs at once":            {[]string{"workloads.0.jobs.*.submit=10"}, "4,0,,3,6,8"},
	} {
		t.Run(name, func(t *testing.T) {
			got := simulateWith(t, with(deciding), parse(fourDecisions, c.overrides...))
			rows := got.table("server-load")
			if want := "'=a,node,'=a," + c.want + ",false"; len(rows) != 2 || rows[0].String() != want {
				t.Fatalf("the rows are %v, want %s first", rows, want)
			}
			if rows[0].text("busyness") == "" {
				if got.MaxBusyness != nil || got.BusiestServer != nil {
					t.Errorf("the summary has the busyness %v of %v", got.MaxBusyness, got.BusiestServer)
				}
			} else if *got.MaxBusyness != rows[0].number("busyness") || got.BusiestServer.Name != "=a" {
				t.Errorf("the summary has the busyness %v of %v", *got.MaxBusyness, got.BusiestServer)
			}
			expectAuditPasses(t, got)
		})
	}
}

func TestTheBacklogIsStoredOverTime(t *testing.T) {
	rows := simulateWith(t, with(deciding), parse(fourDecisions)).table("server-backlog")
	for at, want := range map[float64]float64{10: 4, 10.5: 3.5, 11.04: 5, 15: 1, 18: 0, 21: 1} {
		step := rows[0].number("duration")
		near(t, fmt.Sprint("the backlog at ", at), rows[int((at-10)/step)].number("max_backlog"), want, step)
	}
	long := simulateWith(t, with(deciding), parse(fourDecisions, "brokering.costs.job=1h")).table("server-backlog")
	if len(long) < 80 || len(long) > 160 {
		t.Errorf("a backlog of hours has %d rows", len(long))
	}
}

func TestARunWithoutCostsHasNoServers(t *testing.T) {
	got := simulateWith(t, with(deciding), parse(twoJobs))
	if *got.MaxBusyness != 0 || got.BusiestServer != nil || strings.Contains(string(got.file("run.json")), "server") {
		t.Errorf("the busyness is %v of %v, and run.json is %s", *got.MaxBusyness, got.BusiestServer, got.file("run.json"))
	}
}

// oneASecond submits a job a second on average, to cores that are mostly idle.
const oneASecond = `{nodes: [{name: a, cores: 10, policy: fcfs}], brokering: {kind: mine},
	workloads: [{model: poisson, jobs: 5000, load: 0.1, run_time: {distribution: constant, mean: 1s}}]}`

func TestAServerSaturatesOnlyIfItKeepsFallingBehind(t *testing.T) {
	t.Parallel()
	burst := func(at string) string {
		return "workloads.1={node: 0, jobs: [" + strings.Repeat("{submit: "+at+", run_time: 0.001},", 1000) + "]}"
	}
	for _, c := range []struct {
		merges, saturated bool
		overrides         []string
	}{
		{false, false, []string{"brokering.costs.job=0.9s"}},
		{false, true, []string{"brokering.costs.job=1.1s"}},
		{false, true, []string{"brokering.decision_time=1.1s"}},
		{false, false, []string{"brokering.costs.job=0.9s", burst("0")}},
		{false, false, []string{"brokering.costs.job=0.9s", burst("4900")}},
		{true, false, []string{"brokering.costs.job=0.9s", "brokering.decision_time=5s"}},
		{true, false, []string{"brokering.decision_time=10m"}},
		{true, true, []string{"brokering.costs.job=1.1s"}},
		{true, true, []string{"brokering.costs.job=30s"}},
	} {
		scheme := deciding
		if c.merges {
			scheme = merging()
		}
		scenario := strings.Replace(oneASecond, "}}]}", "}}, {node: 0, jobs: [{run_time: 1}]}]}", 1)
		got := result{Summary: must(gridweave.Run(t.Context(), parse(scenario, c.overrides...), with(scheme)))}
		if got.Saturated != c.saturated || got.noticed("the brokering of node a is saturated: its busyness is") != c.saturated {
			t.Errorf("%.100s: saturated is %v, with the notices %q", fmt.Sprint(c), got.Saturated, got.Notices)
		}
	}
}

const busyBroker = `{nodes: [{count: 4, cores: 64}], topology: {kind: ring},
	brokering: {kind: central-push, rule: random, costs: {message: 2500ms}},
	workloads: [{model: poisson, duration: 1000, load: 0.01, run_time: {mean: 5s}}]}`

func TestASaturatedBrokerIsNamedInPlaceOfTheQueues(t *testing.T) {
	t.Parallel()
	got := simulate(t, busyBroker)
	if !got.Saturated || !got.noticed("the broker at node-0 is saturated: its busyness is 1.00") ||
		!got.noticed("broker_speed") || got.noticed("the grid is saturated") {
		t.Errorf("saturated is %v, with the notices %q", got.Saturated, got.Notices)
	}
	got.table("server-load")[4].expect(t, "name", "broker", "kind", "broker", "saturated", "true")
	// This broker merges its decisions, and learns of the jobs for the next one only when the last is done.
	for cost, want := range map[string]bool{"1s": false, "4s": true, "1m": true} {
		merging := "brokering={kind: central-capacity, costs: {message: 1ms, job: " + cost + "}}"
		if got := (result{Summary: summarise(t, busyBroker, merging)}); got.noticed("the broker at node-0 is saturated") != want {
			t.Errorf("at %s a job the notices are %q", cost, got.Notices)
		}
	}
	if faster := summarise(t, busyBroker, "brokering.costs.broker_speed=10"); faster.Saturated {
		t.Errorf("a faster broker has the notices %q", faster.Notices)
	}
}

func TestTheServersTablesFollowFromTheScenarioAlone(t *testing.T) {
	t.Parallel()
	scenario := parse(busyBroker, "workloads.0.duration=200", "outages=[{node: 1, mtbf: 50s, mttr: 5s}]")
	got := simulateWith(t, gridweave.Options{Shards: 1}, scenario)
	expectSameFiles(t, got, simulateWith(t, gridweave.Options{Shards: 3}, scenario))
	expectAuditPasses(t, got)
	expectReproduced(t, got.dir)
	if digestOverTheWire(t, scenario) != got.Digest {
		t.Error("the digest differs over the wire")
	}
}

func TestAnOutsideSchemeThatPaysNothingGetsANotice(t *testing.T) {
	const notice = "mine reported no decision"
	silent := mine(keepAll)
	silent.Silent = true
	for _, c := range []struct {
		scheme   gridweave.Scheme[none]
		override string
		want     bool
	}{
		{mine(keepAll), "brokering.costs.job=1ms", true},
		{mine(keepAll), "brokering.costs.candidate=1ms", true},
		{mine(keepAll), "brokering.decision_time=1ms", true},
		{mine(keepAll), "brokering.costs.message=1ms", false},
		{deciding, "brokering.costs.job=1ms", false},
		{silent, "brokering.costs.job=1ms", false},
	} {
		if got := simulateWith(t, with(c.scheme), parse(twoJobs, c.override)); got.noticed(notice) != c.want {
			t.Errorf("with %s the notices are %q", c.override, got.Notices)
		}
	}

	// Stealing has nothing to decide here, but it is built in.
	scenario := (*config.Scenario)(parse(twoJobs, "brokering.costs.job=1ms"))
	options := optionsFor(t.TempDir())
	options.Catalog = catalogWith(mine(keepAll))
	compared := must(experiment.Run(t.Context(), must(experiment.Comparison(scenario, "stealing,mine", "", 2)), options))
	options.Dir = t.TempDir()
	scenario = must(scenario.Set("sweep", `{seeds: 2, vary: ["brokering.kind=stealing,mine"]}`))
	swept := must(must(experiment.NewSweep(scenario)).Run(t.Context(), options, nil))
	for _, o := range []*experiment.Outcome{compared, swept} {
		all := strings.Join(o.Notices, "\n")
		if strings.Count(all, "reported no decision") != 1 || !strings.Contains(all, notice) {
			t.Errorf("the notices of the %s are %q", o.Kind, o.Notices)
		}
	}
}
