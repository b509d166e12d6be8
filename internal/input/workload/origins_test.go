package workload

import (
	"fmt"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// openEveryKind opens traces and lists at one node and at several, and a model whose nodes are not the first.
// The trace is out of order, and one copy of it is cut and shaken, so that positions differ from places in submit order.
func openEveryKind(t *testing.T, guests string) *Set {
	t.Helper()
	random := clock.NewStream(1, "test", "trace")
	trace := []byte("submit,run_time,cores,site\n")
	for range 300 {
		trace = fmt.Appendf(trace, "%d,9,1,b-%d\n", random.IntN(100), random.IntN(3))
	}
	return mustOpen(t, "{nodes: [{name: a, count: 2, cores: 1}, {name: b, count: 3, cores: 1, "+guests+"}], workloads: ["+
		"{file: t.swf, node_from: site}, {file: t.swf, node_from: site, from: 10, shake: 5}, {file: t.swf, node: b-1}, "+
		"{jobs: [{node: a-1, submit: 5, run_time: 1}, {node: b-2, run_time: 1}]}, {node: b-0, jobs: [{run_time: 1}]}, "+
		"{model: poisson, node: b, duration: 1h, load: [1, 0, 0.2], run_time: {mean: 1m}}]}", trace)
}

func TestEveryProcessKnowsTheOriginOfEveryJob(t *testing.T) {
	whole := openEveryKind(t, "guests: {max_cores: 1}")
	want := map[nodes.Key]clock.ActorID{}
	for node := range clock.ActorID(5) {
		for _, j := range jobsAt(whole, node) {
			want[j.Key] = node
		}
	}
	part, err := NewShare(whole.Outline()).Open(t.Context(), whole.scenario, whole.specs)
	if err != nil {
		t.Fatal(err)
	}
	whole.DropTraces()
	for key, node := range want {
		if whole.OriginOf(key) != node || part.OriginOf(key) != node {
			t.Fatalf("%s is from node %d, and on a worker from %d, want %d",
				whole.JobName(key), whole.OriginOf(key), part.OriginOf(key), node)
		}
	}
	if len(want) < 900 || whole.OriginsBytes() == 0 {
		t.Errorf("the origins of %d jobs take %d bytes", len(want), whole.OriginsBytes())
	}
}

func TestOriginsAreNeitherKeptNorGuessedWithoutRulesForGuests(t *testing.T) {
	set := openEveryKind(t, "")
	if bytes := set.OriginsBytes(); bytes > 0 {
		t.Errorf("they take %d bytes", bytes)
	}
	defer func() {
		if recover() == nil {
			t.Error("an origin that was not kept was given")
		}
	}()
	set.OriginOf(nodes.Key{})
}
