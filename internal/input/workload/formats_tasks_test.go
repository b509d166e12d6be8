package workload

import (
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/tools/outside"
)

const taskListError = "each line lists the tasks of a job"

func TestAListOfTasksIsNotTakenForSWF(t *testing.T) {
	twenty := " 20" + strings.Repeat(" 30", 21) + "\n"
	for _, text := range []string{"0" + twenty + "100" + twenty, "0.5 2 1.5 1 2\n7 15" + strings.Repeat(" 3", 16)} {
		_, err := readText(t, []byte(text), config.Workload{OnError: "skip"})
		if err == nil || !strings.Contains(err.Error(), taskListError) {
			t.Errorf("%q gives %v", text, err)
		}
	}
	const noUnknowns = "1 15 0 100 4 0 0 4 200 0 1 1 1 0 1 1 0 0\n"
	if got := jobsIn(t, noUnknowns, config.Workload{}); !strings.Contains(got, "give --format swf") {
		t.Errorf("a record that could be either gives %s", got)
	}
	if got := jobsIn(t, noUnknowns, config.Workload{Format: "swf"}); got != "1 15 100 4" {
		t.Errorf("with its format, it gives %s", got)
	}
	// A record of SWF that is submitted at 15 has 15 fields after its third.
	got, err := readText(t, []byte(swfRecords([][5]int{{1, 15, 9, 4, 1}})), config.Workload{})
	if err != nil || describeJobs(got) != "1 at 15: 9" {
		t.Errorf("jobs %q; %v", describeJobs(got), err)
	}
}

func TestYahoosTasksAreNotTakenForSWF(t *testing.T) {
	_, _, err := ReadTrace(t.Context(), config.Workload{Path: outside.Path(t, "outside/YH2_sub.tr.gz"), OnError: "skip"})
	if err == nil || !strings.Contains(err.Error(), taskListError) {
		t.Error(err)
	}
}

func TestAWideTableOfNumbersThatIsReadAsSWFGetsANotice(t *testing.T) {
	got, err := readText(t, []byte(strings.Repeat("30 ", 22)), config.Workload{})
	if err != nil || len(got.Remarks) != 1 || !strings.Contains(got.Remarks[0], "a status that SWF lacks") {
		t.Errorf("remarks %q; %v", got.Remarks, err)
	}
}
