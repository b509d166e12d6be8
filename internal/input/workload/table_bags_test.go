package workload

import (
	"maps"
	"strings"
	"testing"
)

const tableOfBags = `id,submit,run_time,cores,estimate,site,bag
1,5,10,1,,a,x
2,5,7,1,,b,y
3,5,20,1,,a,x
4,2,4,1,,a,
5,5,3,1,60,a,x
`

func openTable(t *testing.T, keys, table string) (*Set, error) {
	t.Helper()
	return open(t, "{nodes: [{name: a, cores: 4}, {name: b, cores: 4}], workloads: [{file: t.swf, "+keys+"}]}", []byte(table))
}

func expectTasks(t *testing.T, keys, table, want string, counts map[Rule]int64) *Set {
	t.Helper()
	set, err := openTable(t, keys, table)
	if err != nil {
		t.Fatal(err)
	}
	wholeBags(t, set)
	if got := describeTasks(set, 0); got != want || !maps.Equal(set.Readings[0].Counts, counts) {
		t.Errorf("%s gives %s, and counts %v", keys, got, set.Readings[0].Counts)
	}
	return set
}

func TestTheColumnBagGathersRowsUnlessItIsUnused(t *testing.T) {
	expectTasks(t, "node_from: site", tableOfBags,
		"4 at 2: 4 of 4; 1 at 5: 10 of 20, in x (3, 11); 3 at 5: 20 of 20, in x (3, 11); 5 at 5: 3 of 60, in x (3, 11)",
		map[Rule]int64{NoEstimate: 1, NoTaskEstimate: 3, OutOfOrder: 1})
	set := expectTasks(t, "node_from: site, rename: {bag: unused}", tableOfBags+"6,9,1,1,1,a,x\n",
		"4 at 2: 4 of 4; 1 at 5: 10 of 10; 3 at 5: 20 of 20; 5 at 5: 3 of 60; 6 at 9: 1 of 1",
		map[Rule]int64{NoEstimate: 4, OutOfOrder: 1})
	if set.HasBags() {
		t.Error("there are bags")
	}
}

func TestATaskThatIsSkippedIsCountedAsLostToItsBag(t *testing.T) {
	for row, want := range map[string]int64{
		"6,5,,1,,a,x": 1, "6,5,oops,1,,a,x": 1, "#6,5,1,1,,a,x": 1, "6,9,1,1,,a,x": 1, "6,5,1,1,,b,x": 1, "6,5,1": 1,
		"6,5,,1,,a,": 0, "6,5,,1,,a,z": 0,
	} {
		header, rows, _ := strings.Cut(tableOfBags, "\n")
		first, rest, _ := strings.Cut(rows, "\n")
		set, err := openTable(t, "node_from: site, on_error: skip", strings.Join([]string{header, first, row, rest}, "\n"))
		if err != nil {
			t.Fatal(err)
		}
		noticed := strings.Contains(strings.Join(set.Notices, "\n"), "missing from a bag")
		if r := set.Readings[0]; len(wholeBags(t, set)) != 2 || r.Skipped != 1 || r.Counts[LostTask] != want || noticed != (want > 0) {
			t.Errorf("%s gives %+v", row, r)
		}
	}
}

// In array 7, task 1 was requeued and task 3 ran in another partition. Another cluster has an array 7 too.
const slurmArrays = `JobID|Submit|Elapsed|NCPUS|Timelimit|State|Partition|Cluster
7_1|90|00:00:30|1|00:01:00|COMPLETED|a|north
7_1|10|00:00:05|1|00:01:00|REQUEUED|a|north
7_2|10|00:00:20|1|00:01:00|COMPLETED|a|north
7_2.batch|10|00:00:20|1||COMPLETED||north
7_3|10|00:00:05|1|00:01:00|COMPLETED|b|north
7_[4-9%2]|10|00:00:00|1|00:01:00|PENDING|a|north
8|95|00:00:01|1|00:01:00|COMPLETED|a|north
7_4|99|00:00:02|1|00:01:00|COMPLETED|a|south
`

func TestJobArraysAreBagsOnRequest(t *testing.T) {
	counts := map[Rule]int64{JobStep: 1, NoRunTime: 1, OutOfOrder: 1, RepeatedID: 1, StatusIgnored: 1}
	expectTasks(t, "node_from: partition", slurmArrays,
		"7_1#2 at 10: 5 of 60; 7_2 at 10: 20 of 60; 7_1 at 90: 30 of 60; 8 at 95: 1 of 60; 7_4 at 99: 2 of 60", counts)
	maps.Copy(counts, map[Rule]int64{LostTask: 1, RequeuedTask: 1, MovedTask: 1})
	expectTasks(t, "node_from: partition, arrays: bags", slurmArrays,
		"7_1#2 at 10: 5 of 60, in 7 (3, 10); 7_2 at 10: 20 of 60, in 7 (3, 10); 7_3 at 10: 5 of 60, in 7 (3, 10); "+
			"7_1 at 90: 30 of 60; 8 at 95: 1 of 60; 7_4 at 99: 2 of 60, in 7#2 (1, 2)", counts)
	set, err := openTable(t, "node: a, arrays: bags", "JobIDRaw|Submit|Elapsed|NCPUS\n7|0|00:00:01|1\n")
	if err != nil || !strings.Contains(set.Notices[0], "so there are no bags") {
		t.Errorf("with raw ids: %v", err)
	}
}

func TestAFileThatCannotGiveItsBagsIsRefused(t *testing.T) {
	for _, c := range []struct{ keys, text, want string }{
		{"node: a", tableOfBags + "6,9,1,1,,a,x", `t.swf:7: this task is submitted 4s apart from the first of its bag "x"`},
		{"node: a", tableOfBags + "6,9,1,1,,a,x", "rename: {bag: unused}"},
		{"node_from: site", tableOfBags + "6,5,1,1,,b,x", "t.swf:7: this task is submitted at b, and not at a"},
		{"node: a, arrays: bags", tableOfBags, "already says which jobs are bags"},
		{"node: a, arrays: bags", "submit,run_time,cores\n1,1,1", "no column JobID"},
		{"node: a, arrays: bags", twoBags, "read as tasks, which has no job arrays"},
		{"node_from: site", twoBags, "has no sites"},
		{"node: a, rename: {a: cores}", twoBags, "no columns to name"},
		{"node_from: random", `{"jobs": [], "profiles": {}}`, "one group of nodes"},
	} {
		if _, err := openTable(t, c.keys, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, want %s", c.keys, err, c.want)
		}
	}
}
