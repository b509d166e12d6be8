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

// describeTasks gives each job's id, submit time, run time and limit, and its bag's id, tasks and estimate.
func describeTasks(set *Set, node clock.ActorID) string {
	var all []string
	records := recordsAt(set, node)
	for i, j := range jobsAt(set, node) {
		text := fmt.Sprintf("%s at %v: %v of %v",
			set.AppendID(nil, j.Key), j.Submit.Seconds(), records[i].runTime.Seconds(), j.Estimate.Seconds())
		if j.InBag() {
			text += fmt.Sprintf(", in %s (%d, %v)", set.AppendBagID(nil, j.BagID()), j.Bag.Tasks, j.Bag.Estimate.Seconds())
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

// wholeBags returns the tasks of each bag, after checking what all workloads promise of them.
func wholeBags(t *testing.T, set *Set) map[nodes.BagID][]nodes.Job {
	t.Helper()
	bags, ids, checklist := map[nodes.BagID][]nodes.Job{}, map[string]bool{}, set.NewChecklist()
	for node := range clock.ActorID(len(set.specs)) {
		jobs := jobsAt(set, node)
		for i, j := range jobs {
			if ids[set.JobName(j.Key)] || !checklist.Mark(j.Key) || j.Origin != node || i > 0 && jobs[i-1].Compare(j.Key) >= 0 {
				t.Fatalf("%s is repeated or out of place", set.JobName(j.Key))
			}
			ids[set.JobName(j.Key)] = true
			if j.InBag() {
				bags[j.BagID()] = append(bags[j.BagID()], j)
			}
		}
	}
	for id, tasks := range bags {
		first := tasks[0]
		differs := func(j nodes.Job) bool {
			return j.Submit != first.Submit || j.Origin != first.Origin || j.Bag != first.Bag
		}
		if len(tasks) != int(first.Bag.Tasks) || slices.ContainsFunc(tasks, differs) {
			t.Fatalf("bag %v has the tasks %+v", id, tasks)
		}
	}
	return bags
}

func TestListedTasksGetTheLongestOfTheirBagAsTheirLimit(t *testing.T) {
	const list = "{nodes: [{cores: 4}], workloads: [{%s jobs: [{bag: a, run_time: 1}, {run_time: 9}, {bag: a, run_time: 6}, " +
		"{bag: a, run_time: 2, estimate: 3}]}]}"
	for keys, want := range map[string]string{
		"":                  "1 at 0: 1 of 6, in a (3, 3); 2 at 0: 9 of 9; 3 at 0: 6 of 6, in a (3, 3); 4 at 0: 2 of 3, in a (3, 3)",
		"estimates: exact,": "1 at 0: 1 of 1, in a (3, 3); 2 at 0: 9 of 9; 3 at 0: 6 of 6, in a (3, 3); 4 at 0: 2 of 2, in a (3, 3)",
	} {
		if got := describeTasks(mustOpen(t, fmt.Sprintf(list, keys), nil), 0); got != want {
			t.Errorf("%q gives %s", keys, got)
		}
	}
}

func linesOfTasks(bags int) []byte {
	var text []byte
	for i := range bags {
		text = fmt.Appendf(text, "%d 3 2 1 2 3\n", (i^1)*10) // out of order
	}
	return text
}

func TestBagsStayWholeWhenTheyAreCutShakenAndScattered(t *testing.T) {
	set := mustOpen(t, "{nodes: [{cores: 4}, {name: front, count: 3, cores: 4}], workloads: [{file: t.swf, "+
		"node_from: random, node: front, from: 100, until: 3100, load_factor: 3, shake: 1m, start_at: 1h}]}", linesOfTasks(400))
	bags := wholeBags(t, set)
	first := bags[nodes.BagID{}][2]
	if id := set.JobName(first.Key); len(bags) != 300 || id != "w0!12_3" || first.Submit == clock.Time(clock.Hour) {
		t.Errorf("%d bags, the first with %s at %v", len(bags), id, first.Submit)
	}
	for node, jobs := range set.HeldJobs() {
		near(t, fmt.Sprint("the bags at node ", node), float64(jobs/3), float64(min(node, 1)*100), float64(min(node, 1)*25))
	}
}

func TestASharedOrDroppedSetKnowsEveryBag(t *testing.T) {
	whole := mustOpen(t, "{nodes: [{count: 4, cores: 4}], workloads: [{file: t.swf, node_from: random}, "+
		"{model: poisson, tasks: 3, task_times: per-task, jobs: 9, load: 1, run_time: {mean: 1m}, node_from: random}, "+
		"{node_from: random, jobs: [{bag: x, run_time: 1}, {bag: x, run_time: 2}]}]}", linesOfTasks(20))
	part, bags := shareOf(t, whole, []int{1, 0, 0, 1}), wholeBags(t, whole)
	if len(bags) != 30 || !reflect.DeepEqual(jobsAt(part, 3), jobsAt(whole, 3)) {
		t.Errorf("%d bags; node 3 has %+v", len(bags), jobsAt(part, 3))
	}
	whole.DropTraces()
	for _, set := range []*Set{whole, part} {
		for id, tasks := range bags {
			bag, task := fmt.Sprint(id.Number+1), fmt.Sprint(id.Number+1, "_2")
			if id.Workload == 2 {
				bag, task = "x", "2"
			}
			if !set.HasBags() || string(set.AppendBagID(nil, id)) != bag || string(set.AppendID(nil, tasks[1].Key)) != task {
				t.Fatalf("bag %v is %s, with %s", id, set.AppendBagID(nil, id), set.JobName(tasks[1].Key))
			}
		}
	}
}
