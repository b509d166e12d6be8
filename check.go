package gridweave

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/results"
)

// An Overview is the size of a scenario's grid and of its work.
type Overview struct {
	Scenario *configs.Resolved
	Inputs   []results.Input // the traces
	Hosts    int64
	Cores    int64

	Jobs int64          // not counting skipped records
	Span clock.Duration // from the first submission to the last
	// NodeLoads is the work submitted at each node over what it could do while it submits, and Load
	// their mean, weighted by capacity. They are nil and 0 if the span is 0.
	Load      float64
	NodeLoads []float64
}

// Check finds what [Run] would refuse in a scenario, and goes through its jobs without simulating.
func Check(ctx context.Context, scenario *configs.Scenario, options Options) (*Overview, error) {
	s, err := prepare(ctx, scenario, options)
	if err != nil {
		return nil, err
	}
	survey, err := s.workloads.Survey(ctx, &s.grid)
	if err != nil {
		return nil, err
	}
	o := &Overview{
		Scenario: s.scenario, Inputs: results.InputsOf(s.workloads),
		Jobs: survey.Jobs, Span: survey.Last.Sub(survey.First),
	}
	if survey.TooLarge > 0 {
		s.notify(fmt.Sprintf("%d of the %d jobs fit on no node; they will be rejected, and the load leaves them out", survey.TooLarge, survey.Jobs))
	}
	var demand, capacity float64
	for i, spec := range s.grid.Specs {
		o.Hosts, o.Cores = o.Hosts+int64(spec.Hosts), o.Cores+int64(spec.Capacity())
		if o.Span > 0 {
			own, span := float64(float64(spec.Capacity())*spec.Speed), cmp.Or(survey.Until[i].Sub(survey.First), o.Span)
			demand, capacity = demand+survey.Work[i]/span.Seconds(), capacity+own
			o.Load, o.NodeLoads = demand/capacity, append(o.NodeLoads, survey.Work[i]/span.Seconds()/own)
		}
	}
	return o, nil
}
