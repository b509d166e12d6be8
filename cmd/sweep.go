package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/results/report"
)

type sweepFlags struct {
	simulationFlags
	vary     []string
	schemes  string
	labels   []string
	baseline string
	seeds    uint16
	jobFiles bool

	listsSchemes bool // whether --brokering is on the command line
}

func (a *app) sweepCommand() *cobra.Command {
	flags := sweepFlags{seeds: defaultSeeds}
	c := &cobra.Command{
		Use:   "sweep SCENARIO",
		Short: "Run every combination of some values for several seeds; give it again to go on or to add values",
		Example: "  gridweave sweep torus.yaml --vary workloads.0.load=0.3..0.9:0.2 " +
			"--brokering neighbour,subgrid:radius=2\n" +
			"  gridweave sweep break-even.yaml   # its sweep block says what to vary",
		RunE: func(c *cobra.Command, args []string) error {
			var tally experiment.Tally
			err := simulate(a, c, args[0], &flags.simulationFlags, task[experiment.Outcome]{
				unit: "runs", choosesDir: true, describe: a.sweepLines,
				run: func(scenario *config.Scenario, options experiment.Options) (*experiment.Outcome, error) {
					outcome, err := flags.run(c, args[0], scenario, options)
					if err == nil {
						tally = outcome.Tally
					}
					return outcome, err
				},
			})
			if err == nil && tally.Failed > 0 {
				return fmt.Errorf("%s failed; runs.csv has the errors, and the same command tries them again",
					human.Count(tally.Failed, "run"))
			}
			return err
		},
	}
	flags.addTo(c)
	// The setting "brokering" is compare's default, and must not add an axis to a sweep. Settings are applied after
	// the arguments have been checked, so only here does the flag show what the command line gave.
	c.Args = cobra.MatchAll(c.Args, func(c *cobra.Command, _ []string) error {
		flags.listsSchemes = c.Flag("brokering").Changed
		return nil
	})
	c.Flags().StringArrayVar(&flags.vary, "vary", nil,
		"vary `PATH=VALUES`: a list as in 0,30s,10m, or a range as in 0.1..0.9:0.2 or 1..64:x2 (repeatable)")
	c.Flags().StringVar(&flags.schemes, "brokering", "", "vary the `SCHEMES`, each with any settings, as in local,subgrid:radius=2")
	addLabelFlag(c, &flags.labels)
	c.Flags().StringVar(&flags.baseline, "baseline", "",
		"take differences from this `PATH=VALUE` or scheme "+
			"(default: the first scheme, or the first combination)")
	c.Flags().Var(smallFlag(&flags.seeds, 1), "seeds", "run `N` seeds, counted from the scenario's")
	c.Flags().BoolVar(&flags.jobFiles, "job-files", false, "keep each run's whole folder, with a row for every job")
	return c
}

// sweepOf returns the sweep of the scenario's block, as changed by the flags.
func (f *sweepFlags) sweepOf(c *cobra.Command, scenario *config.Scenario) (*experiment.Sweep, error) {
	sweep, err := experiment.NewSweep(scenario)
	mistakes := []error{err}
	var axes experiment.Axes
	for _, text := range f.vary {
		axis, err := experiment.ParseAxis("--vary "+text, text)
		axes = append(axes, axis)
		mistakes = append(mistakes, err)
	}
	if f.listsSchemes {
		schemes, err := experiment.ParseSchemes("--brokering", f.schemes)
		axes = append(axes, schemes)
		mistakes = append(mistakes, err)
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	sweep.Vary(axes)
	sweep.Labels = f.labels
	for _, text := range f.overrides {
		if path, _, _ := strings.Cut(text, "="); sweep.Overwrites(path) != "" {
			return nil, config.Invalidf("--set "+text,
				"the sweep varies %s, so this would be lost; give the value with --vary, or in --brokering", sweep.Overwrites(path))
		}
	}
	if c.Flag("seeds").Changed {
		sweep.Seeds = int(f.seeds)
	}
	if c.Flag("job-files").Changed {
		sweep.JobFiles = f.jobFiles
	}
	if c.Flag("baseline").Changed {
		sweep.Baseline = f.baseline
		sweep.BaselineSource = "--baseline " + f.baseline
	}
	return sweep, nil
}

func (f *sweepFlags) run(
	c *cobra.Command, path string, scenario *config.Scenario, options experiment.Options,
) (*experiment.Outcome, error) {
	sweep, err := f.sweepOf(c, scenario)
	if err != nil {
		return nil, err
	}
	if f.dir != "" {
		return sweep.Run(c.Context(), options, nil)
	}
	// The folder has no time in its name, so that the same command finds it again. Only taking its lock shows that
	// no other sweep is at work there.
	busy := map[string]bool{}
	for {
		outcome, err := sweep.Run(c.Context(), options, func(continues func(string) bool) (_ string, err error) {
			f.dir, err = numberedDir(path, "-sweep", func(dir string) bool { return !busy[dir] && continues(dir) })
			return f.dir, err
		})
		if !errors.As(err, new(results.BusyError)) {
			return outcome, err
		}
		busy[f.dir] = true
	}
}

func (a *app) sweepLines(o *experiment.Outcome) []string {
	const most = 60
	t := report.SweepTable(o)
	if len(t.Rows) > most {
		t.Note += fmt.Sprintf(" These are the first %d of %d rows; summary.csv has all.", most, len(t.Rows))
		t.Rows = t.Rows[:most]
	}
	runs := fmt.Sprintf("Runs\t%d simulated, %d kept from before", o.Tally.Simulated, o.Tally.Kept)
	if o.Tally.Failed > 0 {
		runs += fmt.Sprintf(", %d failed", o.Tally.Failed)
	}
	return append(a.outcomeLines(t, o), runs)
}
