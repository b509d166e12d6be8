package gridweave

import (
	"context"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
)

// An Overview is the size of a scenario's grid and of its work.
type Overview struct {
	Nodes     int
	Hosts     int64
	Cores     int64
	Topology  string
	Brokering string

	Jobs int64          // not counting skipped records
	Span clock.Duration // from the first submission to the last
	// Load is the work submitted over what the grid could do in the span, and NodeLoads the same
	// for each node and its own jobs. They are 0 and nil if the span is 0.
	Load      float64
	NodeLoads []float64
	NodeNames []string
}

// Check finds what [Run] would refuse in a scenario, and goes through its jobs without simulating.
func Check(ctx context.Context, scenario *configs.Scenario, options Options) (*Overview, error) {
	s, err := prepare(ctx, scenario, options)
	if err != nil {
		return nil, err
	}
	survey, err := s.workloads.Survey(ctx)
	if err != nil {
		return nil, err
	}
	o := &Overview{
		Nodes: len(s.grid.Specs), Topology: s.scenario.Topology.Kind, Brokering: s.scenario.Brokering.Kind,
		Jobs: survey.Jobs, Span: survey.Last.Sub(survey.First), NodeNames: s.grid.Names,
	}
	var work, capacity float64
	for i, spec := range s.grid.Specs {
		o.Hosts, o.Cores = o.Hosts+int64(spec.Hosts), o.Cores+int64(spec.Capacity())
		if own := float64(float64(spec.Capacity()) * spec.Speed * o.Span.Seconds()); own > 0 {
			work, capacity = work+survey.Work[i], capacity+own
			o.Load, o.NodeLoads = work/capacity, append(o.NodeLoads, survey.Work[i]/own)
		}
	}
	return o, nil
}
