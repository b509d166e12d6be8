// Package experiment runs several settings of a scenario for several seeds, and compares them.
//
// All the settings of one seed get the same jobs, so they are compared seed by seed: a paired
// difference is far more precise than the two means that it comes from.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/results"
)

// An Experiment is settings of one scenario that differ at some paths, but not in their nodes or jobs.
type Experiment struct {
	Paths    []string
	Settings []Setting
	Seeds    int // counted from the scenario's own

	Baseline  int // the setting from which differences are taken
	Reference int // the setting against which each origin node wins or loses
}

// A Setting is one variant of the scenario.
type Setting struct {
	Label    string
	Values   []string // by path
	Scenario *configs.Scenario
	// Verify, if set, may refuse the checked scenario.
	Verify func(*configs.Resolved) error
}

// Options say how to carry out an experiment. Those of a run are passed on to each.
type Options struct {
	gridweave.Options
	Parallel int // runs at a time
}

// Run checks every setting, and only then simulates. The outcome does not depend on the options.
func Run(ctx context.Context, e Experiment, options Options) (*Outcome, error) {
	started := time.Now()
	r := &runner{Experiment: e, options: options, central: -1, notices: []string{}, told: map[string]bool{}}
	r.Settings = slices.Clone(e.Settings)
	if err := r.check(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(r.shakeFixedWorkloads(ctx), r.checkLaterSeeds(ctx)); err != nil {
		return nil, err
	}
	var outcome *Outcome
	err := results.Fill(options.Dir, options.Replace, func(files results.Files) error {
		if err := r.runAll(ctx); err != nil {
			return err
		}
		outcome = r.analyse()
		return errors.Join(r.writeTables(files, outcome),
			results.WriteExperiment(files, r.overview.Scenario, outcome, results.NewRun(started, time.Since(started), r.overview.Inputs)))
	})
	if err != nil {
		return nil, err
	}
	return outcome, nil
}

// check reports the mistakes of all the settings together, each once.
func (r *runner) check(ctx context.Context) error {
	var mistakes []error
	for i, s := range r.Settings {
		overview, err := gridweave.Check(ctx, s.Scenario, gridweave.Options{Extensions: r.options.Extensions, Notice: r.noteOnce})
		if err == nil && s.Verify != nil {
			err = s.Verify(overview.Scenario)
		}
		if err == nil && overview.Scenario.Brokering.Scheme.Central {
			r.central = i
		}
		switch {
		case err == nil && i == r.Baseline:
			r.overview = overview
		case err != nil && !errors.Is(err, configs.ErrInvalid):
			return err
		case err != nil:
			mistakes = addDistinct(mistakes, err)
		}
	}
	if len(mistakes) == 0 && r.overview.Scenario.Seed > math.MaxUint64-uint64(r.Seeds-1) {
		return r.overview.Scenario.Errorf("seed", "there are not %d seeds from this one on; use a smaller one", r.Seeds)
	}
	return errors.Join(mistakes...)
}

func addDistinct(all []error, err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range joined.Unwrap() {
			all = addDistinct(all, one)
		}
	} else if !slices.ContainsFunc(all, func(e error) bool { return e.Error() == err.Error() }) {
		all = append(all, err)
	}
	return all
}

// shakeFixedWorkloads makes the seeds differ if no workload is a model or says how to shake it.
func (r *runner) shakeFixedWorkloads(ctx context.Context) (err error) {
	varies := func(w configs.Workload) bool { return w.Model != "" || w.Shake != nil }
	meanGap := r.overview.Span / clock.Duration(r.overview.Jobs)
	if r.Seeds == 1 || slices.ContainsFunc(r.overview.Scenario.Workloads, varies) {
		return nil
	}
	if meanGap == 0 {
		r.noteOnce("the jobs are fixed and all come at once, so the seeds may not differ; give the workload a shake, such as 1s")
		return nil
	}
	shake := clock.Minute
	if meanGap < shake {
		for shake = clock.Microsecond; 10*shake <= meanGap; {
			shake *= 10
		}
	}
	r.noteOnce(fmt.Sprintf("the jobs are fixed, so each seed moves their submit times by up to %v; a workload's shake sets this, and 0 turns it off", shake))
	for i := range r.Settings {
		if r.Settings[i].Scenario, err = r.Settings[i].Scenario.Set("workloads.*.shake", shake.String()); err != nil {
			return err
		}
	}
	r.shaken = true
	return r.check(ctx)
}

// checkLaterSeeds is for the one topology that some seeds leave in parts, which a broker refuses.
func (r *runner) checkLaterSeeds(ctx context.Context) error {
	for seed := 1; seed < r.Seeds && r.overview.Scenario.Topology.Kind == "small-world" && r.central >= 0; seed++ {
		s := r.Settings[r.central]
		scenario, err := s.Scenario.Set("seed", r.seed(seed))
		if err == nil {
			_, err = gridweave.Check(ctx, scenario, gridweave.Options{Extensions: r.options.Extensions})
		}
		if err != nil {
			return fmt.Errorf("%s, seed %s: %w", s.Label, r.seed(seed), err)
		}
	}
	return nil
}

func (r *runner) seed(i int) string {
	return strconv.FormatUint(r.overview.Scenario.Seed+uint64(i), 10)
}
