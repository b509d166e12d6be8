package workload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
)

// swfRecords writes a record for each row of "number, submit time, run time, allocated processors, status".
func swfRecords(rows [][5]int) string {
	var text strings.Builder
	for _, r := range rows {
		fmt.Fprintf(&text, "%d %d 0 %d %d -1 -1 4 200 -1 %d 1 1 -1 1 1 -1 -1\n", r[0], r[1], r[2], r[3], r[4])
	}
	return text.String()
}

// describeJobs gives each job as "id at submit time: run time".
func describeJobs(t *Trace) string {
	var jobs []string
	for _, r := range t.jobs.records {
		jobs = append(jobs, fmt.Sprintf("%s at %v: %v", t.jobs.appendID(nil, r.position), r.submit.Seconds(), r.runTime.Seconds()))
	}
	return strings.Join(jobs, ", ")
}

func TestThePartsOfAnSWFJobAreOneJob(t *testing.T) {
	summary, first, last := [5]int{1, 0, 100, 4, 1}, [5]int{1, 0, 60, 4, 2}, [5]int{1, -1, 40, 4, 3}
	other := [5]int{2, 5, 7, 4, 1}
	const one, two = "1 at 0: 100", "1 at 0: 100, 2 at 5: 7"
	for name, c := range map[string]struct {
		preemption string
		rows       [][5]int
		want       string
	}{
		"summary first":             {"Double", [][5]int{summary, first, last}, one},
		"summary last":              {"Double", [][5]int{first, last, summary, other}, two},
		"summary among the parts":   {"Double", [][5]int{first, summary, last}, one},
		"summary missing":           {"Double", [][5]int{first, last}, one},
		"summary of one part":       {"Double", [][5]int{summary, {1, 0, 100, 4, 3}}, one},
		"summary and no header":     {"", [][5]int{summary, first, last, other}, two},
		"parts with submit times":   {"Double", [][5]int{summary, first, {1, 90, 40, 4, 4}}, one},
		"parts alone":               {"Yes", [][5]int{first, {1, -1, 30, 4, 2}, {1, -1, 10, 4, 4}, other}, two},
		"parts around another job":  {"Yes", [][5]int{first, other, {1, 90, 40, 4, 3}}, two},
		"cancelled in a later part": {"Yes", [][5]int{first, {1, -1, 40, 4, 5}}, one},
		"a number used again":       {"Yes", [][5]int{summary, {1, 500, 6, 4, 2}, last}, one + ", 1 at 500: 46"},
		"two jobs in parts":         {"", [][5]int{first, last, {1, 500, 6, 4, 2}, last}, one + ", 1 at 500: 46"},
		"no preemption":             {"No", [][5]int{first, {1, 9, 40, 4, 3}}, "1 at 0: 60, 1 at 9: 40"},
		"time slicing":              {"TS", [][5]int{first, {1, 9, 40, 4, 3}}, "1 at 0: 60, 1 at 9: 40"},
	} {
		for format, text := range inEachFormat(c.preemption, c.rows) {
			got, err := readText(t, []byte(text), config.Workload{})
			if err != nil || describeJobs(got) != c.want {
				t.Errorf("%s, as %s: jobs %q, want %q; %v", name, format, describeJobs(got), c.want, err)
			}
			joined := len(c.rows) - len(got.jobs.records)
			isSaid := strings.Contains(strings.Join(got.Remarks, ""), "recorded in parts")
			saysMore := format == "swf" && len(got.Remarks) != min(joined, 1) // A table also remarks on its unused columns.
			if got.Counts[JobStep] != int64(joined) || isSaid != (joined > 0) || saysMore {
				t.Errorf("%s, as %s: counts %v and remarks %q", name, format, got.Counts, got.Remarks)
			}
		}
	}
}

// inEachFormat writes the same records as SWF, as GWF and as a table with the names of SWF's fields.
func inEachFormat(preemption string, rows [][5]int) map[string]string {
	comment, records := " Preemption: "+preemption+"\n", swfRecords(rows)
	return map[string]string{
		"swf": ";" + comment + records,
		"gwf": "#" + comment + strings.ReplaceAll(records, "\n", strings.Repeat(" -1", gwfFields-swfFields)+"\n"),
		"csv": "#" + comment + strings.Join(swfNames[:], ",") + "\n" + strings.ReplaceAll(records, " ", ","),
	}
}

func TestACancelledSWFJobIsKeptOnlyIfItStarted(t *testing.T) {
	for format, text := range inEachFormat("No", [][5]int{
		{1, 0, 0, -1, 5}, {2, 0, 0, 0, 5}, {3, 0, -1, 4, 5}, {4, 0, 0, 4, 5}, {5, 0, 9, -1, 5}, {6, 0, 0, -1, 1},
	}) {
		got, err := readText(t, []byte(text), config.Workload{})
		if err != nil || got.Format != format || describeJobs(got) != "4 at 0: 0, 5 at 0: 9, 6 at 0: 0" || got.Counts[NoRunTime] != 3 {
			t.Errorf("%s: jobs %q and counts %v; %v", format, describeJobs(got), got.Counts, err)
		}
	}
}

func TestPartsWithNoJobNumberAreRefused(t *testing.T) {
	const text = "Submit Time,Run Time,Allocated Processors,Status\n0,60,4,2\n"
	if got := jobsIn(t, text, config.Workload{}); !strings.Contains(got, "give --rename Status=unused") {
		t.Error(got)
	}
}
