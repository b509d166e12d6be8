package workload

import (
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/tools/outside"
)

const ownNames = "pod,gpus,made,began,gone\np,1,0,5,105\nq,2,10,10,60\n"

func TestOwnNamesAreListedAndThenRenamed(t *testing.T) {
	const want = `no column submit, no run_time, no cores; the columns are "pod", "gpus", "made", "began", "gone"; ` +
		"say which is which, as in --rename HEADER=submit"
	if got := jobsIn(t, ownNames, config.Workload{}); !strings.Contains(got, want) {
		t.Errorf("without the key: %s", got)
	}
	names := config.Renames{"pod": "id", "gpus": "cores", "made": "submit", "began": "start", "gone": "end"}
	if got := jobsIn(t, ownNames, config.Workload{Rename: names}); got != "p 0 100 1, q 10 50 2" {
		t.Errorf("with the key: %s", got)
	}
}

func TestARenamedColumnKeepsItsUnitOrTakesTheNewOne(t *testing.T) {
	for _, c := range []struct{ header, name, cell, want string }{
		{"wall_min", "run_time", "2", "1 0 120 1"},
		{"Wall Hours", "run_time", "2", "1 0 7200 1"},
		{"wall_ns", "run_time", "2000000000", "1 0 2 1"},
		{"seconds_used", "run_time", "2", "1 0 2 1"},
		{"duration_d", "run_time", "1", "1 0 86400 1"},
		{"WallHours", "run_time", "2", "as in --rename WallHours='run_time (min)'"},
		{"minutes_used", "run_time", "2", "as in --rename minutes_used='run_time (min)'"},
		{"minutes_used", "run_time", "0:02:00", "1 0 120 1"},
		{"minutes_used", "run_time (min)", "2", "1 0 120 1"},
		{"T_D", "run_time", "2", `the unit of "2" is not known`},
		{"second_of_day", "submit", "2", "as in --rename second_of_day='submit (min)'"},
		{"made_ms (UTC)", "submit (UTC)", "2", `the unit of "2" is not known`},
		{"wall", "run_time (ms)", "2000", "1 0 2 1"},
		{"wall (h)", "run_time (min)", "2", "1 0 120 1"},
		{"wall (ticks)", "run_time", "2", `the unit of "2" is not known`},
		{"wall", "runtim", "2", `"wall" is renamed to "runtim", which is no column of a trace`},
	} {
		text := "submit,cores,elapsed," + c.header + "\n0,1,9," + c.cell + "\n"
		if got := jobsIn(t, text, config.Workload{Rename: config.Renames{c.header: c.name}}); !strings.Contains(got, c.want) {
			t.Errorf("%+v gives %s", c, got)
		}
	}
	for header, name := range map[string]string{"ram_mib": "memory", "RAM (MiB)": "memory", "ram": "memory (MiB)"} {
		text := "submit,run_time,cores," + header + "\n0,1,1,3\n"
		got, err := readText(t, []byte(text), config.Workload{Rename: config.Renames{header: name}})
		if err != nil || got.jobs.records[0].memory != 3<<20 {
			t.Errorf("%s as %s gives %+v, %v", header, name, got.jobs.records, err)
		}
	}
}

func TestAColumnThatIsNotNeededChangesNothing(t *testing.T) {
	for _, further := range []string{
		"elapsed_millis,x", "runtime_msec,walltime_msec", "start (local),start (CET)", "user (local),node (CET)",
		"submit (local),submit (CET)",
	} {
		got, err := readText(t, []byte(further+",submit,elapsed,cores\n7,7,0,5,1\n"), config.Workload{})
		want := record{runTime: 5e6, estimate: -1, cores: 1, user: -1, group: -1, queue: -1}
		unused := `these columns are not used: "` + strings.Replace(further, ",", `", "`, 1) + `"`
		if err != nil || got.jobs.records[0] != want || got.Remarks[0] != unused {
			t.Errorf("%s gives %+v, %q, %v", further, got.jobs.records, got.Remarks, err)
		}
	}
}

