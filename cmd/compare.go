package cmd

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results/report"
)

func (a *app) compareCommand() *cobra.Command {
	var flags simulationFlags
	var schemes, baseline string
	var labels []string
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
					e, err := experiment.Comparison(scenario, schemes, baseline, int(seeds), labels...)
					if err != nil {
						return nil, err
					}
					return experiment.Run(c.Context(), e, options)
				},
				describe: func(o *experiment.Outcome) []string {
					return a.outcomeLines(report.ComparisonTable(o), o)
				},
			})
		},
	}
	flags.addTo(c)
	c.Flags().StringVar(&schemes, "brokering", experiment.DefaultSchemes,
		"the `SCHEMES`, each with any settings, as in subgrid:radius=2")
	c.Flags().StringVar(&baseline, "baseline", "", "take differences from this `SCHEME` (default: the first)")
	c.Flags().Var(smallFlag(&seeds, 1), "seeds", "run `N` seeds, counted from the scenario's")
	addLabelFlag(c, &labels)
	return c
}

func addLabelFlag(c *cobra.Command, into *[]string) {
	c.Flags().StringArrayVar(into, "label", nil,
		"name a scheme, a varied path or a value in tables and figures: `'NAME as TEXT'` (repeatable)")
}

// outcomeLines is an experiment's table, in blocks that fit the terminal, and then its verdict.
func (a *app) outcomeLines(t *report.Table, o *experiment.Outcome) (lines []string) {
	blocks := t.Blocks(a.tableWidth())
	last := blocks[len(blocks)-1]
	for _, block := range blocks[:len(blocks)-1] {
		lines = slices.Concat(lines, tableLines(block.Header), tableLines(block.Rows...), []string{""})
	}
	last.Note = strings.TrimSpace(t.Note + " " + o.Glossary())
	return append(lines, experimentLines(last, o.Verdict)...)
}

// tableWidth returns the width of the terminal, or a usual one if the output goes elsewhere.
func (a *app) tableWidth() int {
	if file, ok := a.stdout.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	return 120
}
