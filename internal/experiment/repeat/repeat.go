// Package repeat runs again what a results folder holds, and compares.
package repeat

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/shutdown"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/simulation/external"
)

// A Verdict says whether a repeat gave the same results.
type Verdict struct {
	Same        bool          `json:"same"`
	Compared    []string      `json:"compared"`    // the names of the files
	Differences []string      `json:"differences"` // the folder's damage, and then each file's first difference
	Original    results.Build `json:"original_build"`
	Repeated    results.Build `json:"repeated_build"`
}

// Advice is for a folder that may be of another build, and that differs or is refused.
const Advice = "If an earlier build wrote the folder, its results may have been wrong. " +
	"See \"Folders that do not reproduce\" in docs/checking.md."

// MayBeOfAnotherBuild reports whether other code than this may have written a folder.
func MayBeOfAnotherBuild(stored *results.Stored) bool {
	version := stored.Run.Build.Version
	return version != results.ThisBuild().Version || !results.NamesSource(version)
}

// WithAdvice adds [Advice] to the error of simulating an intact folder's scenario, if this build refuses an input that
// another may have misread.
func WithAdvice(stored *results.Stored, err error) error {
	isBadInput := errors.Is(err, config.ErrInvalid) && !errors.Is(err, simulation.ErrTooLarge)
	if isBadInput && len(stored.Damage) == 0 && MayBeOfAnotherBuild(stored) {
		return fmt.Errorf("%w\n%s", err, Advice)
	}
	return err
}

// Run repeats a run, a comparison or a sweep in a scratch folder. Data is where else to look for inputs.
func Run(ctx context.Context, stored *results.Stored, data []string, options experiment.Options) (*Verdict, error) {
	scenario, err := Scenario(stored, data)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "gridweave-repeat-")
	if err != nil {
		return nil, err
	}
	defer shutdown.Defer(func() { _ = os.RemoveAll(scratch) })()
	options.Dir = scratch
	if err := simulate(external.Forbid(ctx, "reproduce"), stored, scenario, options); err != nil {
		return nil, WithAdvice(stored, err)
	}
	v := &Verdict{Differences: []string{}, Original: stored.Run.Build, Repeated: results.ThisBuild()}
	again := &results.Stored{Dir: options.Dir}
	for _, damage := range stored.Damage {
		v.Differences = append(v.Differences, damage.Error())
	}
	c := comparer{otherBuild: MayBeOfAnotherBuild(stored)}
	for _, name := range results.Repeatable(again.Dir) {
		// An earlier build may not have written these tables. One that has been lost counts as damage.
		isNew := c.otherBuild && !stored.Has(name) && slices.Contains(results.AddedFiles, name)
		if !again.Has(name) || isNew {
			continue
		}
		difference, err := c.firstDifference(stored, again, name)
		if err != nil {
			return nil, err
		}
		v.Compared = append(v.Compared, name)
		if difference != "" && !slices.Contains(v.Differences, difference) {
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
	var schemes []string
	for _, f := range old.Settings {
		schemes = append(schemes, f.Label)
	}
	comparison, err := experiment.Comparison(scenario, strings.Join(schemes, ","), old.Baseline, old.Seeds, old.Labels.Requests()...)
	if err == nil {
		_, err = experiment.Run(ctx, comparison, options)
	}
	return err
}
