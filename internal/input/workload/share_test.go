package workload

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// openSharedTrace opens a model, a list and a trace of several chunks, which has a repeated id and submits at nodes 0 and 1.
func openSharedTrace(t *testing.T) *Set {
	t.Helper()
	var trace strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&trace, "%d %d -1 %d 1 -1 -1 %d 99 512 1 4 5 1 6 %d -1 -1\n", max(i, 7), i%2*i, i%50, 1+i%3, 1+i%2)
	}
	return mustOpen(t, "{nodes: [{count: 4, cores: 4}], "+
		"workloads: [{model: poisson, jobs: 3, load: 1, run_time: {mean: 1m}, node: 3}, "+
		"{file: t.swf, node_from: partition}, {jobs: [{node: 1, run_time: 1}]}]}", []byte(trace.String()))
}

func jobsAt(set *Set, node clock.ActorID) (jobs []nodes.Job) {
	source := set.Source(node)
	for j := source.Next(); j != nil; j = source.Next() {
		jobs = append(jobs, *j)
	}
	return jobs
}

// shareOf returns what the second of two workers holds. Owners gives each node's worker.
func shareOf(t *testing.T, whole *Set, owners []int) *Set {
	t.Helper()
	share := NewShare(whole.Outline())
	err := whole.Deal(2, owners, func(worker int, chunk *JobChunk) error {
		if worker == 0 {
			return nil
		}
		return share.Add(chunk)
	})
	if err != nil {
		t.Fatal(err)
	}
	part, err := share.Open(t.Context(), whole.scenario, whole.specs)
	if err != nil {
		t.Fatal(err)
	}
	return part
}

func TestAShareHasItsOwnJobsAndKnowsOfTheOthers(t *testing.T) {
	whole, own := openSharedTrace(t), []clock.ActorID{0, 3}
	part := shareOf(t, whole, []int{1, 0, 0, 1})
	for node := range clock.ActorID(4) {
		if slices.Contains(own, node) && !reflect.DeepEqual(jobsAt(part, node), jobsAt(whole, node)) {
			t.Errorf("node %d has other jobs", node)
		}
		if got, want := part.SubmitsAtOnce(node), node%2 == 0; got != want {
			t.Errorf("node %d submits at once: %v", node, got)
		}
	}
	for _, key := range keysInOrder(whole) {
		if got, want := part.JobName(key), whole.JobName(key); got != want {
			t.Fatalf("job %s is named %s", want, got)
		}
	}
	if held := len(part.trace(1).records); held != 10_000 || part.Rate() != whole.Rate() || part.Began != whole.Began {
		t.Errorf("it holds %d jobs, at the rate %v from %v", held, part.Rate(), part.Began)
	}
}

func TestALostJobIsNamedAfterTheTracesWereDropped(t *testing.T) {
	set := openSharedTrace(t)
	keys, checklist := keysInOrder(set), set.NewChecklist()
	lost := keys[len(keys)/4]
	set.DropTraces()
	for _, key := range keys {
		if key != lost {
			checklist.Mark(key)
		}
	}
	if missing := checklist.FirstMissing(); lost.Workload != 1 || missing == nil || missing.Key != lost {
		t.Errorf("the first missing job is %+v, want %+v", missing, lost)
	}
}
