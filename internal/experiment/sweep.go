package experiment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	s := &Sweep{Seeds: block.Seeds, JobFiles: block.JobFiles, Baseline: block.Baseline, BaselineSource: scenario.Place("sweep.baseline")}
	var mistakes []error
	for i, text := range block.Vary {
		a, err := ParseAxis(scenario.Place("sweep.vary."+strconv.Itoa(i)), text)
		s.Axes, mistakes = append(s.Axes, a), append(mistakes, err)
	}
	if s.Scenario, err = scenario.Set("sweep", "0"); err == nil {
		s.Scenario, err = s.Scenario.Set("sweep", "null")
	}
	return s, errors.Join(append(mistakes, err)...)
}

// Vary adds axes. One for a path that the scenario's block varies takes the place of that.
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
	notices notebook

	contrast, base int // the baseline's axis, or -1 for the first cell, and its value there
	cells          []cell
	inputs         []results.Input

	store    results.Store
	failures map[string]string // by key
	tally    Tally
}

// A Tally counts a sweep's distinct runs, in this go.
type Tally struct {
	Simulated, Kept, Failed int
}

// Run checks every cell, simulates the runs that the folder does not hold, and writes the tables.
// Runs that fail are counted in the outcome, and are no error. If there is a choose, it is given a test
// of whether the sweep would go on in a folder, and returns the folder to use.
func (s *Sweep) Run(ctx context.Context, options Options, choose func(continues func(dir string) bool) (string, error)) (_ *Outcome, err error) {
	started := time.Now()
	ctx = external.Forbid(ctx, "a sweep")
	w := &sweeper{Sweep: *s, options: options, notices: notebook{tell: options.Notice}, failures: map[string]string{}}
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
	err = results.FillSweep(options.Dir, options.Replace, includes, func(files results.Files, store results.Store) (err error) {
		w.store = store
		if err := w.runAll(ctx); err != nil {
			return err
		}
		if outcome, err = w.tabulate(ctx, files); err != nil {
			return err
		}
		scenario, err := w.asScenario()
		if err != nil {
			return err
		}
		return results.WriteExperiment(files, scenario, outcome, results.NewRun(started, time.Since(started), w.inputs, options.Workers.Used()))
	})
	if err != nil {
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
				return config.Invalidf(a.source, "this would overwrite %s, which is varied too; keep one of the two", earlier.Path)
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
	return len(keys) <= len(otherKeys) && slices.EqualFunc(keys, otherKeys[:len(keys)], func(a, b string) bool { return a == b || a == "*" || b == "*" })
}

// Overwrites returns a varied path whose values would replace what is set at the given one, or "".
func (s *Sweep) Overwrites(path string) string {
	for _, a := range s.Axes {
		// One entry may be varied on top of a value for all.
		if covers(a.Path, path) && (!strings.Contains(path, "*") || strings.Contains(a.Path, "*")) {
			return a.Path
		}
	}
	return ""
}

// findBaseline takes a value that no axis has for a scheme, and sets it against the scenario's own.
func (w *sweeper) findBaseline(ctx context.Context) error {
	if w.contrast = w.Axes.Find(kindPath); w.Baseline == "" {
		return nil
	}
	path, value, named := strings.Cut(w.Baseline, "=")
	if !named {
		path, value = kindPath, w.Baseline
		if i := slices.IndexFunc(w.Axes, func(a Axis) bool { return slices.Contains(a.Values, value) }); i >= 0 {
			path = w.Axes[i].Path
		}
	}
	if path == kindPath && w.contrast < 0 {
		first, err := w.Axes.apply(w.Scenario, 0)
		if err != nil {
			return err
		}
		overview, err := simulation.Check(ctx, first, simulation.Options{Catalog: w.options.Catalog})
		if err != nil {
			return err
		}
		w.Axes = append(w.Axes, Axis{kindPath, slices.Compact([]string{value, overview.Scenario.Brokering.Kind}), w.BaselineSource})
	}
	if w.contrast = w.Axes.Find(path); w.contrast < 0 {
		return config.Invalidf(w.BaselineSource, "%s is not varied; use one of %s", path, strings.Join(w.Axes.paths(), ", "))
	}
	if w.base = slices.Index(w.Axes[w.contrast].Values, value); w.base < 0 {
		return config.Invalidf(w.BaselineSource, "%s is not among the values of %s; use one of %s", value, path, strings.Join(w.Axes[w.contrast].Values, ", "))
	}
	return nil
}

// baselineOf returns the cell from which a cell's differences are taken.
func (w *sweeper) baselineOf(cell int) int {
	if w.contrast < 0 {
		return 0
	}
	return w.Axes.With(cell, w.contrast, w.base)
}

// baseline returns PATH=VALUE, or "" if it is the first cell.
func (w *sweeper) baseline() string {
	if w.contrast < 0 {
		return ""
	}
	return w.Axes[w.contrast].Path + "=" + w.Axes[w.contrast].Values[w.base]
}

// asScenario returns a scenario whose block gives this very sweep.
func (w *sweeper) asScenario() (*config.Scenario, error) {
	var vary []string
	for _, a := range w.Axes {
		vary = append(vary, a.String())
	}
	list, err := json.Marshal(vary)
	block := fmt.Sprintf("vary: %s, seeds: %d, job_files: %v", list, w.Seeds, w.JobFiles)
	if w.contrast >= 0 {
		block += ", baseline: " + strconv.Quote(w.baseline())
	}
	scenario, failure := w.Scenario.Set("sweep", "{"+block+"}")
	return scenario, cmp.Or(err, failure)
}
