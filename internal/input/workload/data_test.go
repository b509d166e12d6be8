package workload

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/nodes"
)

// dataIn gives the data of the first node's jobs, followed by the notices, or else the error. Migration.data is 7B.
func dataIn(t *testing.T, resources, workload, trace string) string {
	t.Helper()
	set, err := open(t, fmt.Sprintf("{nodes: [{cores: 8, resources: [%s]}], migration: {data: 7B}, workloads: [{%s}]}",
		resources, workload), []byte(trace))
	if err != nil {
		return err.Error()
	}
	var sizes []string
	for _, j := range jobsAt(set, 0) {
		sizes = append(sizes, set.DataOf(&j.Request).String())
	}
	return fmt.Sprintf("<%s> %v %s", strings.Join(sizes, " "), set.HasData(), strings.Join(set.Notices, "\n"))
}

func TestAJobsOwnDataComesBeforeItsWorkloadsAndTheScenarios(t *testing.T) {
	const list = "jobs: [{run_time: 1, cores: 3}, {run_time: 1, data: 0}, {run_time: 1, data: 2GB}, {run_time: 1}]"
	for workload, want := range map[string]string{
		"jobs: [{run_time: 1}]":          "<7B> false",
		list:                             "<7B 0 2GB 7B> true",
		list + ", data: 0":               "<0 0 2GB 0> true migration.data has no effect",
		list + ", data: 5MB":             "<5MB 0 2GB 5MB> true",
		list + ", data: {per_core: 5MB}": "<15MB 0 2GB 5MB> true",
		list + ", data: {distribution: constant, mean: 1TB}": "<1TB 0 2GB 1TB> true",
		"jobs: [{run_time: 1, data: 1kB}], data: 5MB":        "<1kB> true workloads.0.data has no effect",

		list + ", data: 5":                                           `data: "5" is not a size`,
		list + ", data: {}":                                          `"mean" is missing`,
		list + ", data: {size: 1GB, per_core: 1GB}":                  "keep one of the two",
		list + ", data: {per_core: 1GB, mean: 1GB}":                  "data.mean: this key is for",
		list + ", data: {per_core: 1GB, distribution: uniform}":      "data.distribution: this key is for",
		list + ", data: {distribution: uniform, min: 2GB, max: 1GB}": "data.min: 2GB is above the maximum",
	} {
		if got := dataIn(t, "", workload, ""); !strings.Contains(got, want) {
			t.Errorf("%s gives\n%s\nwant %s", workload, got, want)
		}
	}
}

