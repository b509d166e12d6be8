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
	"github.com/gridweave/gridweave/internal/simulation"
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
	// Null removes the block. Setting it first gives null something to remove if there is no block.
	if s.Scenario, err = scenario.Set("sweep", "0"); err == nil {
		s.Scenario, err = s.Scenario.Set("sweep", "null")
	}
	return s, errors.Join(append(mistakes, err)...)
}

// Vary adds axes. An axis for a path that the scenario's block already varies replaces the block's.
func (s *Sweep) Vary(axes Axes) {
	for i, a := range axes {
		if old := s.Axes.Find(a.Path); old >= 0 && axes.Find(a.Path) == i {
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
	w.Axes = slices.Clone(s.Axes)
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
		return config.Invalidf("sweep", "there is nothing to vary; add --vary PATH=v1,v2, or a sweep block to the scenario")
	}
	if err := w.findBaseline(ctx); err != nil {
		return err
	}
	for i, a := range w.Axes {
		for _, earlier := range w.Axes[:i] {
			if covers(a.Path, earlier.Path) {
				return config.Invalidf(a.source,
					"this would overwrite %s, which is varied too; keep one of the two", earlier.Path)
			}
		}
	}
	if w.Axes.Cells()*w.Seeds > maxRuns {
		return config.Invalidf(w.Axes[0].source, "the sweep has more than %d runs; use fewer values or seeds", maxRuns)
	}
	return w.checkCells(ctx)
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
		if covers(a.Path, path) && (!strings.Contains(path, "*") || strings.Contains(a.Path, "*")) {
			return a.Path
		}
	}
	return ""
}

// findBaseline finds the baseline's axis and value. A bare value that no axis has is taken for a scheme.
// If the scheme is not varied, an axis is added that sets it against the scenario's own.
func (w *sweeper) findBaseline(ctx context.Context) error {
	w.baselineAxis = w.Axes.Find(kindPath)
	if w.Baseline == "" {
		return nil
	}
	path, value, named := strings.Cut(w.Baseline, "=")
	if !named {
		path, value = kindPath, w.Baseline
		if i := slices.IndexFunc(w.Axes, func(a Axis) bool { return slices.Contains(a.Values, value) }); i >= 0 {
			path = w.Axes[i].Path
		}
	}
	if path == kindPath && w.baselineAxis < 0 {
		first, err := w.Axes.apply(w.Scenario, 0)
		if err != nil {
			return err
		}
		overview, err := simulation.Check(ctx, first, simulation.Options{Catalog: w.options.Catalog})
		if err != nil {
			return err
		}
		schemes := slices.Compact([]string{value, overview.Scenario.Brokering.Kind})
		w.Axes = append(w.Axes, Axis{Path: kindPath, Values: schemes, source: w.BaselineSource})
	}
	w.baselineAxis = w.Axes.Find(path)
	if w.baselineAxis < 0 {
		return config.Invalidf(w.BaselineSource,
			"%s is not varied; use one of %s", path, strings.Join(w.Axes.paths(), ", "))
	}
	values := w.Axes[w.baselineAxis].Values
	w.baselineIndex = slices.Index(values, value)
	if w.baselineIndex < 0 {
		return config.Invalidf(w.BaselineSource,
			"%s is not among the values of %s; use one of %s", value, path, strings.Join(values, ", "))
	}
	return nil
}

// baselineOf returns the cell from which a cell's differences are taken.
func (w *sweeper) baselineOf(cell int) int {
	if w.baselineAxis < 0 {
		return 0
	}
	return w.Axes.With(cell, w.baselineAxis, w.baselineIndex)
}

// baseline returns PATH=VALUE, or "" if it is the first cell.
func (w *sweeper) baseline() string {
	if w.baselineAxis < 0 {
		return ""
	}
	return w.Axes[w.baselineAxis].Path + "=" + w.Axes[w.baselineAxis].Values[w.baselineIndex]
}
