// Package experiment runs several settings of a scenario for several seeds, and compares them.
//
// All the settings of one seed get the same jobs, so they are compared seed by seed: a paired
// difference is far more precise than the two means that it comes from.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/simulation/external"
)

// An Experiment is settings of one scenario that differ at some paths, but not in their nodes or jobs.
type Experiment struct {
	Scenario *config.Scenario
	Paths    []string
	Settings []Setting
	Seeds    int // counted from the scenario's own
	Labels   Labels

	Baseline  int // the setting from which differences are taken
	Reference int // the setting against which each origin node wins or loses
}

// A Setting is one variant of the scenario.
type Setting struct {
	Label    string
	Values   []string // by path
	Scenario *config.Scenario
	// Verify, if set, may refuse the checked scenario.
	Verify func(*config.Resolved) error
}

// Run checks every setting, and only then simulates. The outcome does not depend on the options.
func Run(ctx context.Context, e Experiment, options Options) (_ *Outcome, err error) {
	started := time.Now()
	ctx = external.Forbid(ctx, "a comparison")
	r := &runner{Experiment: e, options: options, central: -1, notices: noticeFilter{tell: options.Notice}}
	if err := r.check(ctx); err != nil {
		return nil, err
	}
	atATime, err := r.planMemory()
	if err != nil {
		return nil, err
	}
	if r.shake, err = seedsOf(ctx, r.overview, r.Seeds, r.notices.noteInput); err != nil {
		return nil, err
	}
	if err := r.checkLaterSeeds(ctx); err != nil {
		return nil, err
	}
	var outcome *Outcome
	err = results.Fill(options.Dir, options.Replace, func(files results.Files) error {
		if err := r.runAll(ctx, atATime); err != nil {
			return err
		}
		r.gatherNames()
		outcome = r.analyse()
		tablesErr := r.writeTables(files, outcome)
		scenario, scenarioErr := r.Scenario.YAML()
		record := results.NewRun(started, time.Since(started), distinctInputs(r.inputs...), options.Workers.Used())
		return errors.Join(tablesErr, scenarioErr, results.WriteExperiment(files, scenario, outcome, record), ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	return outcome, nil
}

// check reports the mistakes of all the settings together, each once.
func (r *runner) check(ctx context.Context) error {
	var mistakes []error
	reaches := make([]reach, len(r.Settings))
	options := simulation.Options{Catalog: r.options.Catalog, Notice: r.notices.noteInput}
	for i, s := range r.Settings {
		overview, err := simulation.Check(ctx, s.Scenario, options)
		if err == nil && s.Verify != nil {
			err = s.Verify(overview.Scenario)
		}
		if err == nil {
			reaches[i] = reachOf(overview)
			r.inputs = append(r.inputs, overview.Inputs)
			if overview.Scenario.Brokering.Scheme.Central {
				r.central = i
			}
		}
		switch {
		case err == nil && i == r.Baseline:
			r.overview = overview
		case err != nil && !errors.Is(err, config.ErrInvalid):
			return err
		case err != nil:
			mistakes = addDistinct(mistakes, err)
		}
	}
	if mistakes == nil {
		r.noteMisses(reaches)
	}
	return errors.Join(mistakes...)
}

// distinctInputs joins the inputs of several scenarios, and keeps each once.
func distinctInputs(lists ...[]results.Input) []results.Input {
	all := []results.Input{}
	for _, inputs := range lists {
		for _, input := range inputs {
			if !slices.Contains(all, input) {
				all = append(all, input)
			}
		}
	}
	return all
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

// checkLaterSeeds checks every seed of a small-world topology. It is the only kind that some seeds leave
// disconnected, and a central broker refuses a disconnected grid.
func (r *runner) checkLaterSeeds(ctx context.Context) error {
	for seed := 1; seed < r.Seeds && r.overview.Scenario.Topology.Kind == "small-world" && r.central >= 0; seed++ {
		s := r.Settings[r.central]
		scenario, err := seeded(s.Scenario, r.seed(seed), r.shake)
		if err == nil {
			_, err = simulation.Check(ctx, scenario, simulation.Options{Catalog: r.options.Catalog})
		}
		if err != nil {
			return fmt.Errorf("%s, seed %d: %w", s.Label, r.seed(seed), err)
		}
	}
	return nil
}

func (r *runner) seed(i int) uint64 { return r.overview.Scenario.Seed + uint64(i) }
