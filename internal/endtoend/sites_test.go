package endtoend

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/tools/outside"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/subgrid"
)

// forEachSchemeThatMoves runs a subtest with the override that chooses the scheme.
func forEachSchemeThatMoves(t *testing.T, test func(t *testing.T, kind string)) {
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		if kind != "local" {
			t.Run(kind, func(t *testing.T) { test(t, "brokering.kind="+kind) })
		}
	}
}

// Only the host can run these jobs.
const guestsOnly = `{nodes: [{name: home}, {name: host, cores: 10, price: 1, policy: easy}], workloads: [{node: home, jobs: [
	{cores: 2, run_time: 1000}, {cores: 2, run_time: 1000}, {cores: 2, run_time: 1000}]}]}`

func TestAGuestOverItsShareWaits(t *testing.T) {
	forEachSchemeThatMoves(t, func(t *testing.T, kind string) {
		got := simulate(t, guestsOnly, kind, "nodes.1.guests={max_share: 40%}")
		late := slices.DeleteFunc(got.table("jobs"), func(j row) bool { return j.number("starting_time") < 1000 })
		if got.Jobs.Completed != 3 || len(late) != 1 {
			t.Errorf("jobs %v", got.table("jobs"))
		}
	})
}

func TestAJobThatNoSiteTakesAsAGuestIsNotSent(t *testing.T) {
	forEachSchemeThatMoves(t, func(t *testing.T, kind string) {
		for _, rules := range []string{"max_cores: 1", "max_run_time: 999", "from: [host]", "max_share: 19%"} {
			got := simulate(t, guestsOnly, kind, "nodes.1.guests={"+rules+"}")
			if got.Jobs.Rejected != 3 || got.Migrations != 0 || !strings.Contains(string(got.file("jobs.csv")), "takes such a guest") {
				t.Errorf("%s: jobs %v", rules, got.table("jobs"))
			}
		}
		if got := summarise(t, guestsOnly, kind, "nodes.1.guests={max_cores: 2, max_run_time: 1000, from: [home]}"); got.Jobs.Completed != 3 {
			t.Errorf("at the limits: jobs %+v", got.Jobs)
		}
	})
}

func TestAGuestThatWaitsForItsShareDoesNotHoldUpTheSitesOwnJobs(t *testing.T) {
	const own = "workloads.0.jobs.2={node: host, submit: 100, cores: 8, run_time: 10}"
	for _, policy := range []string{"fcfs", "easy", "conservative", "capacity"} {
		got := simulate(t, guestsOnly, own, "brokering.kind=stealing", "nodes.1.guests={max_share: 20%}", "nodes.1.policy="+policy)
		t.Run(policy, func(t *testing.T) { expectColumn(t, got, "starting_time", "0.05|1000.05|100") })
	}
}

func TestANodeThatLeavesHandsOnItsWaitingJobsAndFinishesTheOthers(t *testing.T) {
	const scenario = `{nodes: [{name: early, leaves_at: 500, price: 1}, {name: late, joins_at: 400, price: 1}],
		workloads: [{node: early, jobs: [{run_time: 1000}, {run_time: 1000}, {run_time: 1000}, {submit: 600, run_time: 10}]}]}`
	forEachSchemeThatMoves(t, func(t *testing.T, kind string) {
		expectColumn(t, simulate(t, scenario, kind), "node", "early|late|late|late")
	})
	got := simulate(t, scenario, "brokering.kind=local")
	expectColumn(t, got, "final_state", "COMPLETED_SUCCESSFULLY|REJECTED|REJECTED|REJECTED")
	if reason := got.jobsByID()["2"].text("reason"); !strings.HasPrefix(reason, "node left: early has left the grid") {
		t.Errorf("the reason is %q", reason)
	}
}

func TestAnAbsentNodeDrawsNoPowerAndCostsNoTimeout(t *testing.T) {
	const scenario = `{nodes: [{name: a, power: {idle: 100, full: 100}}, {name: b, joins_at: 600, leaves_at: 700,
		power: {idle: 10, full: 10}, resources: [{name: gpu, power: {idle: 1, busy: 1}}]}, {name: c}], topology: {kind: full},
		outages: [{node: c, at: 1000d, for: 1}], recovery: {timeout: 50},
		workloads: [{node: a, jobs: [{run_time: 1000}, {run_time: 10}]}]}`
	for _, kind := range []string{"subgrid", "central", "sender-initiated", "k-distributed", "hierarchical"} {
		got := simulate(t, scenario, "brokering.kind="+kind)
		if *got.MeanWait > 1 {
			t.Errorf("%s: the jobs waited %v s", kind, *got.MeanWait)
		}
		got.table("nodes")[1].expect(t, "energy", "1100")
	}
}

