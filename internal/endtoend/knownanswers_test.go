package endtoend

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation"
)

// These cases can be checked by hand. Many follow faults that were reported in other simulators.

func TestStartTimes(t *testing.T) {
	const backfilling, every = "easy easy-sjbf conservative", "fcfs easy easy-sjbf conservative"
	for name, c := range map[string]struct {
		policies string
		cores    int
		jobs     []string
		starts   string
	}{
		"a job of length 0 waits for its core": {
			every, 1, []string{"0 1 10", "0 1 0", "0 1 5"}, "0|10|10",
		},
		"a killed job frees its core at once": {
			every, 1, []string{"0 1 100 30", "0 1 5"}, "0|30",
		},
		"a backfill may not delay the head": {
			backfilling, 4, []string{"0 4 100", "1 4 50", "2 1 200"}, "0|100|150",
		},
		"a short job backfills": {
			backfilling, 4, []string{"0 3 100", "1 4 50", "2 1 200", "3 1 90"}, "0|100|150|3",
		},
		"fcfs never backfills": {
			"fcfs", 4, []string{"0 3 100", "1 4 50", "2 1 200", "3 1 90"}, "0|100|150|150",
		},
		"a long job takes the extra core": {
			backfilling, 4, []string{"0 2 100", "1 3 50", "2 1 500"}, "0|100|2",
		},
		"the extra core is given only once": {
			backfilling, 4, []string{"0 2 100", "1 3 50", "2 1 500", "2 1 500"}, "0|100|2|150",
		},
		"a job may end exactly at the shadow": {
			backfilling, 2, []string{"0 1 100", "1 2 50", "2 1 98"}, "0|100|2",
		},
		"easy takes the older of two backfills": {
			"easy", 2, []string{"0 1 100", "0 1 5", "1 2 50", "2 1 60", "2 1 50"}, "0|0|100|5|150",
		},
		"easy-sjbf takes the shorter": {
			"easy-sjbf", 2, []string{"0 1 100", "0 1 5", "1 2 50", "2 1 60", "2 1 50"}, "0|0|100|150|5",
		},
		"jobs started in this pass cast the shadow": {
			backfilling, 3, []string{"1 2 10", "1 3 10", "1 1 20"}, "1|11|21",
		},
		"easy may delay the second in line": {
			"easy", 4, []string{"0 3 100", "1 2 100", "2 4 100", "3 1 300"}, "0|100|303|3",
		},
		"conservative delays nobody": {
			"conservative", 4, []string{"0 3 100", "1 2 100", "2 4 100", "3 1 300"}, "0|100|200|300",
		},
		"an early end pulls reservations forward": {
			every, 1, []string{"0 1 10 100", "1 1 10 100", "2 1 10"}, "0|10|20",
		},
	} {
		for policy := range strings.FieldsSeq(c.policies) {
			for _, ties := range []string{"instant", "per-event"} {
				t.Run(name+"/"+policy+"/"+ties, func(t *testing.T) {
					got := simulate(t, oneNode(fmt.Sprintf("cores: %d, policy: %s, ties: %s", c.cores, policy, ties), c.jobs...))
					expectColumn(t, got, "starting_time", c.starts)
					files := append(got.file("jobs.csv"), got.file("nodes.csv")...)
					if bytes.Contains(files, []byte("NaN")) || bytes.Contains(files, []byte("Inf")) {
						t.Errorf("not a number in\n%s", files)
					}
				})
			}
		}
	}
}

func TestADepthLimitsWhoHoldsAReservation(t *testing.T) {
	jobs := []string{"0 3 100", "1 2 100", "2 4 100", "3 1 300"}
	for depth, want := range map[string]string{"1": "0|100|303|3", "2": "0|100|200|300"} {
		expectColumn(t, simulate(t, oneNode("cores: 4, depth: "+depth, jobs...)), "starting_time", want)
	}
	const busy = `{nodes: [{cores: 64}], brokering: {kind: local},
		workloads: [{model: lublin, jobs: 3000, load: 1, estimates: uniform}]}`
	whole := summarise(t, busy)
	deep := summarise(t, busy, "nodes.0.depth=3000")
	shallow := summarise(t, busy, "nodes.0.depth=3")
	if deep.Digest != whole.Digest || shallow.Digest == whole.Digest {
		t.Error("a depth beyond the queue changes the schedule, or a small one does not")
	}
}

