package workload

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
)

func readText(t *testing.T, text []byte, settings config.Workload) (*Trace, error) {
	settings.Path = "t"
	settings.NodeFrom = "site"
	trace := &Trace{Reading: &Reading{Counts: map[Rule]int64{}}, settings: &settings}
	return trace, trace.read(t.Context(), bytes.NewReader(text), int64(len(text)))
}

var sameJob = []string{
	"id,submit,run_time,cores,estimate,memory\n7,60,90.5,4,7200,2GiB\n",
	"Jobs of May\n\n\uFEFF ID ; Submit Time ; Run-Time ; CORES ; Estimate (h) ; Memory\r\n" +
		";;;;;\r\n7;60;90,5;4,0;2;2048 MiB\r\n",
	"memory\testimate\tcores\truntime\tsubmit\tid\t\n2GiB\t2:00:00\t4\t1m 30.5s\tPT1M\t7\t\n",
	"\"id\",\"submit\",\"run_time_ms\",\"cores\",\"estimate\",\"memory\"\n" +
		"\"7\",\"1970-01-01 00:01\",\"90500\",\"4\",\"2 hours\",\"2GiB\"",
	"id,submit,start,end,cores,estimate,memory\n7,1970-01-01T01:01:00+01:00,100,190.5,4,0 days 02:00:00,2GiB\n",
	"JobID|Submit|Elapsed|AllocCPUS|TimelimitRaw|ReqMem|NNodes|JobName\n7|60|01:30.5|4|120|1Gn|2|say \"hi\n",
	"JobID|Submit|ElapsedRaw|ReqCPUS|NCPUS|Timelimit|ReqMem|\n7|60|90.5|4|8|02:00:00|2147484160Mn|\n",
	"# GWF\n7 60 0 90.5 4 -1 -1 -1 7200 524288 1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1\n",
	"id,submit (UTC),run_time (hh:mm:ss),ncpus,estimate,Memory (GiB)\n7,60,0:01:30.5,4,2h,2\n",
	"Job queue\nid|submit|run_time|cores|estimate|memory\n7|60|90.5|4|2h|2GiB\n",
	"#id,submit,run_time,cores,estimate,memory\n7,60,90.5,4,2h,2GiB\n# a note\n#8,60,90.5,4,2h,2GiB\n",
	"JobID,Submit,Elapsed,NCPUS,Timelimit,ReqMem,State\n7,60,00:01:30.5,4,02:00:00,2G,COMPLETED\n" +
		"7.0,60,00:01:00,4,,,COMPLETED\n8,60,00:00:00,4,,,PENDING\n",
	"Job Number,Submit Time,Run Time,Requested Processors,Requested Time,Requested Memory\n7,60,90.5,4,7200,524288\n",
	"Job queue\nof 2024\n7\t60\t0\t90,5\t4\t-1\t-1\t-1\t7200\t524288\t1\t-1\t-1\t-1\t-1\t-1\t-1\t-1\n",
	"My trace;;\n7;60;0;90,5;4;-1;-1;-1;7200;524288;1;-1;-1;X;-1;-1;north;south" + strings.Repeat(";-1", 11),
	"7;60;0;90,5;4;-1;-1;-1;7200;524288;1;-1;-1;-1;-1;-1;-1;-1\n",
	"7,60,0,90.5,4,-1,-1,-1,7200,524288,1,-1,-1,-1,-1,-1,-1,-1\n,,,,,\n",
}

func TestATableAsPeopleSaveItGivesTheCleanFilesJob(t *testing.T) {
	for _, text := range sameJob {
		got, err := readText(t, []byte(text), config.Workload{})
		want := record{submit: 60e6, runTime: 90.5e6, estimate: 7200e6, memory: 2 << 30, cores: 4, user: -1, group: -1, queue: -1}
		if err != nil || len(got.jobs.records) != 1 || got.jobs.records[0] != want || string(got.jobs.appendID(nil, 0)) != "7" {
			t.Errorf("%q gives %+v, %v", text, got.jobs.records, err)
		}
	}
}

