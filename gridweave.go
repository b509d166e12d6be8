// Package gridweave simulates decentralised computing grids.
//
// Read a scenario with [configs.Load] or [configs.Parse], and give it to [Run]. Results depend on
// the scenario and its seed alone. Any number of runs may go on at once in one process.
package gridweave

import (
	"context"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/story"
)

// Summary is what a run's summary.json holds. docs/results.md explains the fields.
type Summary = results.Summary

// A Job is what became of one job.
type Job = results.Job

// A Story is what happened to one job, and why. docs/checking.md explains the fields.
type Story = story.Story

// Options say how to carry out a run. None of them changes its results. The callbacks are never
// called at the same time.
type Options struct {
	Dir     string // the results folder; if empty, no files are kept
	Replace bool   // the results that Dir already holds may be replaced
	Shards  int    // 0 for automatic; no more are used than there are nodes

	Extensions []Extension
	Log        *zap.Logger
	Notice     func(text string) // each of Summary.Notices, as soon as it is known
	Progress   func(Progress)
	Observe    func(Job) // each row of jobs.csv
}

// Progress is how far a run has come.
type Progress struct {
	Ended    int64 // jobs
	Expected int64 // in all; for a model that runs for a duration, only the mean
}

// Run simulates a scenario. An error that the input caused matches [configs.ErrInvalid], and comes
// before anything is simulated. A run that fails or is cancelled leaves no results.
func Run(ctx context.Context, scenario *configs.Scenario, options Options) (*Summary, error) {
	o, err := options.internal()
	if err != nil {
		return nil, err
	}
	return simulation.Run(ctx, (*config.Scenario)(scenario), o)
}

// Check finds what [Run] would refuse in a scenario, without simulating.
func Check(ctx context.Context, scenario *configs.Scenario, options Options) error {
	o, err := options.internal()
	if err == nil {
		_, err = simulation.Check(ctx, (*config.Scenario)(scenario), o)
	}
	return err
}

// Explain runs a scenario with a watch on one job, which is named as in "w0!12". It keeps no files.
func Explain(ctx context.Context, scenario *configs.Scenario, job string, options Options) (*Story, error) {
	o, err := options.internal()
	if err != nil {
		return nil, err
	}
	return simulation.Explain(ctx, (*config.Scenario)(scenario), job, o)
}

func (o *Options) internal() (simulation.Options, error) {
	catalog, err := NewCatalog(o.Extensions...)
	options := simulation.Options{
		Dir: o.Dir, Replace: o.Replace, Shards: o.Shards,
		Catalog: (*simulation.Catalog)(catalog), Log: o.Log, Notice: o.Notice, Observe: o.Observe,
	}
	if o.Progress != nil {
		options.Progress = func(p simulation.Progress) { o.Progress(Progress(p)) }
	}
	return options, err
}
