package cmd

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/simulation"
)

func (a *app) checkCommand() *cobra.Command {
	var input scenarioFlags
	c := &cobra.Command{
		Use:   "check SCENARIO",
		Short: "Validate a scenario and its traces, and print the grid's size and offered load",
		RunE: func(c *cobra.Command, args []string) error {
			o, err := a.check(c, &input, args[0])
			if err != nil {
				return err
			}
			survey, err := o.Survey(c.Context())
			if err != nil {
				return err
			}
			return a.print([]string{
				args[0] + " is valid.",
				fmt.Sprintf("Grid\t%s, %s, %s",
					human.Count(len(o.Scenario.Names), "node"), human.Count(o.Hosts, "host"), human.Count(o.Cores, "core")),
				"Topology\t" + o.Scenario.Topology.Kind,
				"Brokering\t" + o.Scenario.Brokering.Kind,
				fmt.Sprintf("Workload\t%s, submitted over %s",
					human.Count(survey.Jobs, "job"), human.Span(survey.Span.Seconds())),
				"Offered load\t" + describeLoad(survey, o.Scenario.Names),
			})
		},
	}
	input.addTo(c)
	return c
}

func (a *app) check(c *cobra.Command, input *scenarioFlags, path string) (*simulation.Overview, error) {
	status := a.newStatus(false)
	scenario, err := input.load(c, path, status)
	if err != nil {
		return nil, err
	}
	options := simulation.Options{Catalog: a.catalog, Log: a.log, Notice: status.notice}
	return simulation.Check(c.Context(), scenario, options)
}

func describeLoad(o *simulation.Survey, names []string) string {
	switch len(o.NodeLoads) {
	case 0:
		return "not defined, as all the jobs are submitted at once"
	case 1:
		return human.Figure(o.Load)
	}
	at := func(load float64) string {
		return human.Figure(load) + " at " + names[slices.Index(o.NodeLoads, load)]
	}
	return fmt.Sprintf("%s, from %s to %s", human.Figure(o.Load), at(slices.Min(o.NodeLoads)), at(slices.Max(o.NodeLoads)))
}
