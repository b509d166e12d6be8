package experiment

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

// A countingAgent runs every job at home, and adds its step to the counter "seen" for each. It counts the jobs
// that need two cores as "wide", so a run with none of those lacks that counter.
type countingAgent struct {
	Step float64 `key:"step" default:"1"`
}

func (a countingAgent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		if a.Step == 0 {
			panic("no step")
		}
		if j.Cores == 2 {
			n.Count("wide", 1)
		}
		n.Count("seen", a.Step)
		n.Enqueue(j)
	}
	n.Schedule()
}

func countingOptions(dir string) simulation.Options {
	return simulation.Options{Dir: dir, Catalog: catalogWith(gridweave.Scheme[countingAgent]{
		Name:  "counting",
		Agent: func(a countingAgent, _ clock.ActorID, _ *nodes.Grid) nodes.Agent { return a },
	})}
}

const threeJobs = `{nodes: [{count: 2, cores: 2}], brokering: {kind: counting}, sweep: {seeds: 2}, workloads: [{shake: 0,
	jobs: [{node: 0, run_time: 5}, {node: 1, run_time: 5}, {node: 1, cores: 2, run_time: 5}]}]}`

// lastColumns returns the last cells of each row of a table, with the header first.
func lastColumns(dir, file string, count int) (rows []string) {
	text := must(os.ReadFile(filepath.Join(dir, file)))
	for _, row := range must(csv.NewReader(strings.NewReader(string(text))).ReadAll()) {
		rows = append(rows, strings.Join(row[len(row)-count:], ","))
	}
	return rows
}

func expectLastColumns(t *testing.T, dir, file string, want ...string) {
	t.Helper()
	if got := lastColumns(dir, file, strings.Count(want[0], ",")+1); !slices.Equal(got, want) {
		t.Errorf("the rows of %s end in %q, want %q", file, got, want)
	}
}

func compareCounting(t *testing.T, text, schemes string, seeds int) (o *Outcome, dir string) {
	dir = t.TempDir()
	e := must(Comparison(must(config.Parse("test.yaml", []byte(text))), schemes, "", seeds))
	return must(Run(t.Context(), e, Options{Options: countingOptions(dir), Parallel: 2})), dir
}

func TestCountersEndAComparisonsTables(t *testing.T) {
	o, dir := compareCounting(t, threeJobs, "counting,local,counting:step=-0.5", 2)
	expectLastColumns(t, dir, results.RunsFile,
		"lent_core_hours,counter_seen,counter_wide", "0,3,1", "0,3,1", "0,,", "0,,", "0,-1.5,1", "0,-1.5,1")
	header := []string{"lent_core_hours_significant"}
	for _, name := range []string{"seen", "wide"} {
		for _, suffix := range []string{"", "_low", "_high", "_diff", "_diff_low", "_diff_high", "_significant"} {
			header = append(header, "counter_"+name+suffix)
		}
	}
	expectLastColumns(t, dir, results.SettingsFile,
		strings.Join(header, ","), ",3,,,,,,,1,,,,,,", ",,,,,,,,,,,,,,", ",-1.5,,,-4.5,,,,1,,,0,,,")

	loaded := must(Load(must(results.Open(dir))))
	if got := loaded.Counters(); !slices.Equal(got, []string{"seen", "wide"}) || !math.IsNaN(o.mean(1, "counter_seen")) {
		t.Errorf("the counters are %q, and local has seen %v", got, o.mean(1, "counter_seen"))
	}
	near(t, "the stored mean", loaded.mean(2, "counter_seen"), -1.5, 0)
}

func TestAnExperimentWithoutCountersMentionsNone(t *testing.T) {
	_, dir := compareCounting(t, threeJobs, "local,subgrid", 1)
	for _, file := range []string{results.RunsFile, results.SettingsFile, results.ExperimentFile} {
		if text := string(must(os.ReadFile(filepath.Join(dir, file)))); strings.Contains(text, "counter") {
			t.Errorf("%s is %s", file, text)
		}
	}
}

func TestASeedThatLacksACounterOfItsSettingHasZero(t *testing.T) {
	const seeds = 8
	text := fmt.Sprintf(`{nodes: [{cores: 2}], brokering: {kind: counting}, sweep: {seeds: %d},
		workloads: [{model: poisson, jobs: 1, load: 0.5, cores: [1, 2], run_time: {mean: 1m}}]}`, seeds)
	comparison, compared := compareCounting(t, text, "counting", seeds)
	swept := t.TempDir()
	sweep := must(trySweep(t.Context(), text, countingOptions(swept), "brokering.kind=counting"))
	for dir, o := range map[string]*Outcome{compared: comparison, swept: sweep} {
		wide := lastColumns(dir, results.RunsFile, 1)[1:]
		if got := slices.Compact(slices.Sorted(slices.Values(wide))); !slices.Equal(got, []string{"0", "1"}) {
			t.Errorf("the %s's seeds have %q", o.Kind, wide)
		}
		ones := float64(strings.Count(strings.Join(wide, ""), "1"))
		near(t, "the mean of the "+o.Kind, o.mean(0, "counter_wide"), ones/seeds, 0)
	}
}

func TestCountersEndASweepsTablesAlsoWhenItIsResumed(t *testing.T) {
	whole, pieces := t.TempDir(), t.TempDir()
	const steps = "brokering.step=1,0,2"
	o := must(trySweep(t.Context(), threeJobs, countingOptions(whole), steps))
	expectLastColumns(t, whole, results.RunsFile, "counter_seen,counter_wide", "3,1", "3,1", ",", ",", "6,1", "6,1")
	if got := lastColumns(whole, results.RunsFile, 3)[0]; !strings.HasPrefix(got, "lent_core_hours,") {
		t.Errorf("the columns of runs.csv end in %s", got)
	}
	if got := lastColumns(whole, results.SettingsFile, 15)[3]; got != ",6,,,3,,,,1,,,0,,," {
		t.Errorf("the last row of summary.csv ends in %s", got)
	}
	if o.Tally.Failed != 2 {
		t.Errorf("tally %+v", o.Tally)
	}

	if o := must(trySweep(t.Context(), threeJobs, countingOptions(pieces), "brokering.step=1,2")); o.says("changed no result") {
		t.Errorf("a counter has changed, and the verdict is %q", o.Verdict)
	}
	if o := must(trySweep(t.Context(), threeJobs, countingOptions(pieces), steps)); o.Tally.Kept != 4 {
		t.Errorf("tally %+v", o.Tally)
	}
	expectSameTables(t, whole, pieces)
}

func TestASweepsFirstCellMayLackTheCounters(t *testing.T) {
	dir := t.TempDir()
	o := must(trySweep(t.Context(), threeJobs, countingOptions(dir), "brokering.kind=local,counting"))
	expectLastColumns(t, dir, results.RunsFile, "counter_seen,counter_wide", ",", ",", "3,1", "3,1")
	if d := o.Settings[1].Measures["counter_seen"].Difference; d.Mean != nil {
		t.Errorf("the difference from a scheme that does not count is %v", *d.Mean)
	}
}

func TestCountersThatShareAColumnArePointedOut(t *testing.T) {
	got := ambiguousCounters([]string{"price_low", "queue", "queue_high", "queue_length"})
	if len(got) != 1 || !strings.Contains(got[0], "queue and queue_high both have a column counter_queue_high") {
		t.Errorf("got %q", got)
	}
}