func TestAColumnGivesData(t *testing.T) {
	for _, c := range []struct{ keys, trace, want string }{
		{"", tableOf("data", "2GB", "", "0", "N/A", "1.5 MB"), "<2GB 7B 0 7B 1500kB> true"},
		{"data: {per_core: 1kB}", tableOf("Data", "", "2GB", ""), "<2kB 2GB 2kB> true"},
		{"", tableOf("data", "", ""), "<7B 7B> false"},
		{"", tableOf("Data (GiB)", "2", "3MB"), "<2GiB 3MB>"},
		{"", tableOf("data_mb", "2"), "<2MB>"},
		{"", tableOf("data [bytes]", "2"), "<2B>"},
		{"rename: {input_mib: data}", tableOf("data,input_mib", "1GB,2"), "<2MiB>"},
		{"rename: {x: data (kB) * 4}", tableOf("x", "2"), "<8kB>"},
		{"rename: {data: unused}", tableOf("data", "2GB"), "<7B> false"},
		{"on_error: skip", tableOf("data", "1GB", "x", "3GB"), "<1GB 3GB>"},
		{"from: 1", "submit,run_time,cores,data\n5,1,1,1GB\n0,1,1,2GB\n3,1,1,\n9,1,,4GB\n9,1,1,5GB\n", "<7B 1GB 5GB>"},

		{"", tableOf("data", "2GB", "2"), `t.swf:3: data: "2" is not a size`},
		{"", tableOf("data", "2G"), `t.swf:2: data: "2G" is not a size`},
		{"", tableOf("data (GB)", "-2"), "is negative"},
		{"rename: {x: data}", tableOf("x", "2"), `"rename: {x: 'data (MB)'}"`},
		{"rename: {x_mb: data / 2}", tableOf("x_mb", "2"), "give the numbers' unit"},
		{"", tableOf("data,data (GB)", "1GB,2"), "both give a job's data"},
		{"", tableOf("user,data", "1,2GB", "1"), "the row stops after 4 of its 5 cells"},

		// These columns mean something else.
		{"", tableOf("data", "01/05/2024", ""), `<7B 7B> false w0: these columns are not used: "data"`},
		{"", tableOf("Data,data (GB)", "2024-05-01,2"), "<2GB> true"},
		{"", tableOf("data,data", "1 feb,imagenet"), "<7B> false"},
		{"", tableOf("data_sub,data (h)", "3,4"), "<7B> false"},
		{"", tableOf("data", "20240501"), `<7B> false w0: the column "data" is not read, since its numbers have no unit`},
		{"rename: {data: submit}", "data,run_time,cores\n2024-05-01,1,1\n", "<7B> false"},
	} {
		if got := dataIn(t, "", "file: t.swf, "+c.keys, c.trace); !strings.Contains(got, c.want) {
			t.Errorf("%q with {%s} gives\n%s\nwant %s", c.trace, c.keys, got, c.want)
		}
	}
	expectSizes(t, []sizeCase{{"data", "", tableOf("data,data (GB)", "3,4"), "<2 [3]>", ""}})
	if got := dataIn(t, "{name: data}", "file: t.swf", tableOf("data,data (GB)", "0,4")); !strings.HasPrefix(got, "<4GB>") {
		t.Errorf("beside a resource called data: %s", got)
	}
}

func TestDataThatTakesCenturiesIsRefusedOrBounded(t *testing.T) {
	const grid = "{nodes: [{count: 2, cores: 8}], topology: {links: [{between: [0, 1], bandwidth: 8bit/s}]}, " +
		"workloads: [{node: 0, %s}]}"
	const most = 100_000 * 86_400 // a byte a second
	for workload, want := range map[string]string{
		"jobs: [{run_time: 1, data: 9GB}]":                     "workloads.0.jobs.0.data: 9GB takes centuries at 8bit/s",
		"file: t.swf, data: 9GB":                               "workloads.0.data: 9GB takes centuries",
		"file: t.swf, data: {per_core: 2GB}":                   "data.per_core: 2GB for each of a node's 8 cores takes centuries",
		"file: t.swf, data: {mean: 9GB}":                       "data.mean: 9GB takes centuries",
		"file: t.swf, data: {distribution: uniform, max: 9GB}": "data.max: 9GB takes centuries",
		"file: t.swf": "t.swf:2: data: 9GB takes centuries",
	} {
		_, err := open(t, fmt.Sprintf(grid, workload), []byte(tableOf("data", "9GB")))
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v, want %s", workload, err, want)
		}
	}
	for _, workload := range []string{
		"model: bag, jobs: 50, run_time: {mean: 1}, data: {mean: 8GB}",
		"jobs: [{run_time: 1, cores: 1000000000}], data: {per_core: 1GB}",
	} {
		if largest := slices.Max(allData(mustOpen(t, fmt.Sprintf(grid, workload), nil))); largest != most {
			t.Errorf("%s: the largest size is %v", workload, largest)
		}
	}
}

func allData(set *Set) (sizes []float64) {
	for job := range set.Requests {
		sizes = append(sizes, float64(set.DataOf(job)))
	}
	return sizes
}