func TestAPointInAnIDIsNotAlwaysAStep(t *testing.T) {
	for _, text := range []string{"id,submit,run_time,ncpus\n1.0,0,1,1\n", "JobID,Submit,Elapsed,NCPUS\n1.pbs01,0,1,1\n"} {
		if got, err := readText(t, []byte(text), config.Workload{}); err != nil || len(got.jobs.records) != 1 {
			t.Errorf("%q gives %v, %v", text, got.Counts, err)
		}
	}
}

func TestWhatATableLeavesOutIsCounted(t *testing.T) {
	got, err := readText(t, []byte("JobID|User|Submit|Start|Elapsed|NCPUS|Timelimit|State\n"+
		"1_2|ann|5|5|00:01|1|UNLIMITED|FAILED\n1_2.0||5|5|00:01|1||FAILED\n"+
		"3|bob|6|None|00:00|0|1:00|CANCELLED by 7\n4|bob|7|None|00:00|2|1:00|PENDING\n"), config.Workload{})
	const want = "map[names_numbered:1 skipped_job_step:1 skipped_no_run_time:1 skipped_no_size:1 status_ignored:1]"
	if err != nil || fmt.Sprint(got.Counts) != want || got.Records != 4 {
		t.Errorf("counts %v, %v", got.Counts, err)
	}
	got, _ = readText(t, []byte("submit,run_time,cores,limit\n45425.54,2,3,4\n"), config.Workload{})
	if len(got.Remarks) != 2 ||
		!strings.HasSuffix(got.Remarks[0], `not used: "limit"`) || !strings.Contains(got.Remarks[1], "day numbers") {
		t.Errorf("remarks %q", got.Remarks)
	}
	got, err = readText(t,
		[]byte("Submit|Elapsed|ReqCPUS|NCPUS|Cluster|JobID\n20240501|1|1|128|a|1\n#20240502|1|1|1|a|2\n"),
		config.Workload{Sites: []config.Site{{Name: "a"}, {Name: "b"}}})
	if err != nil || fmt.Sprint(got.Counts) != "map[more_allocated:1 skipped_commented_out:1]" || len(got.Remarks) != 2 ||
		!strings.Contains(got.Remarks[0], "look like dates") || !strings.Contains(got.Remarks[1], `no job is from "b"`) {
		t.Errorf("counts %v and remarks %q, %v", got.Counts, got.Remarks, err)
	}
}

const oneJob = `{"jobs": [{"id": 1, "subtime": 0, "res": 1, "profile": "p"}], "profiles": {"p": %s}}`