func TestPerEventHandlesAnArrivalBeforeAnEarlyEnd(t *testing.T) {
	jobs := []string{"0 1 10 100", "1 2 50", "10 1 20"}
	expectColumn(t, simulate(t, oneNode("cores: 2, policy: easy", jobs...)), "starting_time", "0|10|60")
	expectColumn(t, simulate(t, oneNode("cores: 2, policy: easy, ties: per-event", jobs...)), "starting_time", "0|30|10")
}

func TestJobsThatShareAHostShareItsEnergy(t *testing.T) {
	got := simulate(t, oneNode("cores: 12, power: {idle: 100, full: 217}", repeated(3, "0 4 3520")...))
	for _, j := range got.jobsByID() {
		j.expect(t, "consumed_energy", "763840", "attributed_energy", "254613.333333", "dynamic_energy", "137280")
	}
	got.table("nodes")[0].expect(t,
		"jobs_run", "3", "energy", "763840", "attributed_energy", "763840", "unattributed_energy", "0")
}

func TestAKilledJobUsesEnergyOnlyUntilItsEstimate(t *testing.T) {
	got := simulate(t, oneNode("hosts: 2, power: {idle: 203, full: 203}", "0 2 4 3"))
	got.table("jobs")[0].expect(t,
		"final_state", "COMPLETED_WALLTIME_REACHED", "success", "0", "finish_time", "3", "consumed_energy", "1218")
	near(t, "energy", *got.Energy.Total, 1218, 0)
}

func TestAnIdleHostIsUnattributed(t *testing.T) {
	got := summarise(t, oneNode("hosts: 4, power: {idle: 1, full: 50}", "0 3 0.99"))
	near(t, "energy", *got.Energy.Total, 149.49, 0)
	near(t, "unattributed energy", *got.Energy.Unattributed, 0.99, 0)
}

func TestTheWindowRunsFromTheFirstSubmissionToTheLastFinish(t *testing.T) {
	// The second job is rejected long after the first has ended.
	got := simulate(t, oneNode("power: {idle: 100, full: 200}", "1000 1 10", "5000 2 10"))
	e := got.Energy
	if *got.Makespan != 10 || *e.Total != 2000 || *e.From != 1000 || *e.To != 1010 || len(got.table("timeline")) != 10 {
		t.Errorf("summary %s\ntimeline %s", got.file("summary.json"), got.file("timeline.csv"))
	}
}

func TestEnergyIsPartialIfANodeHasNoPower(t *testing.T) {
	got := simulate(t, "{nodes: [{power: {idle: 10, full: 20}}, {}], workloads: [{jobs: [{node: 1, run_time: 5}]}]}")
	got.table("jobs")[0].expect(t, "consumed_energy", "", "attributed_energy", "", "dynamic_energy", "")
	got.table("nodes")[1].expect(t, "energy", "", "attributed_energy", "", "unattributed_energy", "")
	if !got.Energy.Partial || *got.Energy.Total != 50 {
		t.Errorf("summary %s", got.file("summary.json"))
	}
}

func TestTimeDoesNotDrift(t *testing.T) {
	for _, submit := range []string{"0", "1356996147"} {
		near(t, "makespan from "+submit, *summarise(t, oneNode("", repeated(1000, submit+" 1 10ms")...)).Makespan, 10, 0)
	}
}

func TestBackToBackJobsUseOneCoreFully(t *testing.T) {
	near(t, "utilisation", *summarise(t, oneNode("", "0 1 10", "10 1 10")).Utilisation, 1, 0)
}

func TestSpeedScalesTheRunAndTheLimit(t *testing.T) {
	got := simulate(t, oneNode("cores: 3, speed: 0.7", "0 1 7", "0 1 70 14", "0 1 1"))
	expectColumn(t, got, "finish_time", "10|20|1.428572")
	expectColumn(t, got, "speedup", "1|1|1")
}

