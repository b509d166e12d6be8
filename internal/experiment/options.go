package experiment

import (
	"context"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/remote"
	"github.com/gridweave/gridweave/internal/results"
)

// Options say how to carry out an experiment. Those of a run are passed on to each.
type Options struct {
	gridweave.Options
	Parallel int          // runs or checks at a time, in this process
	Workers  *remote.Pool // if set, they get the runs
}

func (o *Options) ofOneRun() gridweave.Options {
	// Whole runs use the cores better than shards do.
	return gridweave.Options{Shards: max(o.Shards, 1), Extensions: o.Extensions, Log: o.Log}
}

func (o *Options) runsAtATime() int {
	if o.Workers != nil {
		return remote.MostAtATime
	}
	return o.Parallel
}

func (o *Options) simulate(ctx context.Context, scenario *configs.Scenario, inputs []results.Input, options gridweave.Options) (*gridweave.Summary, error) {
	if o.Workers != nil {
		return o.Workers.RunWhole(ctx, scenario, inputs, options)
	}
	return gridweave.Run(ctx, scenario, options)
}
