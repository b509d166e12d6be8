package experiment

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAxes(t *testing.T) {
	for text, want := range map[string]string{
		"0.1..0.9:0.2":        "0.1 | 0.3 | 0.5 | 0.7 | 0.9",
		"1..3, 10":            "1 | 2 | 3 | 10",
		"0..60s:25s":          "0s | 25s | 50s",
		"1GB..9GB:x2":         "1GB | 2GB | 4GB | 8GB",
		"[0.9, 0.3],0.5,null": "[0.9, 0.3] | 0.5 | null",
		"../a.swf,2../b,010":  "../a.swf | 2../b | 010",
		`"a,b",{kind: local}`: `"a,b" | {kind: local}`,

		"": "write a path", "[1": "write a path", "0,5,0,7": "listed twice",
		"1..3,2": "listed twice", "0.1..0.9": "only its first",
		"3..1": "never gets", "1..5:0": "never gets", "0..8:x2": "never gets", "1..8:x1": "never gets",
		"30s..10m:30s": "mixes units", "1m..5m:2": "mixes units", "1...5": "not a range", "1..5:-1": "not a range",
	} {
		a, err := ParseAxis("flag", "p="+text)
		if got := strings.Join(a.Values, " | "); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %s, %v; want %s", text, got, err, want)
		}
		if again, _ := ParseAxis("flag", a.String()); err == nil && again.String() != a.String() {
			t.Errorf("%v reads back as %v", a, again)
		}
	}
}

const small = `{nodes: [{count: 4, cores: 4, power: {idle: 10, full: 20}}], sweep: {seeds: 3},
	workloads: [{model: poisson, duration: 1h, load: [1.1, 0.4], cores: [1, 4], run_time: {mean: 2m}, estimates: uniform}]}`

func trySweep(ctx context.Context, text string, options simulation.Options, vary ...string) (*Outcome, error) {
	s := must(NewSweep(must(config.Parse("test.yaml", []byte(text)))))
	for _, v := range vary {
		if baseline, ok := strings.CutPrefix(v, "baseline "); ok {
			s.Baseline = baseline
			continue
		}
		if label, ok := strings.CutPrefix(v, "label "); ok {
			s.Labels = append(s.Labels, label)
			continue
		}
		a, err := ParseAxis("--vary "+v, v)
		if schemes, ok := strings.CutPrefix(v, "schemes "); ok {
			a, err = ParseSchemes("--brokering", schemes)
		}
		if err != nil {
			return nil, err
		}
		s.Vary(Axes{a})
	}
	options.Catalog = cmp.Or(options.Catalog, catalogWith())
	return s.Run(ctx, Options{Options: options, Parallel: 2}, nil)
}

func sweep(t *testing.T, text, dir string, vary ...string) *Outcome {
	t.Helper()
	return must(trySweep(t.Context(), text, simulation.Options{Dir: dir}, vary...))
}

