package workload

import (
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/tools/outside"
)

var sameBags = []string{
	"0.5 2 9 1.25 2\n7 1 3 3\n",
	"# a note\r\n0.5 2 9  1.25  2 \r\n\r\n; another\r\n7\t1\t3\t3",
	"Bags of May 2024\n\n0,5;2;9;1,25;2\n;;;;\n7;1;3;3;\n",
	"0.5,2,9,1.25,2\n7,1.0,3,3e0,\n",
	"\"0.5\" \"2\" \"9\" \"1.25\" \"2\"\n\"7\" \"1\" \"3\" \"3\"\n",
}

func TestEachLineOfTasksIsABagWithTheEstimateThatItStates(t *testing.T) {
	for _, text := range sameBags {
		set := mustOpen(t, "{nodes: [{cores: 4}], workloads: [{file: t.swf}]}", []byte(text))
		const want = "1_1 at 0.5: 1.25 of 2, in 1 (2, 9); 1_2 at 0.5: 2 of 2, in 1 (2, 9); 2_1 at 7: 3 of 3, in 2 (1, 3)"
		if got := describeTasks(set, 0); got != want || len(set.Notices) > 0 || set.Readings[0].Records != 3 {
			t.Errorf("%q gives %s, with %q", text, got, set.Notices)
		}
	}
}

func TestABagThatIsCommentedOutIsCounted(t *testing.T) {
	got, err := readText(t, []byte("# seed 1 2 3\n#REF! 1 5 5\n# 2 1 5 5\n3 1 5 5\n"), config.Workload{})
	if err != nil || describeJobs(got) != "3_1 at 3: 5" || got.Counts[CommentedOut] != 2 {
		t.Errorf("jobs %s, counts %v; %v", describeJobs(got), got.Counts, err)
	}
}

const twoBags = "0 1 1 1\n0 2 1 1 1\n"

var tasksMistakes = map[string]string{
	"5 3 1 1 1\n" + twoBags:                    "t:1: the line gives 3 as its number of tasks, and has 2 durations",
	twoBags + "5 1" + strings.Repeat(" 1", 16): "t:3: the line gives 1 as its number of tasks, and has 15 durations",
	twoBags + "5 0 0":                          "t:3: field 2 (number of tasks) is 0",
	twoBags + "5 2":                            "t:3: the line stops after 2 fields",
	twoBags + "5 2 1 1 -1":                     "t:3: field 5 (a task's duration) is -1",
	twoBags + "5 1 1 1,500":                    "thousands or decimals",
	"O.5 1 1 1\n" + twoBags:                    `t:1: field 1 (submit time): "O.5" is not a number`,
}

func TestABadLineOfTasksIsRefusedOrSkippedAsAWhole(t *testing.T) {
	for text, want := range tasksMistakes {
		if got := jobsIn(t, text, config.Workload{}); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
		got, err := readText(t, []byte(text), config.Workload{OnError: "skip"})
		if err != nil || len(got.jobs.records) != 3 || got.Counts[Malformed] != 1 {
			t.Errorf("%q leaves %s; %v", text, describeJobs(got), err)
		}
	}
}

func TestTasksAndSWFAreNotTakenForEachOther(t *testing.T) {
	const noUnknowns = "1 15 0 100 4 0 0 4 200 0 1 1 1 0 1 1 0 0\n"
	if got := jobsIn(t, noUnknowns, config.Workload{}); !strings.Contains(got, "give --format tasks, or give --format swf") {
		t.Errorf("a record that could be either gives %s", got)
	}
	if got := jobsIn(t, noUnknowns, config.Workload{Format: "swf"}); got != "1 15 100 4" {
		t.Errorf("as SWF, it gives %s", got)
	}
	if got := jobsIn(t, noUnknowns, config.Workload{Format: "tasks", Cores: []int{2}}); !strings.HasPrefix(got, "1_1 1 100 2, ") {
		t.Errorf("as tasks, it gives %s", got)
	}
	// A record of SWF that is submitted at 15 has 15 fields after its third.
	got, err := readText(t, []byte(swfRecords([][5]int{{1, 15, 9, 4, 1}})), config.Workload{})
	if err != nil || describeJobs(got) != "1 at 15: 9" {
		t.Errorf("jobs %q; %v", describeJobs(got), err)
	}
	if got := jobsIn(t, "id submit run_time cores\n1 1 10 4\n", config.Workload{}); got != "1 1 10 4" {
		t.Errorf("a table whose row could be a bag gives %s", got)
	}
}

func TestABagMayBeLongerThanTheTextFromWhichAFormatIsTold(t *testing.T) {
	got, err := readText(t, []byte("0 20000 1"+strings.Repeat(" 1."+strings.Repeat("0", 60), 20000)), config.Workload{})
	if err != nil || len(got.jobs.records) != 20000 {
		t.Errorf("%d tasks in the format %s; %v", len(got.jobs.records), got.Format, err)
	}
}

func TestYahoosTraceHasItsBagsAndTasks(t *testing.T) {
	got, jobs, err := ReadTrace(t.Context(), config.Workload{Path: outside.Path(t, "outside/YH2_sub.tr.gz")})
	if err != nil {
		t.Fatal(err)
	}
	if len(got.jobs.bags.Bags) != 3363 || len(jobs) != 137_029 || got.Notices() != nil {
		t.Errorf("%d bags of %d tasks, with %q", len(got.jobs.bags.Bags), len(jobs), got.Notices())
	}
}

func TestAWideTableOfNumbersThatIsReadAsSWFGetsANotice(t *testing.T) {
	got, err := readText(t, []byte(strings.Repeat("30 ", 22)), config.Workload{})
	if err != nil || len(got.Remarks) != 1 || !strings.Contains(got.Remarks[0], "a status that SWF lacks") {
		t.Errorf("remarks %q; %v", got.Remarks, err)
	}
}