func TestAllocations(t *testing.T) {
	jobs := []string{"0 3 10", "0 2 10", "0 1 10"}
	for allocation, want := range map[string]string{"pack": "0-2|3-4|5", "spread": "0-2|4-5|6", "exclusive": "0-3|4-7|0-3"} {
		expectColumn(t, simulate(t, oneNode("hosts: 2, cores: 4, allocation: "+allocation, jobs...)), "allocated_resources", want)
	}
}

func TestCoresHeldForMemoryAreNotBusy(t *testing.T) {
	got := simulate(t, oneNode("cores: 4, memory: 8GiB, power: {idle: 100, full: 200}",
		"0 1 10 10 5GiB", "0 2 10", "0 1 10 10 9GiB"))
	expectColumn(t, got, "allocated_resources", "0-2|0-1|")
	expectColumn(t, got, "starting_time", "0|10|")
	expectColumn(t, got, "attributed_energy", "1250|1500|")
	got.jobsByID()["3"].expect(t, "reason", "too large: no node that it can reach has 1 core with 9GiB of memory")
	near(t, "utilisation", *got.Utilisation, 30.0/80, 0)
}

func TestJobsThatAreTooLargeBlockNobody(t *testing.T) {
	workload := listed(append(repeated(10, "0 5 10"), "0 1 10")...)
	got := simulate(t, "{nodes: [{cores: 2}], workloads: ["+workload+"]}")
	got.jobsByID()["1"].expect(t, "final_state", "REJECTED", "starting_time", "",
		"reason", "too large: no node that it can reach has 5 cores")
	got.jobsByID()["11"].expect(t, "starting_time", "0")
	if got.Jobs.Rejected != 10 || !got.noticed("rejected: 10") {
		t.Errorf("jobs %+v, notices %q", got.Jobs, got.Notices)
	}

	got = simulate(t, "{nodes: [{count: 3, cores: 2}, {name: big, cores: 8}], topology: {kind: mesh, width: 4}, "+
		"workloads: ["+workload+"]}")
	got.jobsByID()["1"].expect(t, "node", "big", "starting_time", "0.15", "migrations", "1")
	if got.Jobs.Completed != 11 {
		t.Errorf("jobs %+v", got.Jobs)
	}
}

func TestARunInWhichNothingRanHasNoMeans(t *testing.T) {
	got := simulate(t, oneNode("power: {idle: 1, full: 2}", "5 2 10"))
	if got.Makespan != nil || got.MeanWait != nil || got.Utilisation != nil ||
		*got.Energy.Total != 0 || len(got.table("timeline")) != 0 {
		t.Errorf("summary %s", got.file("summary.json"))
	}
}

func TestTwoTracesMayHoldOneID(t *testing.T) {
	trace := writeFile(t, "a.swf", swf("1 0 10"))
	jobs := simulate(t, fmt.Sprintf("{nodes: [{}], workloads: [{file: %q}, {file: %[1]q}]}", trace)).table("jobs")
	jobs[0].expect(t, "job_id", "1", "workload_name", "w0", "starting_time", "0")
	jobs[1].expect(t, "job_id", "1", "workload_name", "w1", "starting_time", "10")
}

func TestAnUnsortedTraceGivesTheSortedOnesResult(t *testing.T) {
	run := func(jobs ...string) result {
		return simulate(t, replay(writeFile(t, "a.swf", swf(jobs...)), 1, "fcfs", "instant"))
	}
	sorted, unsorted := run("2 0 20", "3 5 20", "1 10 20"), run("1 10 20", "2 0 20", "3 5 20")
	if sorted.Digest != unsorted.Digest || sorted.noticed("out of order") || !unsorted.noticed("1 record out of order") {
		t.Errorf("digests %s and %s, notices %q and %q", sorted.Digest, unsorted.Digest, sorted.Notices, unsorted.Notices)
	}
}

func TestALongQueueOfReservationsGetsOneNotice(t *testing.T) {
	const scenario = `{nodes: [{policy: conservative}],
		workloads: [{model: poisson, jobs: 2500, load: 1000, run_time: {mean: 1s, distribution: constant}}]}`
	got := summarise(t, scenario).Notices
	if strings.Count(fmt.Sprint(got), "sweeps") != 1 || !strings.Contains(got[0], "2,000") {
		t.Errorf("notices %q", got)
	}
	if got := summarise(t, scenario, "nodes.0.policy=easy").Notices; strings.Contains(fmt.Sprint(got), "reservations") {
		t.Errorf("notices %q under easy", got)
	}
}

