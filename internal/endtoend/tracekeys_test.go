package endtoend

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/traces"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/tools/outside"
)

// onGPUNode returns a scenario of a trace on one node with cores to spare.
func onGPUNode(gpus int, path, keys string) string {
	return fmt.Sprintf("{nodes: [{cores: 100000, policy: capacity, resources: [{name: gpu, count: %d}]}], "+
		"workloads: [{file: %q, %s}], brokering: {kind: local}}", gpus, path, keys)
}

func submittedBy(t *testing.T, scenario string) []workload.Job {
	t.Helper()
	return must(overviewOf(t, parse(scenario)).Jobs(t.Context()))
}

func gpusOf(j workload.Job) int64 {
	if j.Needs == nil {
		return 0
	}
	return j.Needs[0]
}

// convertedToCSV does what the command trace convert does.
func convertedToCSV(t *testing.T, path string, from, until clock.Duration, factor float64) string {
	t.Helper()
	trace, jobs, err := workload.ReadTrace(t.Context(), config.Workload{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	jobs = traces.Slice(jobs, from, until, len(jobs))
	traces.Scale(jobs, factor)
	var text strings.Builder
	must(must(traces.WriterFor("t.csv"))(&text, traces.List{Jobs: jobs, Resources: trace.Resources}))
	return writeFile(t, "converted.csv", text.String())
}

// randomGPUTrace returns a table that is out of order, and has ties and repeated ids.
func randomGPUTrace(t *testing.T, random *clock.Stream) string {
	var text strings.Builder
	text.WriteString("id,submit,run_time,cores,gpus\n")
	for range 200 {
		fmt.Fprintf(&text, "%d,%d,%d,%d,%d\n",
			random.IntN(300), 50+random.IntN(400), 1+random.IntN(60), 1+random.IntN(4), random.IntN(5))
	}
	return writeFile(t, "jobs.csv", text.String())
}

func TestATracesKeysGiveTheJobsOfConvertingFirst(t *testing.T) {
	for seed := range uint64(20) {
		random := clock.NewStream(seed, "test", "trace")
		path, from, until := randomGPUTrace(t, random), random.IntN(150), 200+random.IntN(300)
		factor := []float64{1, 0.3, 1.7, 1e6}[seed%4]
		others := []string{"", "estimates: uniform", "shake: 20, start_at: 1h"}[seed%3]
		converted := convertedToCSV(t, path, clock.Duration(from)*clock.Second, clock.Duration(until)*clock.Second, factor)
		want := submittedBy(t, onGPUNode(4, converted, others))
		keys := fmt.Sprintf("from: %d, until: %d, load_factor: %v, %s", from, until, factor, others)
		got := submittedBy(t, onGPUNode(4, path, keys))
		if len(got) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("seed %d gives %d jobs, which are not the %d of the converted file", seed, len(got), len(want))
		}
	}
}

func TestKeysOfATraceThatContradictEachOtherAreRefused(t *testing.T) {
	expectRefusals(t, onGPUNode(1, writeFile(t, "t.swf", swf("1 0 9")), ""), map[string]string{
		"workloads.0.from=2d;workloads.0.until=1d":         "until: like from, it counts from the trace's first submission",
		"workloads.0.align=week;workloads.0.start_at=0":    "start_at: align already says",
		"workloads.0.align=week;workloads.0.load_factor=2": "load_factor: it would move the jobs",
		"workloads.0.load_factor=0":                        "too small",
		"workloads.0.cores=[1, 2]":                         "write one number",
		"workloads.0.align=week":                           "workloads.0.align: ",
	})
}

func TestOnlyATraceCanBeScaled(t *testing.T) {
	series, edges := writeFile(t, "c.csv", "time,v\n0,1\n"), writeFile(t, "e.csv", "from,to,v\n0,1,5\n")
	expectRefusals(t, oneNode("count: 2, cores: 1, power: {idle: 1, full: 1}", "0 1 9"), map[string]string{
		fmt.Sprintf("nodes.0.carbon={file: %q, rename: {v: value * 1000}}", series): "cannot be scaled",
		fmt.Sprintf("topology={file: %q, rename: {v: latency * 2}}", edges):         "cannot be scaled",
	})
}

func TestJobsTakeTheirGPUsToOtherWorkers(t *testing.T) {
	path := randomGPUTrace(t, clock.NewStream(1, "test", "trace"))
	scenario := fmt.Sprintf("{nodes: [{count: 2, cores: 64, policy: capacity, resources: [{name: gpu, count: 4}]}], "+
		"workloads: [{file: %q, node: 0, from: 20}], brokering: {kind: stealing}}", path)
	want := simulate(t, scenario)
	pool := must(remote.NewPool(t.Context(), startCluster(t, 2), 2, time.Minute, func(string) {}))
	options := simulation.Options{Dir: t.TempDir(), Catalog: catalogWith()}
	summary, err := pool.RunPartitioned(t.Context(), (*config.Scenario)(parse(scenario)), options)
	if err != nil || summary.Workers != 2 || summary.Migrations == 0 {
		t.Fatalf("error %v, summary %+v", err, summary)
	}
	expectSameFiles(t, want, result{summary, options.Dir})
}

func TestJobsWaitForTheGPUsThatTheirTraceGives(t *testing.T) {
	path := writeFile(t, "t.csv", "submit,run_time,gpus\n0,10,3\n0,10,0\n1,10,2\n2,10,5\n")
	got := simulate(t, onGPUNode(4, path, "cores: 1"))
	expectColumn(t, got, "starting_time", "0|0|10|")
}

// The counts and sums were taken from the raw files.
func TestRealGPUTracesRunUnedited(t *testing.T) {
	for _, c := range []struct {
		file, keys       string
		jobs, gpuSeconds int64
	}{
		{"philly-chronus", "cores: 1", 30_940, 22_279_688},
		{"alibaba-openb-pods", "rename: {name: id, cpu_milli: cores / 1000, creation_time: submit, scheduled_time: start, " +
			"deletion_time: end}", 7255, 214_603_958},
	} {
		scenario := onGPUNode(10_000, outside.Path(t, "outside", c.file+".csv.gz"), c.keys)
		got := simulate(t, scenario)
		rows := got.jobsByID()
		var held clock.Time
		for _, j := range submittedBy(t, scenario) {
			held += clock.Time(gpusOf(j)) * rows[j.ID].time("execution_time")
		}
		if got.Jobs.Completed != c.jobs || held.Seconds() != float64(c.gpuSeconds) {
			t.Errorf("%s gives %+v and %.0f GPU-seconds", c.file, got.Jobs, held.Seconds())
		}
	}
}

func TestEachProcessorOfKTHBecomesAGPU(t *testing.T) {
	path := outside.Path(t, "traces", "KTH-SP2.swf.gz")
	want := submittedBy(t, onGPUNode(100, path, ""))
	got := submittedBy(t, onGPUNode(100, convertedToCSV(t, path, 0, clock.Forever, 1), "rename: {cores: gpus}, cores: 1"))
	for i, j := range got {
		if j.Cores != 1 {
			t.Fatalf("job %s has %d cores", j.ID, j.Cores)
		}
		got[i].Cores = int(gpusOf(j))
		got[i].Needs = nil
	}
	if len(got) != 28_489 || !reflect.DeepEqual(got, want) {
		t.Errorf("its %d jobs are not the %d of the trace", len(got), len(want))
	}
}

// The cleaned copies have lost their headers, and the starts of CTC and SDSC-BLUE have not been compared with the archive's.
// People submit most on weekdays and by day, which shows a start or a zone that is far off.
func TestRealTracesAlignByWeek(t *testing.T) {
	for _, c := range []struct {
		file, keys string
		standard   clock.Duration
	}{
		{"KTH-SP2", "", clock.Hour},
		{"CTC-SP2-sc15", "time_zone: US/Eastern, time_zero: 1996-06-26 16:06", -5 * clock.Hour},
		{"SDSC-SP2-sc15", "time_zone: US/Pacific, time_zero: 893466664", -8 * clock.Hour},
		{"SDSC-BLUE-sc15", "time_zone: US/Pacific, time_zero: 956692370", -8 * clock.Hour},
	} {
		path := outside.Path(t, filepath.Join("traces", c.file+".swf.gz"))
		jobs := submittedBy(t, onGPUNode(1, path, "align: week, "+c.keys))
		var byDay, atWeekends float64
		for _, j := range jobs {
			local := clock.Duration(j.Submit) + c.standard + 7*clock.Day
			if hour := local % clock.Day / clock.Hour; hour >= 8 && hour < 18 {
				byDay += 1 / float64(len(jobs))
			}
			if local/clock.Day%7 >= 5 {
				atWeekends += 1 / float64(len(jobs))
			}
		}
		if jobs[0].Submit >= clock.Time(7*clock.Day) || byDay < 0.55 || atWeekends > 0.22 {
			t.Errorf("%s begins at %v, with %.2f by day and %.2f at weekends", c.file, jobs[0].Submit, byDay, atWeekends)
		}
	}
}
