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

// Summary is what a run's summary.json holds, and docs/results.md explains each figure. Times are seconds and
// energy is joules. A pointer is nil where its figure does not exist. The fields are:
//
//	Format                  int
//	Jobs                    struct{ Read, Skipped, Completed, Killed, Rejected, Failed, Unfinished int64 }
//	JobsMeasured            int64 // the jobs that the means cover
//	Measured                struct{ From float64; To *float64 } // their submit times
//	Saturated               bool
//	Makespan                *float64
//	Utilisation             *float64
//	MeanWait                *float64
//	MeanTurnaround          *float64
//	MeanBoundedSlowdown     *float64
//	MeanSpeedup             *float64
//	AreaWeightedTurnaround  *float64
//	JainIndex               *float64
//	Cost                    *float64
//	MeanCost                *float64
//	Lost                    struct{ Attempts int64; Work float64; Energy *float64 }
//	Outages                 *struct{ Count int64; MessagesLost, Retries uint64; MeanTimeToRecover *float64 }
//	Resources               []struct{ Name string; Count int64; UsedSeconds, LentHours float64;
//	                          Utilisation, Energy, AttributedEnergy *float64 }
//	LentCoreHours           *float64
//	Network                 *struct{ Bytes float64; MeanTransit, MeanCongestion *float64; LateMoves int64;
//	                          BusiestLink *struct{ From, To string; Utilisation float64 } }
//	Loans                   []struct{ Lent, Borrowed float64 } // core-hours by node, from nodes.csv; nil if no guest ran
//	Percentiles             struct{ RelativeError float64;
//	                          Wait, Turnaround, BoundedSlowdown *struct{ P50, P90, P95, P99, Max float64 } }
//	Bags                    *struct{ RelativeError float64; All, Short, Long struct{ Count, Incomplete, Measured int64;
//	                          MeanResponseTime *float64; Percentiles *struct{ P50, P90, P95, P99, Max float64 } } }
//	Migrations              int64
//	JobsMigrated            int64
//	Regrets                 int64
//	Withdrawals             int64
//	Messages                int64
//	MessagesByType          map[string]int64
//	BusiestActor            *struct{ Name string; Broker bool; Messages uint64 }
//	MaxBusyness             *float64
//	BusiestServer           *struct{ Name string; Broker bool }
//	Traits                  *struct{ Scheme struct{ Name string; Needs []Ability; Silent, Duplicates bool; Brokers int };
//	                          Policies []struct{ Name string; Offers []Ability } } // an ability is a string
//	Counters                map[string]float64 // the scheme's own
//	Tables                  map[string]int64 // the scheme's own files, with their rows
//	Energy                  struct{ Total, Attributed, Unattributed, From, To, RestingPower, Idle, Asleep, Switching,
//	                          Down, Migration, Facility, Carbon, RestingCarbon, Cost, RestingCost *float64;
//	                          Partial bool; Afterwards []struct{ Time float64; Use [3]float64 } }
//	Workloads               []struct{ Name string; Read, Skipped int64; Records map[Rule]int64;
//	                          OwnData bool } // a rule is a string
//	Notices                 []string
//	Digest                  string
//	NotRunDigest            string
//
// These come from run.json, and may differ between repeats of a run:
//
//	Engine                  *struct{ Shards int; Events, Windows, CrossShardMessages int64;
//	                          EventsPerWindow, ParallelShare float64 }
//	Inputs                  []struct{ Workload, File, Path, SHA256, Copy string }
//	Workers                 int
type Summary = results.Summary

// A Job is what became of one job. Its fields are:
//
//	Key              nodes.Key
//	Origin           clock.ActorID
//	Ran              bool
//	Measured         bool // it ran, and the means cover it
//	Migrated         bool
//	Wait             clock.Duration
//	Turnaround       clock.Duration
//	BoundedSlowdown  float64
//	Speedup          float64
//	Cost             float64 // NaN if a node that it used has no price
//	Bag              nodes.Bag // the zero value unless it is a task of a bag
type Job = results.Job

// A Story is what happened to one job, and why. docs/checking.md explains it. Its fields are:
//
//	Job        string
//	Headline   string
//	Steps      []struct{ Time, Start, Gain *float64; Kind Kind; Node, Text string } // a kind is a string
//	WaitedFor  []struct{ Job, Resource string; Cores int; Finish float64; Overtook bool }
//	Digest     string
type Story = story.Story

// Options say how to carry out a run. None of them changes its results. The callbacks are never
// called at the same time.
type Options struct {
	Dir     string // the results folder; if empty, no files are kept
	Replace bool   // the results that Dir already holds may be replaced
	Shards  int    // 0 for automatic; no more are used than there are nodes

	// CheckMemory refuses a run that is estimated to need more memory than the machine or its cgroup has.
	CheckMemory bool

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
	if err != nil {
		return err
	}
	overview, err := simulation.Check(ctx, (*config.Scenario)(scenario), o)
	if err != nil {
		return err
	}
	return o.MemoryLimit.Admit(overview.Memory.Total())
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
	if o.CheckMemory {
		options.MemoryLimit = simulation.NewMemoryLimit("this process", simulation.MachineMemory())
	}
	if o.Progress != nil {
		options.Progress = func(p simulation.Progress) { o.Progress(Progress(p)) }
	}
	return options, err
}
