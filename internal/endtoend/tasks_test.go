package endtoend

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/subgrid"
)

// oneBag is ten tasks of a second. With this seed their origin draws no node twice, and never itself.
const oneBag = `{seed: 2, nodes: [{name: n, count: 1000}], topology: {kind: full, latency: 1ms}, measures: {long_bag: 10s},
	workloads: [{model: poisson, node: n-999, jobs: 1, load: 1, tasks: 10, run_time: {distribution: constant, mean: 1s}}]}`

func TestWhatABagCostsOnAnIdleGrid(t *testing.T) {
	t.Parallel()
	type counts = map[string]int64
	long := counts{"submission": 1, "reservation": 10, "start": 10, "request": 10, "transfer": 10, "termination": 10}
	for settings, want := range map[string]struct {
		trips    float64
		messages counts
	}{
		"sparrow, rule: random":     {1, counts{"transfer": 10}},
		"sparrow, rule: per-task":   {3, counts{"load-probe": 20, "load": 20, "transfer": 10}},
		"sparrow, rule: batch":      {3, counts{"load-probe": 20, "load": 20, "transfer": 10}},
		"sparrow":                   {3, counts{"reservation": 20, "request": 20, "transfer": 10, "no-task": 10}},
		"sparrow, probe_ratio: 1.1": {3, counts{"reservation": 11, "request": 11, "transfer": 10, "no-task": 1}},
		"sparrow, rule: late-cancel": {
			3, counts{"reservation": 20, "request": 20, "transfer": 10, "no-task": 10, "cancellation": 10},
		},
		"hawk, steal_attempts: 0": {3, counts{"reservation": 20, "request": 20, "transfer": 10, "no-task": 10}},
		"hawk": {
			3, counts{"reservation": 20, "request": 20, "transfer": 10, "no-task": 10, "steal": 200, "stolen": 200},
		},
		"eagle":                    {3, counts{"reservation": 20, "request": 20, "transfer": 10, "no-task": 10, "remainder": 20}},
		"eagle, cutoff: 0":         {4, long},
		"pigeon, groups: 2":        {3, counts{"submission": 2, "order": 2, "transfer": 10, "termination": 10}},
		"central-queue":            {3, counts{"submission": 1, "order": 1, "transfer": 10, "termination": 10}},
		"central-queue, at: n-999": {1, counts{"submission": 1, "order": 1, "transfer": 10, "termination": 10}},
	} {
		got := summarise(t, oneBag, "brokering={kind: "+settings+"}")
		maps.DeleteFunc(got.MessagesByType, func(_ string, count int64) bool { return count == 0 })
		if !maps.Equal(got.MessagesByType, want.messages) {
			t.Errorf("%s sends %v, want %v", settings, got.MessagesByType, want.messages)
		}
		const brokerHops = 2.5e-6
		near(t, "the response time under "+settings, *got.Bags.All.MeanResponseTime, 1+want.trips/1000, brokerHops)
	}
}