var mistakes = map[string]string{
	"submit,run_time,cores\n1,1:30,1\n":                                 `t:2: run_time: "1:30" could be hours and minutes`,
	"submit,run_time,cores\n01/02/2024,1,1\n":                           "could have the day or the month first",
	"submit;run_time;cores\n1;1,500;1\n":                                "could mark thousands or decimals",
	"submit,run_time,cores\n1,1,5,1\n":                                  "the row has 4 cells and the header 3",
	"submit;run_time;cores\n1;1.500;1\n":                                "the point in",
	"submit,run_time,cores\n1,1\n":                                      "may be cut off",
	"submit,run_time,cores\n1,1,1.5\n":                                  "not a whole number",
	"submit,run_time,cores\n1,1e30,1\n":                                 "centuries",
	"submit,run_time,cores\n\"1,1,1\n":                                  "quotation mark",
	"submit,run_time,cores\n5,1,1\n2024-1-1,1,1":                        "not the same kind of time",
	"submit,cores,time\n1,1,1\n":                                        "no column run_time",
	"submit,run_time,cores,Cores\n":                                     "two columns",
	"1,2,3\n":                                                           "no header names the columns",
	"1|2|3\n":                                                           "sacct's output with no header",
	"WorkflowID, JobID, SubmitTime\n":                                   "OpenDC",
	"<platform>":                                                        "a SimGrid platform goes under nodes",
	"\x00\x00\x00\x01":                                                  "not text",
	"id|submit|run_time|cores\n1|1|1:30|1\n":                            "could be hours and minutes",
	"JobID,Submit,Elapsed,NCPUS\n1,1,1:30,1\n":                          "could be hours and minutes",
	"JobID|Submit|Elapsed|NCPUS|ReqMem\n1|1|1|1|8Gn\n":                  "add the column NNodes",
	"JobID  Submit\n------ ------\n":                                    "--parsable2",
	"1;0;5;1,500" + strings.Repeat(";1", 14):                            "thousands or decimals",
	"1;0;" + strings.Repeat(";1", 16):                                   "field 3 (wait time) is empty",
	"1 0 5\n2" + strings.Repeat(" 1", 17):                               "t:1: the record stops",
	fmt.Sprintf(oneJob, `{"type": "delay"}`):                            "has no delay",
	fmt.Sprintf(oneJob, `{"type": "parallel", "cpu": -1}`):              "negative",
	fmt.Sprintf(oneJob, `{"type": "parallel", "cpu": [1, 1]}`):          "each of 2 hosts",
	fmt.Sprintf(oneJob, `{"type": "composed", "repeat": 0.5}`):          "a whole number",
	"{\n\"jobs\": 5}":                                                   "t:2: not a Batsim workload",
	`{"nodes": []}`:                                                     `no "jobs"`,
	fmt.Sprintf(oneJob, `{"type": "smpi"}`):                             `t: job 1: profile "p" is of the type "smpi"`,
	fmt.Sprintf(oneJob, `{"type": "parallel", "cpu": [1], "com": [2]}`): "sends data over the network",
	fmt.Sprintf(oneJob, `{"type": "composed", "seq": ["p", "p"]}`):      "includes itself",
	fmt.Sprintf(oneJob, `{"type": "composed", "seq": ["q"]}`):           `no profile "q"`,
}

func TestAMistakeNamesItsCause(t *testing.T) {
	for text, want := range mistakes {
		_, err := readText(t, []byte(text), config.Workload{})
		if !errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestAFileThatExpandsBeyondAnyRealOneIsRefused(t *testing.T) {
	var member bytes.Buffer
	zipper := gzip.NewWriter(&member)
	_, _ = zipper.Write(bytes.Repeat([]byte(strings.Repeat(" ", 1<<10)+"\n"), 4<<10))
	_ = zipper.Close()
	_, err := readText(t, bytes.Repeat(member.Bytes(), 1000), config.Workload{})
	if err == nil || !strings.Contains(err.Error(), "expands more than") {
		t.Error(err)
	}
}

func FuzzTrace(f *testing.F) {
	for _, text := range sameJob {
		f.Add([]byte(text))
	}
	for text := range mistakes {
		f.Add([]byte(text))
	}
	for _, text := range slices.Concat(sameBags, slices.Sorted(maps.Keys(tasksMistakes)), []string{tableOfBags, slurmArrays}) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		settings := config.Workload{OnError: "skip"}
		if bytes.Contains(text, []byte("_[")) {
			settings.Arrays = "bags"
		}
		got, err := readText(t, text, settings)
		if err != nil {
			if !errors.Is(err, config.ErrInvalid) {
				t.Error(err)
			}
			return
		}
		if got.Records != got.Skipped+int64(len(got.jobs.records)) {
			t.Errorf("%d records, %d skipped and %d kept", got.Records, got.Skipped, len(got.jobs.records))
		}
		tasks := map[int32][]clock.Time{}
		for _, r := range got.jobs.records {
			if r.submit < 0 || r.runTime < 0 || r.cores < 1 || r.memory < 0 {
				t.Errorf("record %+v", r)
			}
			tasks[r.bag] = append(tasks[r.bag], r.submit)
		}
		for _, bag := range got.jobs.bags.Bags {
			if submits := tasks[bag.Number+1]; len(submits) != int(bag.Tasks) || len(slices.Compact(submits)) != 1 {
				t.Errorf("bag %+v has tasks at %v", bag, submits)
			}
		}
	})
}
