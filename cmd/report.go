package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/results/report"
)

// reportMode is the value of --report.
type reportMode string

const (
	auto   reportMode = "auto"
	always reportMode = "always"
	never  reportMode = "never"
)

func (w reportMode) MarshalText() ([]byte, error) { return []byte(w), nil }

func (w *reportMode) UnmarshalText(text []byte) error {
	*w = reportMode(text)
	if *w != auto && *w != always && *w != never {
		return errors.New("use auto, always or never")
	}
	return nil
}

// takesFolder makes a command require a results folder, and then the further arguments that are named.
func takesFolder(c *cobra.Command, further ...string) *cobra.Command {
	c.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1+len(further) {
			return fmt.Errorf("give %s, not %d arguments", c.Use[len(c.Name())+1:], len(args))
		}
		return nil
	}
	c.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	return c
}

func (a *app) reportCommand() *cobra.Command {
	var options report.Options
	var quiet bool
	c := takesFolder(&cobra.Command{
		Use:     "report DIR",
		Short:   "Write report.html, with its figures and tables, for a run, a comparison or a sweep",
		Example: "  gridweave report out\n  gridweave report out --nodes site-0,site-5 --from 2d --to 3d",
		RunE: func(c *cobra.Command, args []string) error {
			stored, err := writeReport(c, args[0], options)
			if err != nil || quiet {
				return err
			}
			if damage := stored.DamagedRuns(); len(damage) > 0 {
				first, _, _ := strings.Cut(damage[0].Error(), "\n")
				a.printToStderr("notice: the sweep keeps " + human.Count(len(damage), "damaged run") +
					", which the report does not read; the first fault is in " + first)
			}
			return a.print([]string{"Wrote " + stored.Path(results.ReportFile) + ", with its figures and tables beside it."})
		},
	})
	duration := func(into **clock.Duration) func(string) error {
		return func(text string) error {
			*into = new(clock.Duration)
			return (*into).UnmarshalText([]byte(text))
		}
	}
	c.Flags().StringSliceVar(&options.Nodes, "nodes", nil, "draw Gantt charts of these `NAMES` (default: up to 16)")
	c.Flags().Func("from", "begin the Gantt charts at this `TIME` after the first submission", duration(&options.From))
	c.Flags().Func("to", "end them at this `TIME`", duration(&options.To))
	c.Flags().StringSliceVar(&options.Measures, "measures", nil,
		"chart these `MEASURES` of a comparison or a sweep, as in mean_wait,utilisation")
	addLabelFlag(c, &options.Labels)
	c.Flags().BoolVarP(&quiet, "quiet", "q", false, "print only errors")
	return c
}

func writeReport(c *cobra.Command, dir string, options report.Options) (*results.Stored, error) {
	stored, unlock, err := results.OpenForReport(dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return stored, report.Write(c.Context(), stored, options)
}
