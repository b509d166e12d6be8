package cmd

import (
	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

func (a *app) runCommand() *cobra.Command {
	var flags simulationFlags
	c := &cobra.Command{
		Use:     "run SCENARIO",
		Short:   "Simulate a scenario, print a summary and write a results folder",
		Example: "  gridweave run torus.yaml\n  gridweave run torus.yaml --set brokering.kind=local -o results/local",
		RunE: func(c *cobra.Command, args []string) error {
			return simulate(a, c, args[0], &flags, func(scenario *configs.Scenario, options gridweave.Options) (*gridweave.Summary, error) {
				return gridweave.Run(c.Context(), scenario, options)
			}, summaryLines)
		},
	}
	flags.addTo(c)
	return c
}
