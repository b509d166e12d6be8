package workload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// onGrid returns a scenario of one node with the named resources, and the trace t.swf with further keys.
func onGrid(resources, keys string) string {
	var list []string
	for name := range strings.FieldsSeq(resources) {
		list = append(list, fmt.Sprintf("{name: %q, count: 99}", name))
	}
	return fmt.Sprintf("{nodes: [{cores: 99, resources: [%s]}], workloads: [{file: t.swf, %s}]}", strings.Join(list, ", "), keys)
}

// sizesOn describes each job by its cores and needs, followed by the notices, or else gives the error.
func sizesOn(t *testing.T, resources, keys, trace string) string {
	t.Helper()
	set, err := open(t, onGrid(resources, keys), []byte(trace))
	if err != nil {
		return err.Error()
	}
	var jobs []string
	for _, j := range jobsAt(set, 0) {
		jobs = append(jobs, fmt.Sprint(j.Cores, set.NeedsOf(j.Key)[:len(strings.Fields(resources))]))
	}
	return "<" + strings.Join(jobs, ", ") + "> " + strings.Join(set.Notices, "\n")
}

type sizeCase struct{ resources, keys, trace, want, alsoWant string }

func expectSizes(t *testing.T, cases []sizeCase) {
	t.Helper()
	for _, c := range cases {
		if got := sizesOn(t, c.resources, c.keys, c.trace); !strings.Contains(got, c.want) || !strings.Contains(got, c.alsoWant) {
			t.Errorf("%q with {%s} on %q gives\n%s\nwant %s and %s", c.trace, c.keys, c.resources, got, c.want, c.alsoWant)
		}
	}
}

// tableOf returns a table of jobs of 2 cores, with further columns.
func tableOf(header string, rows ...string) string {
	return "submit,run_time,cores," + header + "\n0,9,2," + strings.Join(rows, "\n0,9,2,") + "\n"
}

func TestAColumnGivesAResource(t *testing.T) {
	expectSizes(t, []sizeCase{
		{"gpu", "", tableOf("gpus", "0", "3", "", "4.0"), "<2 [0], 2 [3], 2 [0], 2 [4]>", ""},
		{"gpu", "", tableOf("gpus", "0", "", "N/A", "-1"), "<2 [0], 2 [0], 2 [0], 2 [0]>", "2 records with a word such as N/A"},
		{"gpu", "rename: {cards: gpus}, cores: 1", "\n", "t.swf holds no record", ""},
		{"gpus", "", tableOf("Num GPU", "3"), "<2 [3]>", ""},
		{"gpu gpus", "", tableOf("gpus,gpu", "3,4"), "<2 [4 3]>", ""},
		{"gpu", "", tableOf("gpu,ngpus", "V100,3"), "<2 [3]>", `not used: "gpu"`},
		{"gpu", "", tableOf("gpu_hours,gpu (s)", "3,4"), "<2 [0]>", `not used: "gpu_hours", "gpu (s)"`},
		{"gpu", "", tableOf("GPU(s)", "3"), "<2 [3]>", ""},
		{"gpu", "", tableOf("id,gpus", "a,3", "Total,3"), "<2 [3], 2 [3]>", "if it holds totals, remove it"},
		{"fpga gpu", "", tableOf("gpu_num,FPGA", "3,4"), "<2 [4 3]>", ""},
		{"queue", "", tableOf("queue,gres/queue", "3,4"), "<2 [4]>", ""},
		{"gpu", "", tableOf("gpus", "0.25"), "<2 [1]>", "1 record with a fraction"},
		{"gpu", "rename: {cards: gpus}", tableOf("gpus,cards", "3,4"), "<2 [4]>", ""},
		{"gpu", "rename: {gpus: cores}", tableOf("gpus", "3"), "<3 [0]>", ""},
		{"gpu", "rename: {gpus: unused}", tableOf("gpus", "x"), "<2 [0]>", ""},
		{"gpu", "rename: {cores: gpus}, cores: 1", tableOf("user", "3"), "<1 [2]>", ""},
		{"gpu", "on_error: skip", tableOf("gpus", "1", "x", "3"), "<2 [1], 2 [3]>", "1 record skipped as malformed"},
		{"", "", tableOf("gpus,user", "x,1"), "<2 []>", `give a node "resources: [{name: gpu, count: N}]"`},
		{"gpu fpga", "resources: [{name: gpu, count: 7}]", tableOf("gpus,fpga", "x,1"), "<2 [7 1]>", "asks for the 7 gpu"},
		{"gpu", "", tableOf("gpus", "x"), `t.swf:2: gpus: "x" is not a number`, `"rename: {gpus: unused}"`},
		{"gpu", "", tableOf("gpus", "-2"), `"-2" does not give a count`, ""},
		{"gpu", "", tableOf("user,gpus", "1,2", "1"), "t.swf:3: the row stops after 4 of its 5 cells", ""},
		{"gpu", "", tableOf("gpus,GPUs", "1,2"), `"gpus" and "GPUs" give the same resource`, ""},
		{"gpu", "rename: {cards: fpga}", tableOf("cards", "1"), "which is no column of a trace", ""},
	})
}

