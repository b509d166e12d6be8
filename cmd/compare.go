package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results/report"
)

func (a *app) compareCommand() *cobra.Command {
	var flags simulationFlags
	var schemes, baseline string
	seeds := uint16(defaultSeeds)
	c := &cobra.Command{
		Use:   "compare SCENARIO",
		Short: "Run the same workloads under several brokering schemes and seeds, and say which is better",
		Example: "  gridweave compare torus.yaml\n" +
			"  gridweave compare torus.yaml --brokering subgrid:radius=1,subgrid:radius=2 --seeds 10",
		RunE: func(c *cobra.Command, args []string) error {
			setsKind := func(override string) bool { return strings.HasPrefix(override, "brokering.kind=") }
			if i := slices.IndexFunc(flags.overrides, setsKind); i >= 0 {
				return config.Invalidf("--set "+flags.overrides[i],
					"compare sets the kind itself; list the schemes with --brokering")
			}
			return simulate(a, c, args[0], &flags, task[experiment.Outcome]{
				unit: "jobs",
				run: func(scenario *config.Scenario, options experiment.Options) (*experiment.Outcome, error) {
					e, err := experiment.Comparison(scenario, schemes, baseline, int(seeds))
					if err != nil {
						return nil, err
					}
					return experiment.Run(c.Context(), e, options)
				},
				describe: func(o *experiment.Outcome) []string {
					return experimentLines(report.ComparisonTable(o), o.Verdict)
				},
			})
		},
	}
	flags.addTo(c)
	c.Flags().StringVar(&schemes, "brokering", experiment.DefaultSchemes,
		"the `SCHEMES`, each with any settings, as in subgrid:radius=2")
	c.Flags().StringVar(&baseline, "baseline", "", "take differences from this `SCHEME` (default: the first)")
	c.Flags().Var(smallFlag(&seeds, 1), "seeds", "run `N` seeds, counted from the scenario's")
	return c
}