func TestCutsLeaveJobsOutOfTheMeansOnly(t *testing.T) {
	// The waits are 0, 90, 180 and 270.
	scenario := oneNode("", "100 1 100", "110 1 100", "120 1 100", "130 1 100")
	got := simulate(t, scenario, "measures={warm_up: 10, cool_down: 10}")
	got.table("nodes")[0].expect(t, "mean_wait", "135", "jobs_run", "4")
	if got.JobsMeasured != 2 || *got.MeanWait != 135 || got.Percentiles.Wait.Max != 180 ||
		*got.Makespan != 400 || len(got.table("jobs")) != 4 {
		t.Errorf("summary %s", got.file("summary.json"))
	}
	_, err := gridweave.Run(t.Context(), parse(scenario, "measures={warm_up: 20, cool_down: 11}"), gridweave.Options{})
	if err == nil || !strings.Contains(err.Error(), "leave nothing") {
		t.Errorf("error %v", err)
	}
}

func TestSaturationGetsANotice(t *testing.T) {
	const scenario = `{nodes: [{count: 2, cores: 8, policy: fcfs}], brokering: {kind: local},
		workloads: [{model: poisson, duration: 4000, load: 0.5, cores: [1, 8], run_time: {mean: 1}}]}`
	for load, want := range map[string]string{
		"0.5": "", "1.2": "its offered load is 1.", "[1.2, 0.2]": "at 1 of its 2 nodes",
		"0.9": "queues grew", // fcfs cannot use 90% of the cores with these sizes
	} {
		got := summarise(t, scenario, "workloads.0.load="+load)
		notices := strings.Join(got.Notices, "")
		if got.Saturated != (want != "") || got.Saturated == (notices == "") || !strings.Contains(notices, want) {
			t.Errorf("load %s: saturated %v, notices %q", load, got.Saturated, got.Notices)
		}
	}
}

func TestOneOverloadedCornerOfALargeGridGetsANotice(t *testing.T) {
	const scenario = `{nodes: [{count: 100, cores: 2}], brokering: {kind: neighbour}, workloads: [
		{model: poisson, duration: 2h, load: 0.3, run_time: {mean: 10}},
		{model: poisson, node: 7, duration: 2h, load: 3.5, run_time: {mean: 10}}]}`
	got := simulate(t, scenario)
	if !got.noticed("each job waits longer") || summarise(t, scenario, "workloads.1.load=1.2").Saturated {
		t.Errorf("notices %q, or a notice at the lower load", got.Notices)
	}
}

func TestCheckGivesEachNodeItsOwnLoad(t *testing.T) {
	var notices []string
	scenario := parse(`{nodes: [{count: 2, cores: 16}], workloads: [
		{model: poisson, jobs: 5000, load: [1.5, 0.3], run_time: {mean: 1h}},
		{node: 0, jobs: [{cores: 17, run_time: 999d}]}]}`)
	options := simulation.Options{Catalog: catalogWith(), Notice: func(text string) { notices = append(notices, text) }}
	overview := must(simulation.Check(t.Context(), (*config.Scenario)(scenario), options))
	got := must(overview.Survey(t.Context()))
	near(t, "the busy node's load", got.NodeLoads[0], 1.5, 0.1)
	near(t, "the grid's load", got.Load, 0.9, 0.05)
	if len(notices) != 1 || !strings.Contains(notices[0], "1 of the 10001 jobs fit on no node") {
		t.Errorf("notices %q", notices)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	got := simulate(t, `{nodes: [{name: '=1+1'}],
		workloads: [{name: 'a,"b"', jobs: [{id: '@x', run_time: 1}, {id: 007, run_time: 1}]}]}`)
	got.table("jobs")[0].expect(t, "job_id", "'@x", "workload_name", `a,"b"`, "node", "'=1+1")
	got.table("jobs")[1].expect(t, "job_id", "007")
	got.table("nodes")[0].expect(t, "node", "'=1+1")
}