// The third job would complete about 70 s earlier on b.
func TestAJobMovesOnlyForMoreThanTheLeastGain(t *testing.T) {
	for _, kind := range []string{"subgrid", "central"} {
		for _, policy := range []string{"conservative", "easy"} {
			for least, want := range map[string]int64{"0": 1, "69s": 1, "70s": 0} {
				got := summarise(t, example("two-sites"), "brokering.kind="+kind, "nodes.*.policy="+policy, "brokering.min_gain="+least)
				if got.Migrations != want {
					t.Errorf("%s, %s, min_gain %s: %d migrations", kind, policy, least, got.Migrations)
				}
			}
		}
	}
}

// A new job of 1,000 s would gain just under 30 s, and one of 100 s the same.
func TestTheLeastGainHasADefaultOnlyOnNodesThatForecast(t *testing.T) {
	const scenario = `{nodes: [{name: a}, {name: b}], workloads: [{node: a, jobs: [{run_time: 40}, {submit: 10, run_time: 1000}]}]}`
	for overrides, want := range map[string]int64{
		"nodes.*.policy=conservative":                         1,
		"nodes.*.policy=easy":                                 0,
		"nodes.*.policy=easy workloads.0.jobs.1.run_time=100": 1,
		"nodes.*.policy=easy brokering.min_gain=0":            1,
		"nodes.*.policy=easy brokering.kind=neighbour":        0,
		"nodes.*.policy=easy brokering.kind=central":          0,
		"nodes.*.policy=easy brokering.kind=hierarchical":     1,
		"brokering.kind=hierarchical brokering.min_gain=31s":  0,
		"brokering.kind=neighbour brokering.min_gain=31s":     0,
	} {
		if got := summarise(t, scenario, strings.Fields(overrides)...).Migrations; got != want {
			t.Errorf("%s: %d migrations, want %d", overrides, got, want)
		}
	}
}

// Job 4 goes to b, whose forecast has it start when job 3 has run. Under EASY the later job 5 backfills, since it does
// not delay the head, which is job 3. It does delay job 4.
func TestABrokenForecastIsARegret(t *testing.T) {
	const scenario = `{nodes: [{name: a, cores: 4, policy: easy}, {name: b, cores: 4, policy: easy}],
		workloads: [{jobs: [{node: a, cores: 4, run_time: 9000}, {node: b, cores: 2, run_time: 100},
		{node: b, submit: 1, cores: 3, run_time: 100}, {node: a, submit: 5, cores: 4, run_time: 100},
		{node: b, submit: 10, cores: 1, run_time: 1000}]}]}`
	for _, kind := range []string{"subgrid", "neighbour", "central", "hierarchical"} {
		broken := summarise(t, scenario, "brokering.kind="+kind)
		kept := summarise(t, scenario, "brokering.kind="+kind, "workloads.0.jobs.4.run_time=10")
		if broken.Regrets != 1 || kept.Regrets != 0 || kept.Migrations != 1 {
			t.Errorf("%s: %d regrets, and %d if the forecast holds", kind, broken.Regrets, kept.Regrets)
		}
	}
}

const fallingCarbon = `{nodes: [{name: a, power: {idle: 100, full: 200}, carbon: [{at: 0, value: 400}, {at: 3h, value: 100}]}],
	brokering: {objective: carbon, allowance: 6h, defer: true}, workloads: [{jobs: [{run_time: 1h}]}]}`

func TestAJobWaitsForACleanerHourWithinItsAllowance(t *testing.T) {
	for overrides, start := range map[string]float64{
		"seed=1":                   3 * 3600,
		"brokering.defer=false":    0,
		"brokering.allowance=2h":   0, // Nothing is cleaner within it, so the job does not wait.
		"brokering.allowance=150m": 2.5 * 3600,
		"nodes.0.carbon=400":       0,
		"brokering.objective=price;nodes.0.electricity_price=[{at: 0, value: 1}, {at: 5h, value: -1}]": 5 * 3600,
		"nodes.0.carbon=[{at: 0, value: 400}, {at: 2h, value: 0}, {at: 150m, value: 900}]":             1.5 * 3600,
	} {
		for _, kind := range []string{"subgrid", "neighbour", "central"} {
			for _, policy := range []string{"conservative", "easy", "fcfs", "capacity"} {
				got := summarise(t, fallingCarbon, append(strings.Split(overrides, ";"), "brokering.kind="+kind, "nodes.0.policy="+policy)...)
				near(t, fmt.Sprint(overrides, kind, policy), *got.MeanWait, start, 2.5e-6) // A broker is a microsecond each way.
			}
		}
	}
	expectColumn(t, simulate(t, fallingCarbon), "starting_time", "10800")
	expectColumn(t, simulate(t, fallingCarbon, "nodes.0.policy=easy"), "carbon", "20")
}

