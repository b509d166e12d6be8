package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/results/report"
	"github.com/gridweave/gridweave/internal/simulation"
)

// largeRun is the number of jobs above which reading them back for a report takes noticeable time.
const largeRun = 200_000

func (a *app) runCommand() *cobra.Command {
	var flags simulationFlags
	c := &cobra.Command{
		Use:     "run SCENARIO",
		Short:   "Simulate a scenario, print a summary and write a results folder",
		Example: "  gridweave run torus.yaml\n  gridweave run torus.yaml --set brokering.kind=local -o results/local",
		RunE: func(c *cobra.Command, args []string) error {
			return simulate(a, c, args[0], &flags, task[results.Summary]{
				unit: "jobs",
				run: func(scenario *config.Scenario, options experiment.Options) (*results.Summary, error) {
					if options.Workers != nil {
						return options.Workers.RunPartitioned(c.Context(), scenario, options.Options)
					}
					return simulation.Run(c.Context(), scenario, options.Options)
				},
				describe: func(s *results.Summary) []string {
					return append(tableLines(report.SummaryTable(s).Rows...),
						"Engine\t"+describeEngine(s.Engine, s.Workers), "Digest\t"+s.Digest[:16])
				},
				isLarge: func(s *results.Summary) bool { return s.Jobs.Read > largeRun },
			})
		},
	}
	flags.addTo(c)
	return c
}

func describeEngine(e *results.Engine, workers int) string {
	text := human.Count(e.Events, "event") + " on " + human.Count(e.Shards, "shard")
	if workers > 0 {
		return text + fmt.Sprintf(" of %s, %s to a window",
			human.Count(workers, "worker"), human.Figure(e.EventsPerWindow))
	}
	if e.Shards > 1 {
		text += fmt.Sprintf(", %s to a window, %s of them in parallel",
			human.Figure(e.EventsPerWindow), human.Percent(e.ParallelShare))
	}
	return text
}
