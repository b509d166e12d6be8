package endtoend

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/tools/outside"
)

// withGPUs lists jobs, each as "submit cores gpus run_time" and perhaps an estimate. Their ids count from 1.
func withGPUs(node string, jobs ...string) string {
	var entries []string
	for _, j := range jobs {
		f := strings.Fields(j)
		entry := fmt.Sprintf("submit: %s, cores: %s, run_time: %s, estimate: %s", f[0], f[1], f[3], f[len(f)-1])
		if f[2] != "0" {
			entry += fmt.Sprintf(", resources: [{name: gpu, count: %s}]", f[2])
		}
		entries = append(entries, "{"+entry+"}")
	}
	return fmt.Sprintf("{nodes: [{%s}], brokering: {kind: local}, workloads: [{jobs: [%s]}]}", node, strings.Join(entries, ", "))
}

func TestEASYWithCoresAndGPUsThatBindAtDifferentTimes(t *testing.T) {
	for name, c := range map[string]struct {
		jobs   []string
		starts string
	}{
		// Job 3 has its cores at 50 s and its GPUs at 100 s. By cores alone, job 4 would not end by the shadow time.
		"the GPUs set the shadow time": {[]string{"0 4 0 50", "0 1 3 100", "1 7 2 10", "2 3 0 90"}, "0|0|100|2"},
		// Job 3 has its GPUs at 50 s and its cores at 100 s. By GPUs alone, job 4 would not end by the shadow time.
		"the cores set the shadow time": {[]string{"0 4 0 100", "0 1 3 50", "1 7 4 10", "2 1 1 90"}, "0|0|100|2"},
		// The head leaves cores to spare but no GPU, so of two long jobs only the one without a GPU backfills.
		"no GPU is extra": {[]string{"0 1 2 100", "1 1 4 10", "2 1 1 500", "3 1 0 500"}, "0|100|110|3"},
		// The head leaves one GPU, which the first long job uses up.
		"an extra GPU is used up": {[]string{"0 1 2 100", "1 1 3 10", "2 1 1 500", "2 1 1 500"}, "0|100|2|110"},
		// The head leaves GPUs to spare but no core.
		"no core is extra": {[]string{"0 4 0 100", "1 8 1 10", "2 1 1 500", "3 1 1 50"}, "0|100|110|3"},
		// Job 3 would end in time, but its GPUs are not free now.
		"a job must fit now": {[]string{"0 1 3 100", "1 1 4 10", "2 1 2 5"}, "0|100|110"},
	} {
		t.Run(name, func(t *testing.T) {
			got := simulate(t, withGPUs("cores: 8, policy: easy, resources: [{name: gpu, count: 4}]", c.jobs...))
			expectColumn(t, got, "starting_time", c.starts)
		})
	}
}

func TestEachPolicyCountsGPUs(t *testing.T) {
	jobs := []string{"0 1 3 100", "1 1 2 100", "2 1 4 10", "3 1 1 250", "4 1 0 10"}
	for policy, starts := range map[string]string{
		"fcfs":                   "0|100|200|210|210",
		"easy":                   "0|100|253|3|4", // Job 4 delays only job 3, which is not at the head.
		"conservative":           "0|100|200|210|4",
		"conservative, depth: 1": "0|100|253|3|4",
		"capacity":               "0|100|253|3|4",
	} {
		got := simulate(t, withGPUs("cores: 8, resources: [{name: gpu, count: 4}], policy: "+policy, jobs...))
		t.Run(policy, func(t *testing.T) { expectColumn(t, got, "starting_time", starts) })
	}
}

func TestATraceOnGPUsHasTheScheduleThatItHasOnCores(t *testing.T) {
	if !*full {
		t.Skip("it replays a whole trace many times; give -full")
	}
	for _, policy := range []string{"fcfs", "easy", "conservative"} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			ordinary := simulate(t, replay(outside.Path(t, "traces", "KTH-SP2-sc15.swf.gz"), 100, policy, "instant"))
			want := ordinary.table("jobs")
			jobs := slices.Clone(want)
			slices.SortFunc(jobs, func(a, b row) int { return a.index("job_id") - b.index("job_id") })
			var table strings.Builder
			table.WriteString("job_id,submit,run_time,estimate,gpus\n")
			for _, j := range jobs {
				fmt.Fprintf(&table, "%s,%s,%s,%s,%s\n", j.text("job_id"), j.text("submission_time"), j.text("execution_time"),
					j.text("requested_time"), j.text("requested_number_of_resources"))
			}
			onGPUs := replay(writeFile(t, "gpus.csv", table.String()), 1000, policy, "instant")
			got := simulate(t, onGPUs, "nodes.0.resources=[{name: gpu, count: 100}]", "workloads.0.cores=1").jobsByID()
			if len(got) != len(want) || len(got) < 28_000 {
				t.Fatalf("%d jobs against %d", len(got), len(want))
			}
			for _, w := range want {
				if j := got[w.text("job_id")]; j.text("starting_time") != w.text("starting_time") {
					t.Fatalf("job %v, want %v", j, w)
				}
			}
		})
	}
}

// Node b draws less for its host, but so much more for its GPUs that only a job without any is cheaper there.
func TestTheObjectivesCountGPUs(t *testing.T) {
	const scenario = `{nodes: [
		{name: a, cores: 2, power: {idle: 0, full: 200}, carbon: 100, electricity_price: 1,
		 resources: [{name: gpu, count: 2, power: {idle: 50, busy: 200}}]},
		{name: b, cores: 2, power: {idle: 0, full: 100}, carbon: 100, electricity_price: 1,
		 resources: [{name: gpu, count: 2, power: {idle: 50, busy: 400}}]}],
		brokering: {allowance: 1h},
		workloads: [{jobs: [{node: a, run_time: 100}, {node: b, run_time: 100, resources: [{name: gpu}]}]}]}`
	for _, kind := range []string{"subgrid", "central"} {
		for _, objective := range []string{"energy", "carbon", "price"} {
			expectColumn(t, simulate(t, scenario, "brokering.kind="+kind, "brokering.objective="+objective), "node", "b|a")
		}
	}
}

// Node b has the free cores, and only c the free GPU.
func TestEverySchemeThatLooksAtLoadsSeesBusyGPUs(t *testing.T) {
	const scenario = `{nodes: [{name: a, cores: 1}, {name: b, cores: 8, price: 1, resources: [{name: gpu}]},
		{name: c, cores: 2, price: 1, resources: [{name: gpu}]}], topology: {kind: full},
		brokering: {k: 1, strategy: time}, workloads: [{resources: [{name: gpu}], jobs: [
		{node: a, submit: 0, run_time: 1000}, {node: a, submit: 10, run_time: 1000}]}]}`
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		if got := summarise(t, scenario, "brokering.kind="+kind); kind != "local" && *got.Makespan > 1100 {
			t.Errorf("%s: the two jobs took %v s", kind, *got.Makespan)
		}
	}
}
