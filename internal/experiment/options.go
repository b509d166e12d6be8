package experiment

import (
	"context"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// Options say how to carry out an experiment. Those of a run are passed on to each.
type Options struct {
	simulation.Options
	Parallel int          // runs or checks at a time, in this process
	Workers  *remote.Pool // if set, the runs are done there
}

func (o *Options) ofOneRun() simulation.Options {
	// Whole runs use the cores better than shards do.
	return simulation.Options{Shards: max(o.Shards, 1), Catalog: o.Catalog, Log: o.Log}
}

func (o *Options) runsAtATime() int {
	if o.Workers != nil {
		return remote.MostAtATime
	}
	return o.Parallel
}

func (o *Options) simulate(
	ctx context.Context, scenario *config.Scenario, inputs []results.Input, options simulation.Options,
) (*results.Summary, error) {
	if o.Workers != nil {
		return o.Workers.RunWhole(ctx, scenario, inputs, options)
	}
	return simulation.Run(ctx, scenario, options)
}
