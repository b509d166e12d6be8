package cmd

import (
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/results/report"
	"github.com/gridweave/gridweave/internal/shutdown"
	"github.com/gridweave/gridweave/internal/simulation"
)

// outputFlags are the flags of every command that prints a result.
type outputFlags struct {
	json, quiet bool
}

func (f *outputFlags) addTo(c *cobra.Command) {
	c.Flags().BoolVar(&f.json, "json", false, "print the result as JSON")
	c.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print only errors, and the JSON if asked for")
}

// show prints a result in the form that was asked for.
func show[T any](a *app, f outputFlags, result *T, lines func() []string) error {
	switch {
	case f.json:
		return printJSON(a, result)
	case f.quiet:
		return nil
	}
	return a.print(lines())
}

// memoryFlags are the flags of every command that simulates.
type memoryFlags struct {
	ignoreMemory bool
}

func (f *memoryFlags) addTo(c *cobra.Command) {
	c.Flags().BoolVar(&f.ignoreMemory, "ignore-memory", false, "simulate even if the run is estimated not to fit in memory")
}

// simulationFlags are the flags of every command that simulates a scenario.
type simulationFlags struct {
	scenarioFlags
	outputFlags
	clientFlags
	memoryFlags
	dir    string
	force  bool
	report reportMode
	shards uint16
}

func (f *simulationFlags) addTo(c *cobra.Command) {
	f.scenarioFlags.addTo(c)
	f.outputFlags.addTo(c)
	f.clientFlags.addTo(c)
	f.memoryFlags.addTo(c)
	c.Flags().StringVarP(&f.dir, "output", "o", "", "write the results to `DIR` (default: a new folder under results/)")
	c.Flags().BoolVar(&f.force, "force", false, "replace the results that the folder already holds")
	c.Flags().TextVar(&f.report, "report", auto,
		"`WHEN` to write report.html: always, never, or auto, for all but a large run")
	c.Flags().Var(smallFlag(&f.shards, 0), "shards",
		"divide the nodes among `N` shards; results do not change (default: automatic)")
	cobra.CheckErr(c.MarkFlagDirname("output"))
}

const defaultSeeds = 5

// A task is one command's own part of the work.
type task[T any] struct {
	unit     string // what its progress bar counts
	run      func(*config.Scenario, experiment.Options) (*T, error)
	describe func(*T) []string

	choosesDir bool          // whether run chooses the folder, and sets the flag, if the user named none
	isLarge    func(*T) bool // whether the result is too large for an automatic report; may be nil
}

// simulate does what run, compare and sweep do around their own work: it reads the scenario, finds a
// folder, shows the progress, writes the report and prints the outcome.
func simulate[T any](a *app, c *cobra.Command, path string, flags *simulationFlags, s task[T]) (err error) {
	status := a.newStatus(flags.quiet)
	scenario, err := flags.load(c, path, status)
	if err != nil {
		return err
	}
	if flags.dir == "" && !s.choosesDir {
		dir, err := newDir(path)
		if err != nil {
			return err
		}
		defer shutdown.Defer(func() { releaseDir(dir) })()
		flags.dir = dir
	}
	options := onAllCores(a.options(status, s.unit, flags.memoryFlags))
	options.Dir = flags.dir
	options.Replace = flags.force
	options.Shards = int(flags.shards)
	var outcome *T
	var leave func()
	if options.Workers, leave, err = flags.pool(c.Context(), a, status); err == nil {
		outcome, err = s.run(scenario, options)
	}
	status.clear()
	leave()
	if err != nil {
		return err
	}
	where := []string{"Results\t" + flags.dir}
	if flags.report == auto && s.isLarge != nil && s.isLarge(outcome) {
		where = append(where, "Report\tleft out of so large a run; \"gridweave report "+flags.dir+"\" writes it")
	} else if flags.report != never {
		var stored *results.Stored
		if stored, err = writeReport(c, flags.dir, report.Options{}); err == nil {
			where = append(where, "Report\t"+stored.Path(results.ReportFile))
		}
	}
	lines := func() []string { return slices.Concat(s.describe(outcome), where) }
	if failure := show(a, flags.outputFlags, outcome, lines); failure != nil {
		return failure
	}
	return err
}

func (a *app) options(status *status, unit string, flags memoryFlags) simulation.Options {
	options := simulation.Options{
		Catalog: a.catalog, Log: a.log, Notice: status.notice,
		Progress: func(p simulation.Progress) { status.show(unit, p.Ended, p.Expected) },
	}
	if !flags.ignoreMemory {
		options.MemoryLimit = a.memoryLimit()
	}
	return options
}

func (a *app) memoryLimit() *simulation.MemoryLimit {
	return simulation.NewMemoryLimit("this process", a.memory)
}

func onAllCores(options simulation.Options) experiment.Options {
	return experiment.Options{Options: options, Parallel: runtime.GOMAXPROCS(0)}
}
