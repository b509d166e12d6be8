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
	var output outputFlags
	c := &cobra.Command{
		Use:   "check SCENARIO",
		Short: "Validate a scenario and its traces, and print the grid's size, offered load and memory",
		RunE: func(c *cobra.Command, args []string) error {
			o, err := a.check(c, &input, args[0])
			if err != nil {
				return err
			}
			survey, err := o.Survey(c.Context())
			if err != nil {
				return err
			}
			if err := a.memoryLimit().Admit(o.Memory.Total()); err != nil {
				a.newStatus(false).notice(err.Error())
			}
			result := checked{
				Nodes: len(o.Scenario.Names), Hosts: o.Hosts, Cores: o.Cores,
				Topology: o.Scenario.Topology.Kind, Brokering: o.Scenario.Brokering.Kind,
				Jobs: survey.Jobs, Span: survey.Span.Seconds(), Memory: int64(o.Memory.Total()), MemoryLimit: int64(a.memory),
			}
			if survey.NodeLoads != nil {
				result.Load = &survey.Load
			}
			return show(a, output, &result, func() []string { return a.checkLines(args[0], o, survey) })
		},
	}
	input.addTo(c)
	c.Flags().BoolVar(&output.json, "json", false, "print the result as JSON")
	return c
}

// checked is what "check --json" prints.
type checked struct {
	Nodes       int      `json:"nodes"`
	Hosts       int64    `json:"hosts"`
	Cores       int64    `json:"cores"`
	Topology    string   `json:"topology"`
	Brokering   string   `json:"brokering"`
	Jobs        int64    `json:"jobs"`
	Span        float64  `json:"submit_span_s"`
	Load        *float64 `json:"offered_load"` // nil if all the jobs are submitted at once
	Memory      int64    `json:"memory_bytes"`
	MemoryLimit int64    `json:"memory_limit_bytes"`
}

func (a *app) checkLines(path string, o *simulation.Overview, survey *simulation.Survey) []string {
	return []string{
		path + " is valid.",
		fmt.Sprintf("Grid\t%s, %s, %s",
			human.Count(len(o.Scenario.Names), "node"), human.Count(o.Hosts, "host"), human.Count(o.Cores, "core")),
		"Topology\t" + o.Scenario.Topology.Kind,
		"Brokering\t" + o.Scenario.Brokering.Kind,
		fmt.Sprintf("Workload\t%s, submitted over %s", human.Count(survey.Jobs, "job"), human.Span(survey.Span.Seconds())),
		"Offered load\t" + describeLoad(survey, o.Scenario.Names),
		fmt.Sprintf("Memory\tabout %s, of %s here", simulation.FormatMemory(o.Memory.Total()), simulation.FormatMemory(a.memory)),
	}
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
