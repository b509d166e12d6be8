package traces

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/nodes"
)

// twoJobs has one job of which everything is known, and one of which only what is required is.
func twoJobs() List {
	return List{Cores: 16, Sites: []string{"north", "south"}, Jobs: []workload.Job{
		{
			ID: "7", Site: "south", Submit: clock.Time(clock.Minute), RunTime: 90_500_000, Estimate: 2 * clock.Hour,
			Cores: 4, Memory: 2 << 30, User: 11, Group: 12, Queue: 0,
		},
		{ID: "9", Site: "north", Submit: clock.Time(clock.Hour), RunTime: 5 * second, Cores: 1, User: -1, Group: -1, Queue: -1},
	}}
}

func written(t *testing.T, name string, list List) (text string, notices []string) {
	t.Helper()
	write, err := WriterFor(name)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	if notices, err = write(&out, list); err != nil {
		t.Fatal(err)
	}
	return out.String(), notices
}

func mentions(notices []string, text string) bool {
	return slices.ContainsFunc(notices, func(notice string) bool { return strings.Contains(notice, text) })
}

func TestCSVLeavesWhatIsUnknownEmpty(t *testing.T) {
	list := twoJobs()
	list.Jobs[1].ID = "=1+1" // a spreadsheet must not take it for a formula
	const want = "id,submit,run_time,cores,estimate,memory,user,group,queue,site\n" +
		"7,60,90.5,4,7200,2GiB,11,12,0,south\n" +
		"'=1+1,3600,5,1,,,,,,north\n"
	if got, notices := written(t, "jobs.csv", list); got != want || notices != nil {
		t.Errorf("notices %q, and the file\n%s", notices, got)
	}
}

