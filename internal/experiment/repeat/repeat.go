// Package repeat runs again what a results folder holds, and compares.
package repeat

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/simulation/external"
)

// A Verdict says whether a repeat gave the same results.
type Verdict struct {
	Same        bool          `json:"same"`
	Compared    []string      `json:"compared"`    // the names of the files
	Differences []string      `json:"differences"` // the first difference in each file that has one
	Original    results.Build `json:"original_build"`
	Repeated    results.Build `json:"repeated_build"`
}

// Run repeats a run, a comparison or a sweep in a scratch folder. Data is where else to look for inputs.
func Run(
	ctx context.Context, stored *results.Stored, data []string, options experiment.Options,
) (_ *Verdict, err error) {
	scenario, err := Scenario(stored, data)
	if err != nil {
		return nil, err
	}
	if options.Dir, err = os.MkdirTemp("", "gridweave-repeat-"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(options.Dir)) }()
	if err := simulate(external.Forbid(ctx, "reproduce"), stored, scenario, options); err != nil {
		return nil, err
	}
	v := &Verdict{Differences: []string{}, Original: stored.Run.Build, Repeated: results.ThisBuild()}
	again := &results.Stored{Dir: options.Dir}
	c := comparer{ignoresWording: v.Original.Version != v.Repeated.Version}
	c.allowsAdditions = c.ignoresWording || !results.NamesSource(v.Original.Version)
	for _, name := range results.Repeatable(again.Dir) {
		if !again.Has(name) {
			continue
		}
		difference, err := c.firstDifference(stored, again, name)
		if err != nil {
			return nil, err
		}
		v.Compared = append(v.Compared, name)
		if difference != "" {
			v.Differences = append(v.Differences, difference)
		}
	}
	v.Same = len(v.Differences) == 0
	return v, nil
}

func simulate(ctx context.Context, stored *results.Stored, scenario *config.Scenario, options experiment.Options) error {
	if stored.Summary != nil {
		_, err := simulation.Run(ctx, scenario, options.Options)
		return err
	}
	old, err := experiment.Load(stored)
	if err != nil {
		return err
	}
	if old.Kind == experiment.SweepKind {
		sweep, err := experiment.NewSweep(scenario)
		if err == nil {
			sweep.JobFiles = false
			_, err = sweep.Run(ctx, options, nil)
		}
		return err
	}
	var labels []string
	for _, f := range old.Settings {
		labels = append(labels, f.Label)
	}
	comparison, err := experiment.Comparison(scenario, strings.Join(labels, ","), old.Baseline, old.Seeds)
	if err == nil {
		_, err = experiment.Run(ctx, comparison, options)
	}
	return err
}