// Two bags and a job in none wait at a node whose one core is taken, so that every scheme has to place them.
func TestEverySchemePaysOnceForEachBag(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{count: 2, price: 1}], measures: {long_bag: 25s}, workloads: [{node: 0, jobs: [
		{run_time: 900}, {submit: 100, bag: a, run_time: 10}, {submit: 100, bag: b, run_time: 30}, {submit: 100, run_time: 5},
		{submit: 100, bag: a, run_time: 10}, {submit: 100, bag: b, run_time: 30}, {submit: 5000, run_time: 1}]}]}`
	for _, scheme := range append(schemes(), append(taskSchemes, "subgrid, period: 10s")...) {
		want := 2 * 3.0
		if scheme == "local" || scheme == "stealing" { // These place no bag: a job stays, until it is asked for.
			want = 0
		}
		busy := 0.0
		for _, server := range simulate(t, scenario, "brokering={costs: {bag: 3s}, kind: "+scheme+"}").table("server-load") {
			busy += server.number("busy_time")
		}
		near(t, "the busy time under "+scheme, busy, want, 0)
	}
}

func TestASchemeThatReportsNoBagGetsANotice(t *testing.T) {
	own := gridweave.Scheme[gridweave.NoSettings]{
		Name: "own", Messages: []clock.Message{&nodes.Transfer{}},
		Agent: func(gridweave.NoSettings, clock.ActorID, *nodes.Grid) nodes.Agent { return subgrid.Local() },
	}
	scenario := parse(oneBag, "brokering={kind: own, costs: {bag: 1s}}")
	got := simulateWith(t, gridweave.Options{Extensions: []gridweave.Extension{own}}, scenario)
	if !got.noticed("reported no bag") {
		t.Errorf("the notices are %q", got.Notices)
	}
}

func TestAnExtensionKeepsANameAndAKeyThatABuiltInSchemeHasSinceTaken(t *testing.T) {
	type settings struct {
		Reserved string `key:"reserved"`
	}
	options := gridweave.Options{Extensions: []gridweave.Extension{gridweave.Scheme[settings]{
		Name: "sparrow", Silent: true,
		Agent: func(settings, clock.ActorID, *nodes.Grid) nodes.Agent { return subgrid.Local() },
	}}}
	for _, kind := range []string{"sparrow", "local"} {
		got := simulateWith(t, options, parse(oneBag, "brokering={reserved: half, kind: "+kind+"}"))
		near(t, "the response time under "+kind, *got.Bags.All.MeanResponseTime, 10, 0)
	}
}

func TestWhatATaskSchemeCannotRunIsRefused(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{count: 4, cores: 2}], measures: {long_bag: 1m}, brokering: {kind: sparrow},
		workloads: [{node: 0, jobs: [{run_time: 1}, {id: wide, run_time: 1, memory: 3GiB}]}]}`
	wants := map[string]string{
		"nodes.0.memory=4GiB":                                  "job w0!wide needs more than one core's share of the memory",
		"nodes.0.allocation=exclusive":                         "would hold a whole host of nodes.0",
		"nodes.0.joins_at=5":                                   "no node may join or leave",
		"nodes.0.guests={max_cores: 1}":                        "none may have rules for guests",
		"topology.kind=links":                                  "the topology is in several parts",
		"brokering.rule=per-task;brokering.probe_ratio=1.5":    "make probe_ratio a whole number",
		"brokering.rule=best-of":                               "late",
		"brokering.kind=local;brokering.rule=lat":              "brokering.rule",
		"brokering.kind=hawk;measures=null":                    "give the bound as measures.long_bag, or as cutoff",
		"brokering.kind=eagle;brokering.reserved=100":          "none is left for long bags",
		"brokering.kind=pigeon;brokering.groups=5":             "5 groups for 4 nodes",
		"brokering.kind=central-queue;nodes.0.policy=capacity": "cannot work with capacity",
		"workloads=[{model: lublin, jobs: 50, load: 0.5}]":     "sparrow gives each task one core",
	}
	for _, kind := range []string{"sparrow", "hawk", "eagle", "pigeon", "central-queue"} {
		overrides := "workloads.0.jobs.1.cores=2;brokering.kind=" + kind
		wants[overrides] = kind + " gives each task one core, but job w0!wide asks for 2 cores"
	}
	expectRefusals(t, scenario, wants)
}

func TestSparrowsRuleMayStayInTheFileUnderAnotherScheme(t *testing.T) {
	stored := simulate(t, oneBag, "brokering={kind: local, rule: late-cancel}").file("scenario.yaml")
	if !strings.Contains(string(stored), "rule: late-cancel") {
		t.Errorf("the stored scenario is\n%s", stored)
	}
}

