package endtoend

import (
	"fmt"
	"testing"
)

// The node is busy when the second job comes, and is down for a second while it decides where that is to go.
func TestAnOutageNeitherWaivesNorRepeatsADecision(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{name: a}, {name: b}], topology: {latency: 1us}, outages: [{node: a, at: 20, for: 1}],
		brokering: {threshold: 0}, workloads: [{jobs: [{node: a, run_time: 10}, {node: a, submit: 1, run_time: 10}]}]}`
	for _, kind := range []string{"subgrid", "neighbour", "sender-initiated", "k-distributed"} {
		for _, costs := range []string{"{job: 100s}", "{candidate: 50s}"} {
			settings := []string{"brokering.kind=" + kind, "brokering.costs=" + costs}
			steady := summarise(t, scenario, append(settings, "outages=null")...)
			got := summarise(t, scenario, settings...)
			near(t, "the makespan of "+kind+" with "+costs, *got.Makespan, *steady.Makespan+1, 0.001)
		}
	}
}

func TestARoundEndsEvenIfItOutlastsManyOutages(t *testing.T) {
	t.Parallel()
	got := summarise(t, `{nodes: [{name: a}, {name: b}], brokering: {kind: neighbour, costs: {job: 1s, candidate: 1s}},
		outages: [{node: a, mtbf: 60, mttr: 1}],
		workloads: [{model: poisson, node: a, jobs: 600, load: 1000, run_time: {distribution: constant, mean: 1s}}]}`)
	if got.Jobs.Completed != 600 {
		t.Errorf("jobs %+v", got.Jobs)
	}
}

func TestAMovedJobDoesNotWaitOutThePlansAllowance(t *testing.T) {
	t.Parallel()
	got := simulate(t, `{nodes: [{name: n, count: 64}], topology: {kind: full, latency: 1ms},
		brokering: {kind: subgrid, costs: {message: 1ms}}, migration: {delay: 200ms},
		workloads: [{jobs: [{node: n-0, run_time: 100}, {node: n-0, submit: 10, run_time: 10}]}]}`)
	// The ask takes 1 ms to go and 1 to be taken in, the 63 snapshots 1 and 63, and the move 201.
	near(t, "the start", got.table("jobs")[0].number("starting_time"), 10.267, 1e-9)
}

func TestAStoryNamesTheJobsForWhichABrokerKeptItBack(t *testing.T) {
	t.Parallel()
	const scenario = `{nodes: [{price: 1}], brokering: {kind: %s, costs: {message: 1us}},
		workloads: [{jobs: [{run_time: 1000}, {submit: 10, run_time: 10}]}]}`
	for _, kind := range []string{"central-capacity", "economy"} {
		s, _ := tell(t, fmt.Sprintf(scenario, kind), "w0!2")
		if len(s.WaitedFor) != 1 || s.WaitedFor[0].Job != "w0!1" {
			t.Errorf("under %s it waited for %v", kind, s.WaitedFor)
		}
	}
}
