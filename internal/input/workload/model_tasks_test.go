package workload

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// openOnGrid opens a workload on a grid whose capacity is 20 cores at speed 1.
func openOnGrid(t *testing.T, keys string) (*Set, error) {
	t.Helper()
	return open(t, "{nodes: [{name: small, count: 2, cores: 2}, {name: fast, cores: 8, speed: 2}], workloads: [{"+keys+"}]}", nil)
}

func mustOpenOnGrid(t *testing.T, keys string) *Set {
	t.Helper()
	set, err := openOnGrid(t, keys)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

const bagsOfFive = "model: poisson, tasks: 5, run_time: {mean: 2s}, "

func TestAModelsBagsHaveTheMeanAndTheLongestOfTheirTasks(t *testing.T) {
	for keys, want := range map[string]struct{ bags, times int }{
		"":                     {60, 1},
		"task_times: per-task": {60, 5},
		"task_times: per-task, node_from: random": {20, 5},
	} {
		set := mustOpenOnGrid(t, bagsOfFive+"jobs: 20, load: 1, "+keys)
		if got := len(wholeBags(t, set)); got != want.bags || set.ExpectedJobs() != int64(5*got) {
			t.Errorf("%q gives %d bags, and %d jobs are expected", keys, got, set.ExpectedJobs())
		}
		for node := range clock.ActorID(3) {
			records := recordsAt(set, node)
			for i, j := range jobsAt(set, node) {
				var times []clock.Duration
				var sum clock.Duration
				for _, r := range records[i/5*5:][:5] {
					times = append(times, r.runTime)
					sum += r.runTime
				}
				if j.Estimate != slices.Max(times) || j.Bag.Estimate != (sum+2)/5 || len(slices.Compact(times)) != want.times ||
					set.OriginOf(j.Key) != node || set.JobName(j.Key) != fmt.Sprintf("w0!%d_%d", j.Bag.Number+1, i%5+1) {
					t.Fatalf("%q gives %s: %+v", keys, set.JobName(j.Key), j)
				}
			}
		}
	}
}

func TestAModelOfEstimatesAppliesToEachTask(t *testing.T) {
	set := mustOpenOnGrid(t, bagsOfFive+"jobs: 2, load: 1, task_times: per-task, estimates: {model: fixed, factor: 2}")
	for _, r := range recordsAt(set, 1) {
		if r.estimate != 2*r.runTime {
			t.Errorf("record %+v", r)
		}
	}
}

func TestALoadCountsTheTasksAndIsThatOfTheWholeGridWhereverTheyAreSubmitted(t *testing.T) {
	const keys = bagsOfFive + "jobs: 1000, load: 0.5, task_times: per-task, "
	spread := wholeBags(t, mustOpenOnGrid(t, keys+"node_from: random"))
	front := wholeBags(t, mustOpenOnGrid(t, keys+"node_from: random, node: small-1"))
	origins := make([]float64, 3)
	for id, tasks := range spread {
		origins[tasks[0].Origin]++
		for i := range tasks {
			tasks[i].Origin = 1
		}
		if !slices.Equal(tasks, front[id]) {
			t.Fatalf("bag %v is %+v, but at one node %+v", id, tasks, front[id])
		}
	}
	near(t, "the bags at the fast node", origins[2], 333, 50)
	near(t, "the grid's mean gap", front[nodes.BagID{Number: 999}][0].Submit.Seconds()/1000, 5*2/(0.5*20), 0.1)
	own := jobsAt(mustOpenOnGrid(t, keys), 2)
	near(t, "the fast node's own mean gap", own[len(own)-1].Submit.Seconds()/1000, 5*2/(0.5*16), 0.125)
}

func TestAnyModelCanHaveOneStreamForTheGrid(t *testing.T) {
	for _, keys := range []string{"model: lublin, node: small", "model: bag, run_time: {mean: 1}"} {
		set := mustOpenOnGrid(t, keys+", jobs: 40, node_from: random")
		if all, here := len(keysInOrder(set)), len(jobsAt(set, 1)); all != 40 || here < 5 || here > 30 || set.HasBags() {
			t.Errorf("%s gives %d jobs, %d of them at one node", keys, all, here)
		}
	}
}

func TestBagsAndRandomOriginsThatCannotWorkAreRefused(t *testing.T) {
	for keys, want := range map[string]string{
		bagsOfFive + "load: 1, jobs: 1000000000":                  "may not exceed 2147483647",
		bagsOfFive + "load: 1000, duration: 1000d":                "may not exceed 2147483647",
		bagsOfFive + "load: 1, jobs: 30000000, node_from: random": "more than 20000000",
		bagsOfFive + "load: 0, jobs: 5, node_from: random":        "raise its load",
		"model: lublin, jobs: 5, node_from: random":               "a group of nodes of one size",
	} {
		if _, err := openOnGrid(t, keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", keys, err, want)
		}
	}
}
