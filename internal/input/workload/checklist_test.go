package workload

import (
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// The model's first node gets about twenty times the jobs of its last, and the one between gets none.
const (
	unequalModel = "{model: poisson, duration: 10h, load: [1, 0, 0.05], cores: [1], run_time: {mean: 2m}}"
	listOfJobs   = "{jobs: [{node: 2, run_time: 1}, {node: 0, run_time: 1}, {node: 1, submit: 1h, run_time: 1}]}"
)

func openOnThreeNodes(t *testing.T, workloads string) *Set {
	t.Helper()
	return mustOpen(t, "{nodes: [{count: 3, cores: 1}], workloads: ["+workloads+"]}", nil)
}

// keysInOrder lists all of a set's jobs in submit order.
func keysInOrder(set *Set) (keys []nodes.Key) {
	for node := range set.specs {
		source := set.Source(clock.ActorID(node))
		for j := source.Next(); j != nil; j = source.Next() {
			keys = append(keys, j.Key)
		}
	}
	slices.SortFunc(keys, nodes.Key.Compare)
	return keys
}

func TestAChecklistKnowsEachJobAndTheEarliestThatIsMissing(t *testing.T) {
	for name, c := range map[string]struct {
		workloads string
		leastJobs int
	}{
		"a model": {unequalModel, 200}, // several words of bits
		"a list":  {listOfJobs, 3},
		"both":    {listOfJobs + ", " + unequalModel, 200},
	} {
		t.Run(name, func(t *testing.T) {
			set := openOnThreeNodes(t, c.workloads)
			keys := keysInOrder(set)
			if len(keys) < c.leastJobs {
				t.Fatalf("there are only %d jobs", len(keys))
			}
			checklist := set.NewChecklist()
			for _, key := range keys {
				if missing := checklist.FirstMissing(); missing == nil || missing.Key != key {
					t.Fatalf("the first missing job is %+v, want %+v", missing, key)
				}
				first := checklist.Mark(key)
				again := checklist.Mark(key)
				if !first || again {
					t.Fatalf("marking %+v twice gives %v and %v, want true and false", key, first, again)
				}
			}
			if missing := checklist.FirstMissing(); missing != nil {
				t.Errorf("%+v is missing after all jobs were marked", missing)
			}
		})
	}
}

func TestAChecklistFindsAGapAmongMarkedJobs(t *testing.T) {
	set := openOnThreeNodes(t, listOfJobs+", "+unequalModel)
	keys := keysInOrder(set)
	for _, gap := range []nodes.Key{keys[0], keys[len(keys)/2], keys[len(keys)-1]} {
		checklist := set.NewChecklist()
		for _, key := range slices.Backward(keys) {
			if key != gap {
				checklist.Mark(key)
			}
		}
		if missing := checklist.FirstMissing(); missing == nil || missing.Key != gap {
			t.Errorf("the first missing job is %+v, want %+v", missing, gap)
		}
	}
}

func TestAChecklistWastesNoBitsOnAModelsQuietNodes(t *testing.T) {
	set := openOnThreeNodes(t, unequalModel)
	checklist := set.NewChecklist()
	for _, key := range keysInOrder(set) {
		checklist.Mark(key)
	}
	for node, words := range checklist.marked[0] {
		jobs := len(recordsAt(set, clock.ActorID(node)))
		if want := (jobs + 63) / 64; len(words) != want {
			t.Errorf("node %d has %d words for its %d jobs, want %d", node, len(words), jobs, want)
		}
	}
}