func TestOnlyCSVKeepsTheJobsData(t *testing.T) {
	list := twoJobs()
	list.Jobs = append(list.Jobs, list.Jobs[1])
	list.Jobs[0].Data = new(nodes.Bytes(1_500_000_001))
	list.Jobs[1].Data = new(nodes.Bytes(0))
	text, notices := written(t, "jobs.csv", list)
	path := filepath.Join(t.TempDir(), "jobs.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	trace, jobs, err := workload.ReadTrace(t.Context(), config.Workload{Path: path})
	if err != nil || notices != nil {
		t.Fatal(err, notices)
	}
	for i := range list.Jobs {
		if !reflect.DeepEqual(jobs[i].Data, list.Jobs[i].Data) {
			t.Errorf("job %d is read back with the data %v from\n%s", i, jobs[i].Data, text)
		}
	}
	if got := *Inspect(trace, jobs, 0).Data; got != (Data{Jobs: 2, Mean: 750_000_000.5, Largest: 1_500_000_001}) {
		t.Errorf("the inspection has %+v", got)
	}
	for _, name := range []string{"jobs.swf", "jobs.json"} {
		if _, notices := written(t, name, list); !mentions(notices, "no room for the jobs' data") {
			t.Errorf("%s has the notices %q", name, notices)
		}
	}
}

func TestSWFHasItsEighteenFieldsAndNamesTheSites(t *testing.T) {
	got, notices := written(t, "jobs.swf", twoJobs())
	for _, want := range []string{
		"; MaxJobs: 2", "; MaxProcs: 16", "; Partition: 1 north", "; Partition: 2 south",
		"7 60 -1 90.5 4 -1 -1 4 7200 524288 -1 11 12 -1 0 2 -1 -1", // 2 GiB is 524,288 KiB for each of 4 processors
		"9 3600 -1 5 1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1 1 -1 -1",
	} {
		if !strings.Contains(got, "\n"+want+"\n") || notices != nil {
			t.Errorf("want the line %q and no notices; got %q and\n%s", want, notices, got)
		}
	}
}

func TestSWFKeepsNumberedSitesAndRenumbersNamedJobs(t *testing.T) {
	list := twoJobs()
	list.Sites = []string{"", "40"}
	list.Jobs[0].Site = "40"
	list.Jobs[1].Site = ""
	list.Jobs[1].ID = "big"
	got, notices := written(t, "jobs.swf", list)
	var records []string
	for line := range strings.Lines(got) {
		if fields := strings.Fields(line); fields[0] != ";" {
			records = append(records, fields[0]+" in "+fields[15])
		}
	}
	if !slices.Equal(records, []string{"1 in 40", "2 in -1"}) || !mentions(notices, "numbered from 1") {
		t.Errorf("notices %q, and the file\n%s", notices, got)
	}
}

func TestBatsimHasADelayForEachRunTime(t *testing.T) {
	list := twoJobs()
	list.Jobs = append(list.Jobs, workload.Job{ID: "a#2", Submit: clock.Time(clock.Day), RunTime: 5 * second, Cores: 32})
	const wantText = `{"nb_res": 32,
		"jobs": [
			{"id": "7", "subtime": 60, "res": 4, "walltime": 7200, "profile": "90.5"},
			{"id": "9", "subtime": 3600, "res": 1, "walltime": -1, "profile": "5"},
			{"id": "a#2", "subtime": 86400, "res": 32, "walltime": -1, "profile": "5"}],
		"profiles": {"5": {"type": "delay", "delay": 5}, "90.5": {"type": "delay", "delay": 90.5}}}`
	text, _ := written(t, "jobs.json", list)
	var got, want any
	err := errors.Join(json.Unmarshal([]byte(text), &got), json.Unmarshal([]byte(wantText), &want))
	if err != nil || !reflect.DeepEqual(got, want) || strings.Count(text, `"type"`) != 2 {
		t.Errorf("error %v, and the file\n%s", err, text)
	}
}

func TestBatsimsNoticesSayOnlyWhatApplies(t *testing.T) {
	const lost, instant = "they are left out", "take no time"
	if _, notices := written(t, "jobs.json", twoJobs()); !mentions(notices, lost) || mentions(notices, instant) {
		t.Errorf("with sites and owners: %q", notices)
	}
	plain := List{Jobs: []workload.Job{{ID: "1", Cores: 1, User: -1, Group: -1, Queue: -1}}}
	if _, notices := written(t, "jobs.json", plain); mentions(notices, lost) || !mentions(notices, instant) {
		t.Errorf("with a run time of 0: %q", notices)
	}
}

// Batsim stops at an id that holds a "!", the name that it gives the workload, or a sign that ends a value in JSON.
func TestIDsThatBatsimRefusesAreReplacedByNumbers(t *testing.T) {
	for _, id := range []string{"w0-1", "w1-1", "new0", "a!b", "a,b", `a"b`, "a}", "a|b", "(a)", `a\b`} {
		list := twoJobs()
		list.Jobs[1].ID = id
		text, notices := written(t, "jobs.json", list)
		type job struct {
			ID       string
			Original string `json:"extra_data"`
		}
		var got struct{ Jobs []job }
		err := json.Unmarshal([]byte(text), &got)
		if err != nil || !slices.Equal(got.Jobs, []job{{"1", "7"}, {"2", id}}) || !mentions(notices, "numbered from 1") {
			t.Errorf("%s: error %v, notices %q, and the file\n%s", id, err, notices, text)
		}
	}
}

func TestTheNameChoosesBatsimsVersion(t *testing.T) {
	for name, want := range map[string]struct{ profile, notice string }{
		"jobs.json":    {`"type": "delay"`, "for Batsim 2 to 4; for version 5, end its name in .v5.json"},
		"jobs.v5.json": {`"type": "DelayProfile"`, "for Batsim 5"},
	} {
		text, notices := written(t, name, twoJobs())
		if strings.Count(text, want.profile) != 2 || !mentions(notices, want.notice) {
			t.Errorf("%s: notices %q, and the file\n%s", name, notices, text)
		}
	}
}

func TestBatsimGetsNoDelayOfZero(t *testing.T) {
	text, _ := written(t, "jobs.json", List{Jobs: []workload.Job{{ID: "1", Cores: 1}}})
	if !strings.Contains(text, `"profile": "0.000001"`) || !strings.Contains(text, `"delay": 0.000001}`) {
		t.Errorf("the file is\n%s", text)
	}
}

func TestTheNameChoosesTheFormat(t *testing.T) {
	want, _ := written(t, "jobs.swf", twoJobs())
	zipped, _ := written(t, "May.csv/JOBS.SWF.GZ", twoJobs())
	unzipper, err := gzip.NewReader(strings.NewReader(zipped))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(unzipper); err != nil || string(got) != want {
		t.Errorf("error %v, and the text\n%s", err, got)
	}
	for _, name := range []string{"jobs", "jobs.gz", "jobs.gwf", "jobs.csv.zip"} {
		if _, err := WriterFor(name); !errors.Is(err, config.ErrInvalid) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, name := range []string{"jobs.csv", "jobs.swf", "jobs.json", "jobs.csv.gz"} {
		write, _ := WriterFor(name)
		if _, err := write(closed, twoJobs()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}
