package cmd

import (
	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/input/traces"
)

func (a *app) generateCommand() *cobra.Command {
	var input scenarioFlags
	var output traceOutput
	c := &cobra.Command{
		Use: "generate SCENARIO -o FILE", Short: "Write the jobs that a scenario's workloads submit",
		RunE: func(c *cobra.Command, args []string) error {
			o, err := a.check(c, &input, args[0])
			if err != nil {
				return err
			}
			jobs, err := o.Jobs(c.Context())
			if err != nil {
				return err
			}
			list := traces.List{Jobs: jobs, Sites: o.Scenario.Names, Cores: int(o.Cores), Resources: o.Scenario.ResourceNames}
			return a.writeTrace(&output, list)
		},
	}
	input.addTo(c)
	output.addTo(c)
	return c
}