// The first job takes the hour from 3 h on. The second comes then, and could start at 4 h. An even cleaner hour begins
// at 9.5 h, which is within 6 h of that, but not of its submission.
func TestWaitingForADeferredJobUsesUpTheAllowance(t *testing.T) {
	got := simulate(t, fallingCarbon, "workloads.0.jobs=[{run_time: 1h}, {submit: 3h, run_time: 1h}]",
		"nodes.0.carbon=[{at: 0, value: 400}, {at: 3h, value: 100}, {at: 570m, value: 10}]")
	expectColumn(t, got, "starting_time", "10800|32400")
}

func TestADeferredJobHoldsUpNoOtherUnderFCFS(t *testing.T) {
	for _, kind := range []string{"subgrid", "central"} {
		got := simulate(t, fallingCarbon, "brokering.kind="+kind, "brokering.allowance=4h", "nodes.0.policy=fcfs", "nodes.0.cores=8",
			"nodes.0.carbon=[{at: 0, value: 400}, {at: 1h, value: 50}, {at: 2h, value: 400}, {at: 4h, value: 100}]",
			"workloads.0.jobs=[{run_time: 5h}, {submit: 60, run_time: 1h}, {submit: 120, run_time: 10m}]")
		expectColumn(t, got, "starting_time", "14400|3600|3600")
	}
}

// The job would start at 11 h if it were kept at its origin until its time.
func TestADeferredJobWaitsOnTheNodeThatIsToRunIt(t *testing.T) {
	const scenario = `{nodes: [{name: a, power: {idle: 1, full: 9}, carbon: 700},
		{name: b, power: {idle: 1, full: 9}, carbon: [{at: 0, value: 400}, {at: 3h, value: 100}]}],
		outages: [{node: a, at: 1h, for: 10h}], brokering: {objective: carbon, allowance: 6h, defer: true, at: b},
		workloads: [{node: a, jobs: [{run_time: 1h}]}]}`
	for _, kind := range []string{"subgrid", "central"} {
		for _, policies := range [][2]string{{"easy", "easy"}, {"easy", "conservative"}, {"conservative", "conservative"}} {
			got := simulate(t, scenario, "brokering.kind="+kind, "nodes.0.policy="+policies[0], "nodes.1.policy="+policies[1])
			expectColumn(t, got, "starting_time", "10800")
		}
	}
}

// Job 2 is in transit to b from 1 s to 31 s. Job 3 would delay it, and must not take its place.
func TestANodeThatReservesKeepsAPlaceForAJobInTransitUnderForecasts(t *testing.T) {
	const scenario = `{nodes: [{name: a, policy: easy}, {name: b, cores: 2}], migration: {delay: 30}, brokering: {home_first: true},
		workloads: [{jobs: [{node: a, run_time: 9000}, {node: a, submit: 1, cores: 2, run_time: 100},
		{node: b, submit: 5, run_time: 1000}]}]}`
	for _, kind := range []string{"subgrid", "central"} {
		got := simulate(t, scenario, "brokering.kind="+kind)
		if start := got.jobsByID()["2"].number("starting_time"); start > 32 || got.Regrets > 0 {
			t.Errorf("%s: job 2 starts at %v, with %d regrets", kind, start, got.Regrets)
		}
	}
}

// The job's copy is late for b, which then loses it. The broker keeps the job for c, which is busy until it leaves.
func TestACopyGoesAgainToANodeThatMissedOneIfTheOthersHaveLeft(t *testing.T) {
	got := summarise(t, `{nodes: [{name: a}, {name: b, cores: 2}, {name: c, cores: 2, leaves_at: 500}], topology: {kind: full},
		brokering: {kind: central-capacity, home_first: true},
		outages: [{node: b, at: 11.5, for: 60}, {node: b, at: 200, for: 10}],
		workloads: [{jobs: [{node: c, cores: 2, run_time: 1000}, {node: a, submit: 10, cores: 2, run_time: 300}]}]}`)
	if got.Jobs.Completed != 2 {
		t.Errorf("jobs %+v", got.Jobs)
	}
}