// sacctOf returns an export of jobs of 2 cores, with further columns.
func sacctOf(header string, rows ...string) string {
	lines := []string{"JobID|Submit|Elapsed|NCPUS|" + header}
	for i, row := range rows {
		lines = append(lines, fmt.Sprintf("%d|0|00:01:00|2|%s", i+1, row))
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestSlurmsListsGiveResources(t *testing.T) {
	const typed = "cpu=2,gres/gpu:a100=2,gres/gpu:v100=1"
	const screen = "JobID Submit  Elapsed NCPUS  AllocTRES\n" +
		"----- ------ -------- ----- ----------\n    1      0 00:01:00     2 billing=2+\n"
	expectSizes(t, []sizeCase{
		{"gpu", "", sacctOf("AllocTRES", "billing=2,cpu=2,gres/gpu=2,mem=4G,node=1", "cpu=2", ""), "<2 [2], 2 [0], 2 [0]>", ""},
		{"gpu", "", sacctOf("AllocTRES", typed, typed+",gres/gpu=3", "gres/gpu=4,gres/gpu:a100=2"), "<2 [3], 2 [3], 2 [4]>", ""},
		{"gpu gpu:a100", "", sacctOf("ReqTRES", typed), "<2 [3 2]>", ""},
		{"gpu:a100", "", sacctOf("ReqTRES", typed), "<2 [2]>", ""},
		{"gpus", "", sacctOf("ReqTRES", typed, "gres/gpu=1"), "<2 [3], 2 [1]>", ""},
		{"mic matlab", "", sacctOf("ReqTRES", "fs/disk=9,gres/mic=1,license/matlab=5"), "<2 [1 5]>", ""},
		{"gpu", "", sacctOf("ReqTRES", "gres/gpu=1,gres/gpumem=40G"), "<2 [1]>", "gpumem, which no node has"},
		{"gpu", "", sacctOf("AllocTRES|ReqTRES", "gres/gpu=4|gres/gpu=1"), "<2 [1]>", "1 record given more of a resource"},
		{"gpu", "", sacctOf("AllocTRES|ReqTRES", "gres/gpu=4|cpu=2"), "<2 [4]>", "what was allocated stands in"},
		{"gpu mic", "", sacctOf("gpus|AllocTRES", "1|gres/gpu=4,gres/mic=2"), "<2 [1 2]>", ""},
		{"gpu", "rename: {ReqTRES: unused}", sacctOf("AllocTRES|ReqTRES", "gres/gpu=4|gres/gpu=1"), "<2 [4]>", ""},
		{"gpu", "rename: {tres: AllocTRES}", sacctOf("tres", "gres/gpu=4"), "<2 [4]>", ""},
		{"gpu", "resources: [{name: gpu}]", sacctOf("ReqTRES", typed), "<2 [1]>", "every job asks for the 1 gpu"},
		{"", "", sacctOf("ReqTRES", "junk", typed), "<2 [], 2 []>", "gpu, which no node has"},
		{"gpu", "", sacctOf("ReqTRES", "gres/gpu=1K"), `"gres/gpu=1K" does not give a whole count`, ""},
		{"gpu", "", sacctOf("ReqTRES", "gres/gpu:2"), "is not a list such as", ""},
		{"gpu", "", sacctOf("JobName|ReqTRES", "a|b|gres/gpu=1"), "the row has 7 cells and the header 6", ""},
		{"gpu", "", screen, `"billing=2+" is cut short`, ""},
		{"", "", screen, "<2 []>", ""},
		{"gpu", "cores: 1", "JobID|Submit|Elapsed|AllocTRES\n7|0|01:00|gres/gpu=2\n7.0|0|01:00|gres/gpu=2\n", "<1 [2]>", "step"},
	})
}

func TestWithNoGridATraceNamesItsOwnResources(t *testing.T) {
	const seven = "gres/a=1,gres/b=1,gres/c=1,gres/d=1,gres/e=1,gres/f=1,gres/g=1"
	const sized = "gres/gpu:a=2,gres/gpumem=4G,license/m=1"
	for text, want := range map[string]string{
		tableOf("num_gpu,gres/fpga,other", "1,2,3"): "[gpu fpga] [1 2]",
		sacctOf("ReqTRES", sized):                   `[gpu m] [2 1] "gres/gpumem" is left out`,
		tableOf("gpus", "1", "v100"):                `[gpu] [0] the resources of all the jobs are left out: gpus: "v100"`,
		sacctOf("ReqTRES", seven):                   `[1 1 1 1 1 1] "g" is left out`,
	} {
		trace, err := readText(t, []byte(text), config.Workload{})
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(trace.Resources, trace.jobs.needs.of(0)[:len(trace.Resources)], " ", strings.Join(trace.Remarks, " "))
		if !strings.Contains(got, want) || trace.Skipped > 0 {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestScalingAndDefaultCores(t *testing.T) {
	const pods = "submit,run_time,milli\n0,9,2000\n0,9,2001\n0,9,0\n0,9,\n"
	expectSizes(t, []sizeCase{
		{"", "rename: {milli: cores / 1000}", pods, "<2 [], 3 []>", "1 record with a fraction"},
		{"", "rename: {milli: cores/1000}, cores: 5", pods, "<2 [], 3 [], 5 [], 5 []>", "2 records with no cores"},
		{"gpu", "rename: {x: gpus * 0.07}", tableOf("x", "100"), "<2 [7]>", ""},
		{"", "rename: {x: cores * 48}", tableOf("x", "2"), "<96 []>", ""},
		{"", "rename: {x: cores * 48}", tableOf("x", "1e9"), "does not give a count", ""},
		{"", "", pods, "the table has no column cores", `as in "cores: 1"`},
		{"", "cores: 1", "1 0 -1 9 1 -1 -1 1 9 -1 1 1 1 1 1 1 -1 -1\n", "only a table takes a default", ""},
		{"", "rename: {x: cores / 0}", tableOf("x", "1"), "one number above 0", ""},
		{"", "rename: {x: cores * 2 / 3}", tableOf("x", "1"), "one number above 0", ""},
		{"", "rename: {x: cores /}", tableOf("x", "1"), "one number above 0", ""},
		{"", "rename: {x: user * 2}", tableOf("x", "1"), "only counts, times and sizes", ""},
		{"", "rename: {x: run_time * 2}", tableOf("x", "1:00:00"), "must hold plain numbers", ""},
		{"", "rename: {x_ms: run_time / 1000}", tableOf("x_ms", "1"), "{x_ms: 'run_time (s) / 1000'}", ""},
		{"", "rename: {x_mib: memory / 1024}", tableOf("x_mib", "1024"), "give the numbers' unit", ""},
	})
	keys := "rename: {a: submit / 100, b_ms: run_time (min) * 2, c: memory (GiB) / 4, e: estimate / 3}"
	got := recordsAt(mustOpen(t, onGrid("", keys), []byte(tableOf("a,b_ms,c,e", "250,3,2,3000"))), 0)[0]
	if got.submit != 2_500_000 || got.runTime != 6*clock.Minute || got.memory != 1<<29 || got.estimate != 1000*clock.Second {
		t.Errorf("the scaled job is %+v", got)
	}
}

func TestEveryProcessKnowsTheNeedsOfEveryJob(t *testing.T) {
	random := clock.NewStream(1, "test", "trace")
	trace, want := "id,submit,run_time,cores,site,gpus,fpga\n", map[string]nodes.Needs{"w1!1": {0, 3}, "w1!2": {5}, "w2!1": {6}}
	for i := range 500 {
		needs := nodes.Needs{int64(random.IntN(4)) * int64(i/20), int64(random.IntN(2)) * int64(i/20)}
		trace += fmt.Sprintf("j%d,%d,9,1,node-%d,%d,%d\n", i, random.IntN(100), i%2, needs[0], needs[1])
		want[fmt.Sprint("w0!j", i)] = needs
	}
	whole := mustOpen(t, "{nodes: [{count: 2, cores: 1, resources: [{name: gpu}, {name: fpga}]}], workloads: ["+
		"{file: t.swf, node_from: site, from: 10}, "+
		"{node: 0, resources: [{name: gpu, count: 5}], "+
		"jobs: [{run_time: 1, resources: [{name: fpga, count: 3}]}, {run_time: 1}]}, "+
		"{node: 0, model: bag, jobs: 1, run_time: {mean: 1}, resources: [{name: gpu, count: 6}]}]}", []byte(trace))
	part, err := NewShare(whole.Outline()).Open(t.Context(), whole.scenario, whole.specs)
	if err != nil {
		t.Fatal(err)
	}
	keys := keysInOrder(whole)
	whole.DropTraces()
	for _, key := range keys {
		if name := whole.JobName(key); *whole.NeedsOf(key) != want[name] || *part.NeedsOf(key) != want[name] {
			t.Fatalf("%s needs %v, and on a worker %v, want %v", name, whole.NeedsOf(key), part.NeedsOf(key), want[name])
		}
	}
	if allocations := testing.AllocsPerRun(10, func() { whole.NeedsOf(keys[0]) }); allocations > 0 || len(keys) < 400 {
		t.Errorf("%v allocations, %d jobs", allocations, len(keys))
	}
	bytes := mustOpen(t, onGrid("gpu", ""), []byte(tableOf("gpus", "0", "0"))).NeedsBytes()
	if bytes > 0 || whole.NeedsBytes() == 0 {
		t.Errorf("jobs without needs take %d bytes, and those with needs %d", bytes, whole.NeedsBytes())
	}
}

func FuzzResources(f *testing.F) {
	f.Add(sacctOf("ReqTRES|AllocTRES", "gres/gpu:a=1|gres/gpu=2,license/m@db=1", "|cpu=1,gres/x=1K"), "unused")
	f.Add(tableOf("gpus,gres/x", "1,0.5", "x,"), "gpus / 1000")
	f.Add("; UnixStartTime: 843480031\n; TimeZoneString: US/Pacific # PST\n"+tableOf("gpus", "1e9"), "run_time (h) * 0.5")
	f.Fuzz(func(t *testing.T, text, newName string) {
		for _, renames := range []config.Renames{nil, {"cores": newName}} {
			got, err := readText(t, []byte(text), config.Workload{OnError: "skip", Rename: renames, Cores: []int{1}})
			if err != nil {
				continue
			}
			if index := got.jobs.needs.Index; index != nil && len(index) != len(got.jobs.records) {
				t.Fatalf("%d jobs have %d needs", len(got.jobs.records), len(index))
			}
			for _, r := range got.jobs.records {
				for k, count := range got.jobs.needs.of(r.position) {
					if count < 0 || count > 0 && k >= len(got.Resources) || r.cores < 1 || r.runTime < 0 {
						t.Errorf("record %+v needs %d of resource %d", r, count, k)
					}
				}
			}
		}
	})
}
