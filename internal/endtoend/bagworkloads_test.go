package endtoend

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

func TestAListOfTasksGivesTheSameBagsAsTheTableThatItIsConvertedTo(t *testing.T) {
	const scenario = "{nodes: [{count: 3, cores: 2}], workloads: [{file: %q, node_from: random, shake: 2, %s}]}"
	tasks := writeFile(t, "bags.tr", "0 1 1 1\n9 2 2 1 3\n4 3 2 2 2 2\n9 2 4.5 4 5\n30 1 1 1\n")
	want := submittedBy(t, fmt.Sprintf(scenario, convertedToCSV(t, tasks, clock.Second, 20*clock.Second, 2), ""))
	got := submittedBy(t, fmt.Sprintf(scenario, tasks, "from: 1, until: 20, load_factor: 2"))
	if len(got) != 7 || got[0].ID != "3_1" || got[0].Bag != "3" || !reflect.DeepEqual(got, want) {
		t.Errorf("the jobs are\n%+v, want\n%+v", got, want)
	}
}

func TestBagsAndRandomOriginsThatContradictThemselvesAreRefused(t *testing.T) {
	const task, poisson = "{bag: a, run_time: 1", "model: poisson, jobs: 1, run_time: {mean: 1}, "
	expectRefusals(t, "{nodes: [{count: 2}], workloads: [{jobs: [{node: 0, run_time: 1}]}]}", map[string]string{
		"workloads.0={node: 0, jobs: [" + task + "}, " + task + ", submit: 5}]}": `all the tasks of "a" one submit time`,
		"workloads.0={node: 0, jobs: [" + task + "}, " + task + ", node: 1}]}":   `all the tasks of "a" one node`,
		"workloads.0={node_from: random, jobs: [" + task + ", node: 1}]}":        "draws the node of every job",
		"workloads.0={node_from: site, jobs: [" + task + "}]}":                   "only the jobs of a file have a site",
		"workloads.0={" + poisson + "load: [1, 2], node_from: random}":           "the load of the whole grid",
		"workloads.0={" + poisson + "load: 1, task_times: per-task}":             "it is for bags",
	})
}