// A node that is down for good takes the bags that are submitted there with it, but must hold up no others.
func TestNodesThatAreDownHoldUpNoOtherBag(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{name: up, count: 8}, {name: down, count: 2}], topology: {kind: full, latency: 1ms},
		measures: {long_bag: 2s}, recovery: {timeout: 100ms}, outages: [{node: down, at: 1.5ms}], workloads: [
		{name: lost, node: down-0, jobs: [%s]},
		{name: later, model: poisson, node: up, node_from: random, jobs: 20, load: 0.3, tasks: 5,
			run_time: {mean: 2s}, start_at: 1}]}`
	for _, scheme := range taskSchemes {
		got := simulate(t, fmt.Sprintf(scenario, strings.Repeat("{bag: a, run_time: 1},", 30)), "brokering={kind: "+scheme+"}")
		for _, b := range got.table("bags") {
			if b.text("workload_name") == "later" && (b.text("response_time") == "" || b.number("response_time") > 60) {
				t.Errorf("under %s: bag %v", scheme, b)
			}
		}
	}
}

// Each of five bags waits longer than the last for a busy broker. Their 500 tasks must not pass for a trend among as many jobs.
func TestAFewBagsAreNoSignOfSaturation(t *testing.T) {
	var trace strings.Builder
	for i := range 5 {
		fmt.Fprintln(&trace, 10*i, 100, strings.Repeat("1 ", 101))
	}
	got := simulate(t, fmt.Sprintf(`{nodes: [{count: 2, cores: 50}], brokering: {kind: central-queue, costs: {bag: 11s}},
		workloads: [{node: 0, file: %q}]}`, writeFile(t, "five.tr", trace.String())))
	if got.noticed("each job waits longer") {
		t.Errorf("the notices are %q", got.Notices)
	}
}

func TestOneCutLinkCostsNoTaskAndLittleTime(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{name: n, count: 10, cores: 2}], topology: {kind: full, latency: 500us}, measures: {long_bag: 20s},
		workloads: [{model: poisson, tasks: 10, jobs: 200, load: 0.7, run_time: {mean: 10s}, node_from: random}]}`
	for _, kind := range []string{"sparrow", "hawk", "eagle", "pigeon", "central-queue"} {
		whole := summarise(t, scenario, "brokering.kind="+kind).Bags.All
		cut := summarise(t, scenario, "brokering.kind="+kind, "outages=[{link: [n-4, n-7], at: 0}]").Bags.All
		if cut.Incomplete > 0 || *cut.MeanResponseTime > 1.2**whole.MeanResponseTime {
			t.Errorf("%s: %d bags are incomplete, and the others take %v s, against %v s with the link",
				kind, cut.Incomplete, *cut.MeanResponseTime, *whole.MeanResponseTime)
		}
	}
}

// Each bag probes every worker. Only the first may have to wait for the one that is down.
func TestASchedulerStopsProbingAWorkerThatIsDown(t *testing.T) {
	const scenario = `{nodes: [{name: n, count: 4}], topology: {kind: full, latency: 1s}, outages: [{node: n-3, at: 0}],
		brokering: {kind: sparrow, rule: batch, probe_ratio: 4}, recovery: {timeout: 10s},
		workloads: [{node: n-0, jobs: [{bag: a, run_time: 1}, {bag: b, submit: 20, run_time: 1}]}]}`
	bags := simulate(t, scenario).table("bags")
	if first, second := bags[0].number("response_time"), bags[1].number("response_time"); first < 13 || second > 4 {
		t.Errorf("the bags take %v s and %v s", first, second)
	}
}

func TestLongBagsThatOverloadTheGeneralNodesGetANotice(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{count: 20}], topology: {kind: full, latency: 500us}, measures: {long_bag: 10s}, workloads: [
		{model: poisson, tasks: 20, duration: 1500s, load: 0.15, run_time: {distribution: constant, mean: 1s}, node_from: random},
		{model: poisson, duration: 1500s, tasks: 1, load: 0.7, run_time: {distribution: constant, mean: 50s}, node_from: random}]}`
	for reserved, want := range map[int]bool{5: false, 45: true} {
		got := simulate(t, scenario, fmt.Sprintf("brokering={kind: pigeon, reserved: %d}", reserved))
		if got.Saturated != want || got.noticed("each long bag waits longer") != want {
			t.Errorf("with %d%% reserved the notices are %q", reserved, got.Notices)
		}
	}
}

func TestAReserveThatRoundsToNoNodeGetsANotice(t *testing.T) {
	for brokering, want := range map[string]bool{
		"hawk, reserved: 0.09": true, "eagle, reserved: 0.09": true, "pigeon, groups: 25": true,
		"hawk, reserved: 0.1": false, "eagle, reserved: 0": false, "pigeon": false,
	} {
		got := result{Summary: summarise(t, oneBag, "brokering={kind: "+brokering+"}")}
		if got.noticed("no node is kept for short bags") != want {
			t.Errorf("%s: the notices are %q", brokering, got.Notices)
		}
	}
}