func TestDrawnDataHasItsDistribution(t *testing.T) {
	const jobs = 20_000
	for _, c := range []struct {
		keys       string
		cv, median float64 // with a mean of 1
	}{
		{"mean: 1GB", 1, math.Ln2},
		{"distribution: uniform, min: 500MB, max: 1500MB", 1 / math.Sqrt(12), 1},
		{"distribution: lognormal, mean: 1GB, cv: 0.75", 0.75, 0.8},
	} {
		sizes := allData(mustOpen(t, fmt.Sprintf(
			"{nodes: [{cores: 1}], workloads: [{model: bag, jobs: %d, run_time: {mean: 1}, data: {%s}}]}", jobs, c.keys), nil))
		var mean, variance, covariance float64
		for i, size := range sizes {
			x, next := size/1e9-1, sizes[(i+1)%jobs]/1e9-1
			mean += size / 1e9 / jobs
			variance += x * x / jobs
			covariance += x * next / jobs
		}
		slices.Sort(sizes)
		near(t, c.keys+": the mean", mean, 1, 0.03*c.cv)
		near(t, c.keys+": the deviation", math.Sqrt(variance), c.cv, 0.04*c.cv)
		near(t, c.keys+": the median", sizes[jobs/2]/1e9, c.median, 0.03)
		near(t, c.keys+": the correlation of neighbours", covariance/variance, 0, 0.03)
	}
}

func TestDrawnDataDependsOnTheSeedAndTheWorkloadAndChangesNoJob(t *testing.T) {
	model := func(seed int, keys string) *Set {
		return mustOpen(t, fmt.Sprintf("{seed: %d, nodes: [{cores: 4}], workloads: [{model: poisson, jobs: 50, "+
			"cores: [1, 2], run_time: {mean: 1}, estimates: uniform, %s}]}", seed, keys), nil)
	}
	const data = "data: {mean: 1GB}, "
	drawn := model(1, data+"load: 1")
	sizes := allData(drawn)
	if !slices.Equal(recordsAt(drawn, 0), recordsAt(model(1, "load: 1"), 0)) {
		t.Error("data changes the jobs")
	}
	if !slices.Equal(sizes, allData(model(1, data+"load: 2"))) {
		t.Error("the load changes the data")
	}
	if slices.Equal(sizes, allData(model(2, data+"load: 1"))) || slices.Equal(sizes, allData(model(1, data+"load: 1, name: b"))) {
		t.Error("another seed or another workload has the same data")
	}
}

func TestEveryProcessKnowsTheDataOfEveryJob(t *testing.T) {
	whole := mustOpen(t, "{nodes: [{cores: 2}], migration: {data: 7B}, workloads: [{file: t.swf, data: {mean: 1GB}}, "+
		"{file: t.swf}, {jobs: [{run_time: 1, data: 3GB}]}, "+
		"{model: bag, jobs: 1, cores: 2, run_time: {mean: 1}, data: {per_core: 2GB}}]}",
		[]byte(tableOf("data", "", "1GB", "")))
	want := allData(whole)
	if !slices.Equal(want[3:], []float64{7, 1e9, 7, 3e9, 4e9}) || want[1] != 1e9 || want[0] == want[2] {
		t.Fatalf("the sizes are %v", want)
	}
	var jobs []nodes.Request
	for job := range whole.Requests {
		jobs = append(jobs, *job)
	}
	part, err := NewShare(whole.Outline()).Open(t.Context(), whole.scenario, whole.specs)
	if err != nil {
		t.Fatal(err)
	}
	whole.DropTraces()
	for _, set := range []*Set{whole, part} {
		for i := range jobs {
			var got nodes.Bytes
			allocations := testing.AllocsPerRun(1, func() { got = set.DataOf(&jobs[i]) })
			if allocations > 0 || float64(got) != want[i] {
				t.Errorf("job %d has %v after %v allocations, want %v", i, got, allocations, want[i])
			}
		}
		if !set.HasData() || set.DataBytes() != 8*(2+2+1) {
			t.Errorf("HasData is %v, and the tables take %d bytes", set.HasData(), set.DataBytes())
		}
	}
}

func TestEnergyForEachByteNeedsSomeData(t *testing.T) {
	for trace, isIdle := range map[string]bool{tableOf("user", "1"): true, tableOf("data", "1GB"): false} {
		set := mustOpen(t, "{nodes: [{cores: 2, power: {idle: 1, full: 2}}], migration: {joules_per_byte: 1e-9}, "+
			"workloads: [{file: t.swf}]}", []byte(trace))
		if strings.Contains(strings.Join(set.Notices, "\n"), "joules_per_byte has no effect") != isIdle {
			t.Errorf("%q has the notices %q", trace, set.Notices)
		}
	}
}