func TestTermsThatAreLikelyMistakesAreNoticed(t *testing.T) {
	for overrides, want := range map[string]string{
		"nodes.1.guests={max_share: 5%}":                                  "nodes.1 rounds down to no core",
		"nodes.1.guests={max_share: 40%};nodes.1.resources=[{name: gpu}]": "nodes.1 rounds down to no gpu",
		"nodes.1.leaves_at=3d;workloads.0.start_at=9d":                    "nodes.1 leaves before the first submission",
		"nodes.1.joins_at=3d;workloads.0.start_at=9d":                     "joins_at has no effect",
		"brokering.defer=true":                                            "defer has no effect under the objective completion",
	} {
		if got := simulate(t, guestsOnly, strings.Split(overrides, ";")...); !got.noticed(want) {
			t.Errorf("%s: the notices are %q", overrides, got.Notices)
		}
	}
}

func TestAPowerThatOnlySomeNodesGiveIsRefused(t *testing.T) {
	const drawing = "nodes.0.resources=[{name: gpu, power: {idle: 1, busy: 2}}];"
	expectRefusals(t, guestsOnly, map[string]string{
		drawing + "nodes.*.power={idle: 1, full: 2};nodes.1.resources=[{name: gpu}]": "nodes.1.resources.0: gpu has a power on another",
		drawing + "nodes.1.power={idle: 1, full: 2}":                                 "nodes.0: its resources have a power and its hosts have none",
	})
}

func TestTermsThatCannotBeKeptAreRefused(t *testing.T) {
	expectRefusals(t, guestsOnly, map[string]string{
		"nodes.1.guests={max_share: 0.3}":                                                   "write it like 30%",
		"nodes.1.guests={max_share: 120%}":                                                  "nodes.1.guests.max_share",
		"nodes.1.guests={from: [hoem]}":                                                     `did you mean "home"`,
		"nodes.1.joins_at=10;nodes.1.leaves_at=10":                                          "would never be in the grid",
		"nodes.1.guests={max_share: 30%};nodes.1.policy=time-shared;brokering.kind=economy": "cannot keep guests within a share",
		"nodes.1.resources=[{name: gpu, power: {idle: 50, busy: 40}}]":                      "below the idle power",
		"nodes.*.power={idle: 1, full: 2};brokering.objective=price;brokering.allowance=1h": "needs an electricity_price",
	})
}

// A scheme from outside has not said that it can do these things.
func TestASchemeIsRefusedWhatItDoesNotDeclare(t *testing.T) {
	options := gridweave.Options{Extensions: []gridweave.Extension{gridweave.Scheme[gridweave.NoSettings]{
		Name: "planner", Needs: nodes.Reserves, Objectives: true,
		Agent: func(gridweave.NoSettings, clock.ActorID, *nodes.Grid) nodes.Agent { return subgrid.Local() },
	}}}
	for override, want := range map[string]string{
		"seed=1":               "planner brokering cannot defer a job",
		"nodes.0.leaves_at=1h": "planner brokering cannot hand on the jobs of a node that leaves",
		"nodes.0.depth=5":      "remove them (such as depth)",
	} {
		err := gridweave.Check(t.Context(), parse(fallingCarbon, "brokering.kind=planner", override), options)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %s", override, err, want)
		}
	}
}

func TestFourRealSitesLoseNoJobAndKeepTheirGuestsWithinAFifth(t *testing.T) {
	if !*full {
		t.Skip("it replays four whole traces; give -full")
	}
	trace := func(name string) string { return outside.Path(t, filepath.Join("traces", name+".swf.gz")) }
	scenario := fmt.Sprintf(`{nodes: [{name: kth, cores: 100}, {name: ctc, cores: 338}, {name: sp2, cores: 128},
		{name: blue, cores: 1152}], topology: {kind: full}, migration: {delay: 60s}, workloads: [
		{file: %q, node: kth}, {file: %q, node: ctc, time_zone: US/Eastern, time_zero: 1996-06-26 16:06},
		{file: %q, node: sp2, time_zone: US/Pacific, time_zero: 893466664},
		{file: %q, node: blue, time_zone: US/Pacific, time_zero: 956692370}]}`,
		trace("KTH-SP2"), trace("CTC-SP2-sc15"), trace("SDSC-SP2-sc15"), trace("SDSC-BLUE-sc15"))
	overrides := []string{"nodes.*.policy=easy", "nodes.*.guests={max_share: 20%}", "workloads.*.align=week"}
	if !*full {
		overrides = append(overrides, "workloads.*.until=20d")
	}
	for _, kind := range []string{"neighbour", "subgrid", "central", "stealing"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			c := &checkedRun{T: t, run: simulate(t, scenario, append(slices.Clone(overrides), "brokering.kind="+kind)...)}
			if n := c.run.Jobs; n.Completed+n.Killed != n.Read-n.Skipped || c.run.Migrations < n.Completed/20 {
				t.Errorf("jobs %+v with %d migrations", n, c.run.Migrations)
			}
			c.theAuditPasses()
		})
	}
}
