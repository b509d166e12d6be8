package cmd

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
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
				result.Load = definedLoad(survey.Load)
			}
			result.Resources = checkResources(o, survey)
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
	Load        *float64 `json:"offered_load"` // nil if all the jobs are submitted at once, or no node is present then
	Memory      int64    `json:"memory_bytes"`
	MemoryLimit int64    `json:"memory_limit_bytes"`

	Resources []checkedResource `json:"resources"`
}

type checkedResource struct {
	Name string   `json:"name"`
	Load *float64 `json:"offered_load"`
}

func checkResources(o *simulation.Overview, survey *simulation.Survey) []checkedResource {
	all := []checkedResource{}
	for k, name := range o.Scenario.ResourceNames {
		all = append(all, checkedResource{Name: name})
		if survey.ResourceLoads != nil {
			all[k].Load = definedLoad(survey.ResourceLoads[k])
		}
	}
	return all
}

func definedLoad(load float64) *float64 {
	if math.IsNaN(load) {
		return nil
	}
	return &load
}

func (a *app) checkLines(path string, o *simulation.Overview, survey *simulation.Survey) []string {
	lines := []string{
		path + " is valid.",
		fmt.Sprintf("Grid\t%s, %s, %s",
			human.Count(len(o.Scenario.Names), "node"), human.Count(o.Hosts, "host"), human.Count(o.Cores, "core")),
		"Topology\t" + o.Scenario.Topology.Kind,
		"Brokering\t" + results.SchemeTitle(o.Scenario.Brokering.Kind, o.Inputs),
		fmt.Sprintf("Workload\t%s, submitted over %s", human.Count(survey.Jobs, "job"), human.Span(survey.Span.Seconds())),
		"Offered load\t" + describeLoad(survey, o.Scenario.Names),
	}
	for k, load := range survey.ResourceLoads {
		text := human.Figure(load)
		if math.IsNaN(load) {
			text = "not defined, as no node has any while the jobs are submitted"
		}
		lines = append(lines, "  of "+o.Scenario.ResourceNames[k]+"\t"+text)
	}
	return append(lines,
		fmt.Sprintf("Memory\tabout %s, of %s here", simulation.FormatMemory(o.Memory.Total()), simulation.FormatMemory(a.memory)))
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
	switch {
	case math.IsNaN(o.Load):
		return "not defined, as no node is present while the jobs are submitted"
	case len(o.NodeLoads) == 0:
		return "not defined, as all the jobs are submitted at once"
	case len(o.NodeLoads) == 1:
		return human.Figure(o.Load)
	}
	at := func(load float64) string {
		return human.Figure(load) + " at " + names[slices.Index(o.NodeLoads, load)]
	}
	defined := slices.DeleteFunc(slices.Clone(o.NodeLoads), math.IsNaN) // the grid's load is, so some node's is
	return fmt.Sprintf("%s, from %s to %s", human.Figure(o.Load), at(slices.Min(defined)), at(slices.Max(defined)))
}
