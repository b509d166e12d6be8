package experiment

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

func tryCompare(t *testing.T, text, schemes string, seeds int, options Options, overrides ...string) (*Outcome, error) {
	t.Helper()
	scenario, err := config.Parse("test.yaml", []byte(text))
	for _, o := range overrides {
		if path, value, _ := strings.Cut(o, "="); err == nil {
			scenario, err = scenario.Set(path, value)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	e, err := Comparison(scenario, schemes, "", seeds)
	if err != nil {
		return nil, err
	}
	options.Catalog = catalogWith()
	return Run(t.Context(), e, options)
}

func catalogWith(extensions ...gridweave.Extension) *simulation.Catalog {
	return (*simulation.Catalog)(must(gridweave.NewCatalog(extensions...)))
}

func compare(t *testing.T, text, schemes string, seeds int, overrides ...string) *Outcome {
	t.Helper()
	o, err := tryCompare(t, text, schemes, seeds, Options{Parallel: 2}, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func (o *Outcome) mean(setting int, m Measure) float64 {
	return results.OrNaN(o.Settings[setting].Measures[m].Mean)
}

func (o *Outcome) says(text string) bool { return strings.Contains(strings.Join(o.Verdict, " "), text) }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func TestIntervalsAreStudentsAndDifferencesArePaired(t *testing.T) {
	// The standard error is sqrt(2.5 / 5), and t is 2.776445 at 4 degrees of freedom.
	e := estimate([]float64{1, 2, math.NaN(), 3, 4, 5})
	near(t, "the upper end", *e.High, 3+2.776445*math.Sqrt(0.5), 1e-6)
	near(t, "the lower end", *e.Low, 3-2.776445*math.Sqrt(0.5), 1e-6)

	baseline := []float64{100, 900, 400}
	if d := difference([]float64{99, 898.9, 399.1}, baseline); !d.isSignificant() || *d.Mean != -1 {
		t.Errorf("a small, steady gain gives %v, from %v to %v", *d.Mean, *d.Low, *d.High)
	}
	if d := difference([]float64{90, 905, 380}, baseline); *d.Significant {
		t.Errorf("an unsteady gain is from %v to %v", *d.Low, *d.High)
	}
	if d := difference([]float64{6e10 + 1e-4, 7e10 + 2e-4}, []float64{6e10, 7e10}); *d.Mean != 0 || d.Low != nil {
		t.Errorf("rounding gives a difference of %v", *d.Mean)
	}
	one, same := estimate([]float64{7}), difference([]float64{101, 901, 401}, baseline)
	if one.Low != nil || same.Low != nil || same.Significant != nil {
		t.Error("values that do not vary got an interval")
	}
}

// Under local, job 3 is rejected. Under subgrid it runs on b, for long, and delays b's own job.
const uneven = `{nodes: [{name: a, power: {idle: 10, full: 10}}, {name: b, cores: 2, power: {idle: 20, full: 20}}],
	topology: {latency: 1s},
	workloads: [{jobs: [{node: a, run_time: 100}, {node: a, submit: 1, run_time: 100},
		{node: a, submit: 200, cores: 2, run_time: 1000},
	{node: b, submit: 303, cores: 2, run_time: 100}]}]}`

func TestOnlyJobsThatRanUnderEverySchemeArePaired(t *testing.T) {
	o := compare(t, uneven, "local,subgrid", 1)
	for m, want := range map[Measure][2]float64{
		JobsNotRun: {1, 0}, Wait: {99.0 / 3, (3 + 900.0) / 3}, MigratedShare: {0, 0.5},
		Energy:        {30 * 1303, 30 * 1303}, // local ends at 403, and idles on
		P99Turnaround: {199, 1000},            // the job that only subgrid ran took longer still
		Fairness:      {jain(1.495, 1), jain(1.015, 10)},
	} {
		near(t, string(m)+" under local", o.mean(0, m), want[0], 1e-6)
		near(t, string(m)+" under subgrid", o.mean(1, m), want[1], 1e-6)
	}
	if f := o.Settings[1]; f.Winners != 1 || f.Losers != 1 || f.WorstNode.Node != "b" || *f.WorstNode.Ratio != 10 {
		t.Errorf("finding %+v, worst node %+v", f, f.WorstNode)
	}
	if !o.says("Some jobs did not run under local.") || !o.says("cannot be tested") {
		t.Errorf("verdict %q", o.Verdict)
	}
}

func TestPartialEnergyIsNotCompared(t *testing.T) {
	o := compare(t, uneven, "local,subgrid", 1, "nodes.1.power=null")
	if !math.IsNaN(o.mean(1, Energy)) || !o.says("Energy is left out") {
		t.Errorf("energy %v, verdict %q", o.mean(1, Energy), o.Verdict)
	}
}

func TestALaterSeedsDisconnectedGridIsRefusedAtOnceOrNoticed(t *testing.T) {
	overrides := []string{"topology={kind: small-world, degree: 2, rewire: 0.6}", "workloads.0.duration=1h", "nodes.0.count=30"}
	o := compare(t, modelled, "subgrid", 20, overrides...)
	text := strings.Join(o.Notices, "\n")
	if strings.Count(text, "parts with no link") != 1 || !strings.Contains(text, ": the topology is in") {
		t.Errorf("notices %q", o.Notices)
	}
	ran := false
	options := Options{Options: simulation.Options{Progress: func(simulation.Progress) { ran = true }}}
	_, err := tryCompare(t, modelled, "subgrid,central", 20, options, overrides...)
	if !errors.Is(err, config.ErrInvalid) || ran {
		t.Errorf("error %v", err)
	}
}

func TestNoiseMakesNoWinners(t *testing.T) {
	if f := compare(t, modelled, "subgrid,subgrid:decision_time=100ms", 3).Settings[1]; f.Winners+f.Losers > 2 {
		t.Errorf("%d of 9 nodes win and %d lose", f.Winners, f.Losers)
	}
}

func jain(a, b float64) float64 { return (a + b) * (a + b) / (2 * (a*a + b*b)) }

func TestFixedJobsAreShakenUnlessTheScenarioSaysOtherwise(t *testing.T) {
	o := compare(t, uneven, "local,subgrid", 4)
	if o.Settings[0].Measures[Wait].Low == nil || !strings.Contains(o.Notices[0], "up to 1m") {
		t.Errorf("wait %+v, notices %q", o.Settings[0].Measures[Wait], o.Notices)
	}
	o = compare(t, uneven, "local,subgrid", 4, "workloads.0.shake=0")
	if o.Settings[0].Measures[Wait].Low != nil || !o.says("cannot be tested") {
		t.Errorf("wait %+v, verdict %q", o.Settings[0].Measures[Wait], o.Verdict)
	}
}

const modelled = `{nodes: [{count: 9, cores: 8}], topology: {kind: torus},
	workloads: [{model: poisson, duration: 5h, load: [1.1, 0.4], cores: [1, 4], run_time: {mean: 2m}, estimates: uniform}]}`

func TestTheVerdictClaimsOnlyWhatTheSeedsShow(t *testing.T) {
	for schemes, want := range map[string]string{
		"local,subgrid": "subgrid has the lowest mean turnaround. The lead is significant.",
		"local,subgrid:decision_time=10s,subgrid": "% below subgrid:decision_time=10s. The lead is significant.",
		"subgrid,local":                       "The grid is saturated under local (3 of 3 seeds)",
		"subgrid,subgrid:radius=1":            "All have the same mean turnaround.",
		"subgrid,subgrid:decision_time=100ms": "is not significant",
	} {
		if o := compare(t, modelled, schemes, 3); !o.says(want) || o.says("below local") {
			t.Errorf("%s: verdict %q, want %s", schemes, o.Verdict, want)
		}
	}
}

func TestFilesDoNotDependOnTheRunsAtATimeAndMatchSingleRuns(t *testing.T) {
	dirs := []string{t.TempDir(), t.TempDir()}
	for i, dir := range dirs {
		options := Options{Options: simulation.Options{Dir: dir, Shards: 1 + i}, Parallel: 1 + 4*i}
		if _, err := tryCompare(t, modelled, "local,central", 3, options, "seed=7"); err != nil {
			t.Fatal(err)
		}
	}
	read := func(dir int, name string) []byte {
		text, err := os.ReadFile(filepath.Join(dirs[dir], name))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for _, name := range []string{"runs.csv", "summary.csv", "origins.csv", "experiment.json", "scenario.yaml"} {
		if !bytes.Equal(read(0, name), read(1, name)) {
			t.Errorf("%s differs", name)
		}
	}
	scenario, _ := config.Parse("test.yaml", read(0, "scenario.yaml"))
	scenario, _ = scenario.Set("brokering.kind", "central")
	scenario, _ = scenario.Set("seed", "9")
	single, err := simulation.Run(t.Context(), scenario, simulation.Options{Catalog: catalogWith()})
	rows := strings.Split(string(read(0, "runs.csv")), "\n")
	if err != nil || !strings.HasPrefix(rows[6], "central,central,9,") || !strings.Contains(rows[6], single.Digest) {
		t.Errorf("error %v, rows %q", err, rows)
	}
}

func TestMistakesAreFoundBeforeAnyRun(t *testing.T) {
	for schemes, want := range map[string]string{
		"central:policy=time-shared": "central brokering cannot work with time-shared",
		"local,centrl":               `--brokering centrl: brokering.kind: "centrl" is not known; did you mean "central"?`,
		"local,stealing:radius=0":    "--brokering stealing:radius=0: brokering.radius: 0 is too small",
		"local,stealing:k=3":         "k has no effect under stealing",
		"local:decision_time=1s":     "no effect under local",
		"central-push:d=8":           "d has no effect",
		"stealing:radius=1:radius=2": "given twice",
		"local,local":                "listed twice",
		"stealing:radius=1,k=2":      "write the schemes like",
		"local,":                     "write the schemes like",
	} {
		dir, ran := filepath.Join(t.TempDir(), "out"), false
		options := Options{Options: simulation.Options{Dir: dir, Progress: func(simulation.Progress) { ran = true }}}
		_, err := tryCompare(t, modelled, schemes, 2, options, "nodes.0.policy=easy")
		_, missing := os.Stat(dir)
		if !errors.Is(err, config.ErrInvalid) || !strings.Contains(err.Error(), want) || ran || missing == nil {
			t.Errorf("%s: error %v, want %s, and nothing run or written", schemes, err, want)
		}
	}
	_, err := tryCompare(t, modelled, DefaultSchemes, 2, Options{}, "nodes.0.cores=0")
	if err == nil || strings.Contains(err.Error(), "\n") {
		t.Errorf("one mistake gives %v", err)
	}
}
