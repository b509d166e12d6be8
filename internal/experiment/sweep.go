package experiment

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation/external"
)

// A Sweep runs every combination of some values of a scenario, for several seeds.
//
// Unlike a comparison's, its runs are independent of each other. Each is kept on disk as it ends, and
// the tables are made from there, so a sweep can be stopped, extended, and of any size.
type Sweep struct {
	Scenario *config.Scenario // without its sweep block
	Axes     Axes
	Seeds    int
	JobFiles bool // keep each run's whole folder

	// Baseline is PATH=VALUE, or a value alone. BaselineSource is what to call it in errors.
	Baseline, BaselineSource string

	Labels []string // the texts of --label

	blockAxes   Axes // as the scenario's block has them, before any flag
	blockLabels []labelRequest
}

// NewSweep returns the sweep that a scenario's block describes, which may have no axes yet.
func NewSweep(scenario *config.Scenario) (*Sweep, error) {
	block, err := scenario.Sweep()
	if err != nil {
		return nil, err
	}
	s := &Sweep{
		Seeds: block.Seeds, JobFiles: block.JobFiles,
		Baseline: block.Baseline, BaselineSource: scenario.Place("sweep.baseline"),
	}
	var mistakes []error
	for i, text := range block.Vary {
		a, err := ParseAxis(scenario.Place("sweep.vary."+strconv.Itoa(i)), text)
		s.Axes = append(s.Axes, a)
		mistakes = append(mistakes, err)
	}
	if len(block.Brokering) > 0 {
		a, err := ParseSchemes(scenario.Place("sweep.brokering")+":", strings.Join(block.Brokering, ","))
		s.Axes = append(s.Axes, a)
		mistakes = append(mistakes, err)
	}
	s.blockAxes = slices.Clone(s.Axes)
	for i, text := range block.Labels {
		s.blockLabels = append(s.blockLabels, labelRequest{scenario.Place("sweep.labels." + strconv.Itoa(i)), text})
	}
	// Null removes the block. Setting it first gives null something to remove if there is no block.
	if s.Scenario, err = scenario.Set("sweep", "0"); err == nil {
		s.Scenario, err = s.Scenario.Set("sweep", "null")
	}
	return s, errors.Join(append(mistakes, err)...)
}

// Vary adds axes. An axis for a path that the scenario's block already varies replaces the block's.
// A list of schemes counts as an axis for brokering.kind.
func (s *Sweep) Vary(axes Axes) {
	for i, a := range axes {
		isAlike := func(other Axis) bool { return other.mainPath() == a.mainPath() }
		if old := slices.IndexFunc(s.Axes, isAlike); old >= 0 && slices.IndexFunc(axes, isAlike) == i {
			s.Axes[old] = a
		} else {
			s.Axes = append(s.Axes, a)
		}
	}
}

// sweeper carries out a sweep.
type sweeper struct {
	Sweep
	options Options
	notices noticeFilter

	baselineAxis  int // the axis along which differences are taken; -1 if all are taken from the first cell
	baselineIndex int // the index of the baseline's value on that axis
	labels        Labels
	cells         []cell
	inputs        []results.Input
	misses        []string // sentences on the keys and outages that do not reach every cell

	store     results.Store
	failures  map[string]string // by key
	rewritten map[string]bool   // by key: whether a damaged run has a folder of its own, which is written again
	tally     Tally
}

// A Tally counts a sweep's distinct runs by what one call of Run did with them.
type Tally struct {
	Simulated, Kept, Failed int
}

// Run checks every cell, simulates the runs that the folder does not hold, and writes the tables.
// Runs that fail are counted in the outcome, and are no error. If choose is not nil, it returns the
// folder to use; its argument tells whether a folder holds an earlier part of this sweep.
func (s *Sweep) Run(
	ctx context.Context, options Options, choose func(continues func(dir string) bool) (string, error),
) (_ *Outcome, err error) {
	started := time.Now()
	ctx = external.Forbid(ctx, "a sweep")
	w := &sweeper{Sweep: *s, options: options, notices: noticeFilter{tell: options.Notice}, failures: map[string]string{}}
	w.rewritten = map[string]bool{}
	w.Axes = s.Axes.withSchemesLast()
	if err := w.plan(ctx); err != nil {
		return nil, err
	}
	includes := w.includes()
	if choose != nil {
		if options.Dir, err = choose(func(dir string) bool { return results.Continues(dir, includes) }); err != nil {
			return nil, err
		}
	}
	var outcome *Outcome
	fill := func(files results.Files, store results.Store) (err error) {
		w.store = store
		if err := w.runAll(ctx); err != nil {
			return err
		}
		if outcome, err = w.tabulate(ctx, files); err != nil {
			return err
		}
		scenario, inputs, err := w.storedScenario()
		if err != nil {
			return err
		}
		record := results.NewRun(started, time.Since(started), append(w.inputs, inputs...), options.Workers.Used())
		return cmp.Or(results.WriteExperiment(files, scenario, outcome, record), ctx.Err())
	}
	if err := results.FillSweep(options.Dir, options.Replace, includes, fill); err != nil {
		return nil, err
	}
	return outcome, nil
}

func (w *sweeper) plan(ctx context.Context) error {
	if len(w.Axes) == 0 {
		return config.Invalidf("sweep", "there is nothing to vary; add --vary PATH=v1,v2, --brokering, or a sweep block")
	}
	if err := w.findBaseline(ctx); err != nil {
		return err
	}
	for i, a := range w.Axes {
		for _, earlier := range w.Axes[:i] {
			if path := a.overwrites(earlier); path != "" {
				return config.Invalidf(a.source, "this would overwrite %s, which is varied too; keep one of the two", path)
			}
		}
	}
	if w.Axes.Cells()*w.Seeds > maxRuns {
		return config.Invalidf(w.Axes[0].source, "the sweep has more than %d runs; use fewer values or seeds", maxRuns)
	}
	if err := w.findLabels(); err != nil {
		return err
	}
	return w.checkCells(ctx)
}

// findLabels passes over the block's labels for values that a flag has replaced, so that a study can be run in part.
func (w *sweeper) findLabels() (err error) {
	isReplaced := func(r labelRequest) bool { return r.key(w.Axes) == "" && r.key(w.blockAxes) != "" }
	requests := slices.DeleteFunc(slices.Clone(w.blockLabels), isReplaced)
	w.labels, err = Labels{}.with(w.Axes, append(requests, labelFlags(w.Labels)...))
	return err
}

// covers reports whether setting one path can overwrite what is at another.
func covers(path, other string) bool {
	keys, otherKeys := strings.Split(path, "."), strings.Split(other, ".")
	matches := func(a, b string) bool { return a == b || a == "*" || b == "*" }
	return len(keys) <= len(otherKeys) && slices.EqualFunc(keys, otherKeys[:len(keys)], matches)
}

// Overwrites returns a varied path whose values would replace what is set at the given one, or "".
func (s *Sweep) Overwrites(path string) string {
	for _, a := range s.Axes {
		// A value set for all the entries of a list (with *) may have one entry varied on top of it.
		for _, varied := range append(a.settingPaths(), a.mainPath()) {
			if covers(varied, path) && (!strings.Contains(path, "*") || strings.Contains(varied, "*")) {
				return varied
			}
		}
	}
	return ""
}
