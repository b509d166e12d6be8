package experiment

import (
	"context"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

// Options say how to carry out an experiment. Those of a run are passed on to each.
type Options struct {
	simulation.Options
	Parallel int          // runs or checks at a time, in this process
	Workers  *remote.Pool // if set, the runs are done there
}

func (o *Options) ofOneRun() simulation.Options {
	// Whole runs use the cores better than shards do.
	return simulation.Options{Shards: max(o.Shards, 1), Catalog: o.Catalog, Log: o.Log, MemoryLimit: o.MemoryLimit}
}

// runsAtATime returns how many of so many runs to start at once. Largest is what one of them needs in this process, and
// label names it. Held is what the experiment keeps meanwhile. Workers judge their runs by their own memory.
func (o *Options) runsAtATime(runs int, label string, largest simulation.Memory, held nodes.Bytes) (int, error) {
	if o.Workers != nil {
		return remote.MostAtATime, nil
	}
	if err := o.MemoryLimit.Admit(largest.Total() + held); err != nil {
		return 0, fmt.Errorf("%s: %w", label, err)
	}
	fitting := o.MemoryLimit.RunsThatFit(largest, held)
	if fitting < min(o.Parallel, runs) && o.Notice != nil {
		o.Notice(fmt.Sprintf("a run needs up to about %s of memory, so the runs are simulated %d at a time",
			simulation.FormatMemory(largest.Total()), fitting))
	}
	return min(o.Parallel, fitting), nil
}

// simulate fails if the run reads other inputs than those that were checked, as when a script is edited meanwhile.
func (o *Options) simulate(
	ctx context.Context, scenario *config.Scenario, inputs []results.Input, options simulation.Options,
) (*results.Summary, error) {
	if o.Workers != nil {
		return o.Workers.RunWhole(ctx, scenario, inputs, options)
	}
	summary, err := simulation.Run(ctx, scenario, options)
	if err == nil && !slices.Equal(summary.Inputs, inputs) {
		return nil, remote.ErrChanged
	}
	return summary, err
}
