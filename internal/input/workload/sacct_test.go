package workload

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
)

// jobsIn returns each job as "id submit run_time cores", or else the error.
func jobsIn(t *testing.T, text string, settings config.Workload) string {
	trace, err := readText(t, []byte(text), settings)
	if err != nil {
		return err.Error()
	}
	var jobs []string
	for i, r := range trace.jobs.records {
		jobs = append(jobs, fmt.Sprintf("%s %d %v %d", trace.jobs.appendID(nil, int64(i)), r.submit/1e6, r.runTime.Seconds(), r.cores))
	}
	return strings.Join(jobs, ", ")
}

func TestARecordOfAJobThatNeverRanIsNoJob(t *testing.T) {
	for _, c := range []struct{ columns, neverRan, ranBriefly string }{
		{"Start|NCPUS|State", "None|4|CANCELLED by 7", "9|4|FAILED"},
		{"NCPUS|State", "4|CANCELLED by 7", "4|COMPLETED"},
		{"NCPUS|State", "4|DEADLINE", "4|FAILED"},
		{"NCPUS|State", "4|REVOKED", "4|NODE_FAIL"},
		{"NCPUS|State", "4|PD", "4|CD"},
		{"ReqCPUS|NCPUS", "4|0", "4|4"},
		{"NCPUS|NodeList|State", "4|None assigned|FAILED", "4|n3|CANCELLED by 7"},
	} {
		text := fmt.Sprintf("JobID|Submit|Elapsed|%s\n1|5|00:00:00|%s\n2|6|00:00:00|%s\n", c.columns, c.neverRan, c.ranBriefly)
		if got := jobsIn(t, text, config.Workload{}); got != "2 6 0 4" {
			t.Errorf("%q gives %s", text, got)
		}
	}
	const table = "id,submit,run_time,cores,status\n1,0,0,2,cancelled\n2,0,5,2,cancelled\n"
	if got := jobsIn(t, table, config.Workload{}); got != "2 0 5 2" {
		t.Errorf("a table gives %s", got)
	}
	const unallocated = "id,submit,run_time,ReqCPUS,NCPUS\n1,0,0,8,0\n2,0,0,1,1\n"
	if got := jobsIn(t, unallocated, config.Workload{}); got != "2 0 0 1" {
		t.Errorf("a table with NCPUS gives %s", got)
	}
}

func TestAResizedJobIsOneJobAndARequeuedOneIsTwo(t *testing.T) {
	const text = "JobID|Cluster|Submit|Elapsed|NCPUS|State\n5|a|0|10|4|RESIZING\n5|b|3|7|1|COMPLETED\n5|a|10|20|2|RESIZING\n" +
		"5|a|30|40|1|REQUEUED\n5|a|70|9|4|COMPLETED\n"
	if got := jobsIn(t, text, config.Workload{}); got != "5 0 70 4, 5 3 7 1, 5 70 9 4" {
		t.Error(got)
	}
}

func TestASurplusOfCellsIsFreeTextOrAnError(t *testing.T) {
	for _, end := range []string{"\n", "|\n"} {
		lines := func(rows ...string) string { return strings.Join(rows, end) + end }
		got, err := readText(t, []byte(lines("JobID|Submit|Elapsed|NCPUS|JobName", "7|0|9|2|a|b", "8|0|9|2|c")), config.Workload{})
		if err != nil || !strings.Contains(strings.Join(got.Remarks, ""), "1 row with more cells than the header") {
			t.Errorf("remarks %q; %v", got.Remarks, err)
		}
		for text, want := range map[string]string{
			lines("JobID|Submit|Elapsed|Name|NCPUS|ExitCode", "7|0|9|run|64|2|0:0"):                 `a cell may hold a "|"`,
			lines("JobID|Submit|Elapsed|JobName|NCPUS|Comment", "6|0|9|a|2|", "7|0|9|run|64|2|"):    `a cell may hold a "|"`,
			lines("JobID|Submit|Elapsed|NCPUS|ExitCode", "7|0|9|2|0:0"+end[:len(end)-1]+"8|0|9|2|"): "a line end may be lost",
			lines("JobID|Submit|Elapsed|NCPUS|JobName", "7|0|9|2|a"+end[:len(end)-1]+"8|0|9|2|b"):   "a line end may be lost",
			lines("Cluster|JobID|Submit|Elapsed|NCPUS|JobName", "n|7|0|9|2|a") + "n|8|2024-0":       "may be cut off",
		} {
			if got := jobsIn(t, text, config.Workload{}); !strings.Contains(got, want) {
				t.Errorf("%q gives %s, want %s", text, got, want)
			}
		}
	}
}