func TestTheKeysOfATableAreObeyedOrRefused(t *testing.T) {
	const plain, swf = "submit,run_time,cores,gpus\n0,1,2,3\n", "1 0 -1 9 1 -1 -1 1 9 -1 1 1 1 1 1 1 -1 -1\n"
	const overnight = "submit,start,end,cores\n2024-03-31 01:00,2024-03-31 01:30,2024-03-31 03:30,1\n"
	for _, c := range []struct {
		settings   config.Workload
		text, want string
	}{
		{config.Workload{Rename: config.Renames{"gpus": "cores"}}, plain, "1 0 1 3"},
		{config.Workload{Rename: config.Renames{"gpu": "cores"}}, plain, `no column "gpu" to rename; the columns are "submit",`},
		{config.Workload{Delimiter: ":"}, "submit:run_time:cores\n0:1,5:2\n", "1 0 1.5 2"},
		{config.Workload{Delimiter: "::"}, "0::1 h::2\n", "no header names the columns"},
		{config.Workload{}, "submit:run_time:cores\n0:1:2\n", "--delimiter ':'"},
		{config.Workload{}, "submit,run_time,cores\n02/01/1970,1,1\n", "--date-format DD/MM/YYYY"},
		{config.Workload{DateFormat: "DD/MM/YYYY"}, "submit,run_time,cores\n02/01/1970,1,1\n", "1 86400 1 1"},
		{config.Workload{TimeZone: "Europe/Berlin"}, overnight, "1 1711843200 3600 1"},
		{config.Workload{}, "submit (UTC-1),run_time,cores\n1970-01-01 00:00,1,1\n", "1 3600 1 1"},
		{config.Workload{}, strings.Replace(overnight, "submit", "submit (Europe/Berlin)", 1), "1 1711843200 3600 1"},
		{config.Workload{}, strings.Replace(overnight, "end", "end (Europe/Berlin)", 1), "1 1711843200 3600 1"},
		{config.Workload{}, strings.Replace(overnight, "start,end", "start (UTC),end (UTC+1)", 1), `in "UTC or UTC+1", which`},
		{config.Workload{DateFormat: "DD/MM/YYYY"}, swf, "the file is read as swf, which has no columns to rename"},
	} {
		if got := jobsIn(t, c.text, c.settings); !strings.Contains(got, c.want) {
			t.Errorf("%q gives %s, want %s", c.text, got, c.want)
		}
	}
}

// The counts and sums were taken from the raw files.
func TestRealTracesGiveTheirCountsAndSums(t *testing.T) {
	eagle := config.Workload{Path: outside.Path(t, "outside/nrel-eagle.csv.gz")}
	_, _, err := ReadTrace(t.Context(), eagle)
	if err == nil || !strings.Contains(err.Error(), `no column cores; the columns are "job_id", "user", `) {
		t.Errorf("without rename: %v", err)
	}
	eagle.Rename = config.Renames{"processors_req": "cores"}
	trace, jobs, err := ReadTrace(t.Context(), eagle)
	if err != nil {
		t.Fatal(err)
	}
	var work clock.Duration
	for _, job := range jobs {
		work += job.RunTime * clock.Duration(job.Cores)
	}
	if ids := 1000 - trace.Counts[RepeatedID]; len(jobs) != 1000 || ids != 549 || work != 408_806_428*clock.Second {
		t.Errorf("Eagle has %d jobs with %d ids, and %v of work", len(jobs), ids, work)
	}
	trace, jobs, err = ReadTrace(t.Context(), config.Workload{Path: outside.Path(t, "outside/theta-2022.swf.gz")})
	if err != nil || len(jobs) != 23_911 || trace.Declared != 4360 {
		t.Errorf("Theta has %d jobs, %v", len(jobs), err)
	}
}