func expectSameTables(t *testing.T, a, b string) {
	t.Helper()
	for _, name := range []string{"runs.csv", "summary.csv", "experiment.json", "scenario.yaml"} {
		if !bytes.Equal(must(os.ReadFile(filepath.Join(a, name))), must(os.ReadFile(filepath.Join(b, name)))) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestACellOfASweepIsAComparison(t *testing.T) {
	o := sweep(t, small, t.TempDir(), "migration.delay=0,1m", "brokering.kind=central,local", "baseline local")
	c := compare(t, small, "local,central", 3, "migration.delay=1m")
	absent := []Measure{Cost, MeanCost, Carbon, EnergyCost, Retries, TimeToRecover}
	for _, m := range measures {
		got, want := o.Settings[2].Measures[m.name], c.Settings[1].Measures[m.name]
		if got.Mean == nil && want.Mean == nil && slices.Contains(absent, m.name) {
			continue // the grid has no prices, carbon or outages
		}
		tolerance := 2e-6
		if slices.ContainsFunc(tailMeasures, func(tail measure) bool { return tail.name == m.name }) {
			// A sweep has its percentiles from the runs' summaries, whose relative error is 0.8%.
			tolerance = 0.008 * max(*want.Mean, c.mean(0, m.name))
		}
		near(t, string(m.name), *got.Mean, *want.Mean, tolerance)
		near(t, string(m.name)+"'s difference", *got.Difference.Mean, *want.Difference.Mean, tolerance)
	}
	if f := o.Settings[2]; f.Baseline != "migration.delay=1m brokering.kind=local" || o.Settings[3].Baseline != "" {
		t.Errorf("finding %+v", f)
	}
}

func TestABaselineSchemeThatIsNotVariedIsAdded(t *testing.T) {
	o := sweep(t, small, t.TempDir(), "migration.delay=0,1m", "baseline local")
	if o.Axes[1].String() != "brokering.kind=local,subgrid" {
		t.Errorf("axes %v", o.Axes)
	}
}

func TestASweepGoesOnWhereItStoppedAndRunsOnlyWhatIsNew(t *testing.T) {
	whole, pieces := t.TempDir(), t.TempDir()
	sweep(t, small, whole, "migration.delay=0,10s,1m", "brokering.kind=local,subgrid")

	ctx, stop := context.WithCancel(t.Context())
	_, err := trySweep(ctx, small, simulation.Options{Dir: pieces, Progress: func(p simulation.Progress) {
		if p.Ended == 5 {
			stop()
		}
	}}, "migration.delay=0,1m", "brokering.kind=local,subgrid")
	kept := must(filepath.Glob(filepath.Join(pieces, "runs", "*.json")))
	if !errors.Is(err, context.Canceled) || len(kept) < 5 || len(kept) > 7 {
		t.Fatalf("error %v, with %d runs kept", err, len(kept))
	}
	if err := os.Truncate(kept[0], 100); err != nil { // as a kill may leave it
		t.Fatal(err)
	}
	got := sweep(t, small, pieces, "migration.delay=0,1m", "brokering.kind=local,subgrid").Tally
	if got != (Tally{Kept: len(kept) - 1, Simulated: 13 - len(kept)}) {
		t.Errorf("tally %+v", got)
	}
	got = sweep(t, small, pieces, "migration.delay=0,10s,60s", "brokering.kind=local,subgrid").Tally
	if got != (Tally{Kept: 12, Simulated: 6}) {
		t.Errorf("tally %+v", got)
	}
	sweep(t, small, pieces, "migration.delay=0,10s,1m", "brokering.kind=local,subgrid")
	expectSameTables(t, whole, pieces)

	_, err = trySweep(t.Context(), small, simulation.Options{Dir: pieces}, "migration.delay=0")
	if err == nil || !strings.Contains(err.Error(), "--force") {
		t.Errorf("dropping values gives %v", err)
	}
}

func TestAChangedTraceIsRunAgain(t *testing.T) {
	dir, trace := t.TempDir(), filepath.Join(t.TempDir(), "a.swf")
	for _, runTime := range []float64{10, 20} {
		line := fmt.Appendln(nil, 1, 0, -1, runTime, "1 -1 -1 1 99 -1 1 1 1 1 1 1 -1 -1")
		if err := os.WriteFile(trace, line, 0o666); err != nil {
			t.Fatal(err)
		}
		text := fmt.Sprintf("{nodes: [{}], workloads: [{file: %q}]}", trace)
		o := must(trySweep(t.Context(), text, simulation.Options{Dir: dir, Replace: true}, "nodes.0.speed=1,2"))
		near(t, "the turnaround", o.mean(1, Turnaround), runTime/2, 0)
	}
}

type panicking struct{}

func (panicking) Schedule(*nodes.Cluster, nodes.News) { panic("snap") }

func TestAFailingRunStopsNoOther(t *testing.T) {
	options := simulation.Options{Dir: t.TempDir(), Catalog: catalogWith(
		gridweave.Policy[gridweave.NoSettings]{
			Name: "panicking", New: func(gridweave.NoSettings) nodes.Policy { return panicking{} },
		},
	)}
	for _, want := range []Tally{{Simulated: 6, Failed: 3}, {Kept: 6, Failed: 3}} {
		o := must(trySweep(t.Context(), small, options,
			"brokering.kind=local", "nodes.0.policy=fcfs,panicking,easy", "baseline fcfs"))
		if o.Tally != want || !o.says("3 runs failed") || !math.IsNaN(o.mean(1, Wait)) ||
			o.Settings[2].Measures[Wait].Difference.Mean == nil {
			t.Errorf("outcome %+v", o)
		}
	}
	rows := strings.Split(string(must(os.ReadFile(filepath.Join(options.Dir, "runs.csv")))), "\n")
	if !strings.Contains(rows[4], "panicking,1,,,,") || !strings.Contains(rows[4], "panic: snap") {
		t.Errorf("the row is %s", rows[4])
	}
}

func TestEndingSoonerSavesNoEnergy(t *testing.T) {
	const text = `{nodes: [{power: {idle: 10, full: 10}}], workloads: [{jobs: [{run_time: 100}]}]}`
	o := sweep(t, text, t.TempDir(), "nodes.0.speed=1,2")
	near(t, "the faster node's energy", o.mean(1, Energy), 1000, 0)
}

func TestDroppingJobsEarnsNoDifference(t *testing.T) {
	o := sweep(t, uneven, t.TempDir(), "brokering.kind=subgrid,local,central")
	if o.Settings[1].Measures[Wait].Difference != nil || *o.Settings[1].Measures[JobsNotRun].Difference.Mean != 1 ||
		o.Settings[1].Measures[P99Wait].Difference != nil || o.Settings[2].Measures[P99Wait].Difference == nil ||
		o.Settings[2].Measures[Wait].Difference == nil || !o.says("In 1 cell other jobs did not run than in the baseline") {
		t.Errorf("outcome %+v", o)
	}
}

func TestAPathWithoutEffectIsPointedOut(t *testing.T) {
	o := sweep(t, small, t.TempDir(), "topology.fanout=2,3", "nodes.0.depth=null,1", "brokering.kind=local")
	if !o.says("topology.fanout changed no result") || o.says("depth changed") || o.Tally.Simulated != 6 {
		t.Errorf("verdict %q, tally %+v", o.Verdict, o.Tally)
	}
}

func TestASweepsMistakesAreFoundBeforeAnyRun(t *testing.T) {
	for vary, want := range map[string]string{
		"":                                    "nothing to vary",
		"migration.dealy=0,1":                 `--vary migration.dealy=0,1: migration.dealy: unknown key; did you mean "delay"?`,
		"nodes.1.cores=1,2":                   "no entry",
		"nodes.0.cores=4,2,0":                 "0 is too small",
		"workloads.0.load=0.5,0":              "has no jobs",
		"brokering.k=1,2":                     "no effect under the brokering of any cell",
		"migration.dealy=null":                "changes nothing",
		"nodes.0.speed=1,2;nodes.*.speed=1,3": "would overwrite",
		"brokering.costs={job: 1ms},{job: 2ms};schemes central:costs.job=3ms": "would overwrite brokering.costs",
		"brokering.radius=1,2;schemes subgrid:radius=3":                       "would overwrite brokering.radius",
		"schemes subgrid:costs.job=1ms;brokering.costs.job=0,1ms":             "would overwrite brokering.costs.job",
		"nodes.0.policy=fcfs,easy;schemes local:policy=easy":                  "would overwrite nodes.0.policy",
		"schemes local,subgrid:k=3":                                           "--brokering subgrid:k=3: k has no effect under subgrid",
		"schemes local:costs.job=1ms":                                         "costs.job has no effect under local",
		"schemes subgrid:costs.jbo=1ms":                                       "costs.jbo: unknown key",
		"brokering.costs.job=0,1ms;schemes local":                             "no effect under the brokering of any cell",
		"schemes local,subgrid;baseline subgrid:radius=2":                     "not among the values of brokering",
		"schemes local,subgrid;label central as Broker":                       "there is no central to label; use one of local, subgrid",
		"schemes local,subgrid;label local=Alone":                             `write a name, "as" and its label`,
		"schemes local,subgrid;label local as subgrid":                        "would both be called subgrid",
		"schemes local,subgrid;label local as a\nb":                           "one line",
		"nodes.0.speed=1,2;nodes.0.hosts=1,2;label 2 as Two":                  "name one, as in nodes.0.speed=2",
		"seed=1,2": "--seeds N",
		"nodes.0.cores=1..999;nodes.0.hosts=1..999":      "more than 1000000 runs",
		"migration.delay=0;migration={delay: 1}":         "would overwrite",
		"migration.delay=0,1;baseline migration.delay=2": "not among the values",
		"migration.delay=0,1;baseline nodes.0.cores=2":   "is not varied",
		"migration.delay=0,1;baseline lcoal":             `did you mean "local"?`,
		"brokering.kind=local,subgrid;nodes.0.policy=conservative,time-shared": "1 of the 4 cells, " +
			"the first being brokering.kind=subgrid nodes.0.policy=time-shared",
	} {
		dir := filepath.Join(t.TempDir(), "out")
		axes := strings.FieldsFunc(vary, func(r rune) bool { return r == ';' })
		_, err := trySweep(t.Context(), small, simulation.Options{Dir: dir}, axes...)
		_, missing := os.Stat(dir)
		if !errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), want) || missing == nil {
			t.Errorf("%s: error %v, want %s, and nothing written", vary, err, want)
		}
	}
}