func TestWhatSacctWritesIsRead(t *testing.T) {
	const header, second = "JobID|Submit|Elapsed|NCPUS|", "\n8|70|00:02:00|3|plain\n"
	for name, text := range map[string]string{
		"a bar in the last column":      header + "JobName\n7|60|00:01:00|2|sort|uniq" + second,
		"a line end in the last column": header + "SubmitLine\n7|60|00:01:00|2|sbatch --wrap make &&\nmake check | tee" + second,
		"thousands of nodes, unneeded":  "JobID|Submit|Elapsed|NCPUS|ReqMem|ReqNodes\n7|60|01:00|2|8G|2K\n8|70|02:00|3|8G|1\n",
		"fixed widths": "JobID  Submit  Elapsed NCPUS      State\n------ ------ -------- ----- ----------\n" +
			"7          60 00:01:00     2 CANCELLED+\n7.bat+     60 00:01:00     2\n8          70 00:02:00     3  COMPLETED\n",
	} {
		if got := jobsIn(t, text, config.Workload{}); got != "7 60 60 2, 8 70 120 3" {
			t.Errorf("%s: %s", name, got)
		}
	}
	const noID = "     NCPUS              Submit  Elapsed \n---------- ------------------- -------- \n" +
		"        16 1970-01-01T00:01:00 00:30:00 \n"
	if got := jobsIn(t, noID, config.Workload{}); got != "1 60 1800 16" {
		t.Errorf("fixed widths with no JobID give %s", got)
	}
}

func TestARefusalOfSacctsOutputSaysHowToExportIt(t *testing.T) {
	for text, want := range map[string]string{
		"JobID|JobName|Submit|Elapsed|NCPUS\n7|sort|uniq|60|01:00|2\n":                      "sacct's --delimiter",
		"JobID|SubmitLine|Submit|Elapsed|NCPUS\n7|make &&\nls|60|01:00|2\n":                 "sacct's --delimiter",
		"JobID|Submit|Elapsed|NCPUS|JobName\n7|60|01:00|2|a\n8|70|02":                       "may be cut off",
		"JobID|Submit|Elapsed|NCPUS|ReqMem|NNodes\n7|60|01:00|2|8Gn|2K\n":                   "--noconvert",
		"Submit Elapsed NCPUS User\n------ ------- ----- ----\n    60   01:00     2 ann+\n": `"ann+" is cut short`,
		"7|60|01:00|2\n": `first line is "7|60|01:00|2"; export it without --noheader`,
	} {
		if got := jobsIn(t, text, config.Workload{}); !strings.Contains(got, want) {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestALongDelimiterIsSuggestedAndThenRead(t *testing.T) {
	const text = "JobID^|^JobName^|^Submit^|^Elapsed^|^NCPUS\n7^|^sort|uniq^|^60^|^01:00^|^2\n8^|^b^|^70^|^02:00^|^3\n"
	if got := jobsIn(t, text, config.Workload{}); !strings.Contains(got, "give --delimiter '^|^'") {
		t.Errorf("without the key: %s", got)
	}
	if got := jobsIn(t, text, config.Workload{Delimiter: "^|^"}); got != "7 60 60 2, 8 70 120 3" {
		t.Errorf("with the key: %s", got)
	}
}

func TestTheManualsSacctCommandGivesAWholeTrace(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/workloads.md")
	command := regexp.MustCompile(`(?s)TZ=UTC sacct .*?--format (\S+)`).FindStringSubmatch(string(manual))
	if command == nil {
		t.Fatalf("the manual has no command: %v", err)
	}
	for flag := range strings.FieldsSeq("--starttime --endtime --allusers --duplicates --allocations --parsable2 --noconvert") {
		if !strings.Contains(command[0], flag) {
			t.Errorf("the command lacks %s", flag)
		}
	}
	text := strings.ReplaceAll(command[1], ",", "|") + "\n" +
		"7|1970-01-01T00:01:00|1970-01-01T00:02:00|00:10:00|01:00:00|8|2|1024Mn|cpu=8,gres/gpu=3|" +
		"n[1-2]|COMPLETED|ann|lab|normal|batch|north\n"
	got, err := readText(t, []byte(text), config.Workload{TimeZone: "UTC"})
	const name = firstNumbered + 1
	want := record{submit: 60e6, runTime: 600e6, estimate: 3600e6, memory: 2 << 30, cores: 8, user: name, group: name, queue: name}
	if err != nil || got.Format != "sacct" || len(got.jobs.records) != 1 || got.jobs.records[0] != want || got.Remarks != nil {
		t.Fatalf("jobs %+v and remarks %q, %v", got.jobs.records, got.Remarks, err)
	}
	if gpus := got.jobs.needs.of(0)[0]; gpus != 3 {
		t.Errorf("the job has %d GPUs", gpus)
	}
}
