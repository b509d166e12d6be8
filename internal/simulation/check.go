package simulation

import (
	"cmp"
	"context"
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/results"
)

// An Overview is a checked scenario, and the size of its grid.
type Overview struct {
	Scenario *config.Resolved
	Inputs   []results.Input // the files that it reads
	Hosts    int64
	Cores    int64
	Memory   Memory

	ExpectedJobs int64 // those of the traces and lists, plus the mean for the models

	simulation *simulation
}

// Check finds what [Run] would refuse in a scenario, without simulating. It leaves the memory for the caller to judge.
func Check(ctx context.Context, scenario *config.Scenario, options Options) (*Overview, error) {
	s, err := prepare(ctx, scenario, options)
	if err != nil {
		return nil, err
	}
	o := &Overview{Scenario: s.scenario, Inputs: s.inputs, simulation: s}
	o.Memory = s.estimateMemory()
	o.ExpectedJobs = s.workloads.ExpectedJobs()
	for _, spec := range s.grid.Specs {
		o.Hosts += int64(spec.Hosts)
		o.Cores += int64(spec.Capacity())
	}
	return o, nil
}

// A Survey is the size of a scenario's work.
type Survey struct {
	Jobs int64          // not counting skipped records
	Span clock.Duration // from the first submission to the last
	// NodeLoads is the work submitted at each node over what it could do while it submits, and Load
	// their mean, weighted by capacity. They are nil and 0 if the span is 0.
	Load      float64
	NodeLoads []float64
}

// Survey goes through all the jobs.
func (o *Overview) Survey(ctx context.Context) (*Survey, error) {
	s := o.simulation
	jobs, err := s.surveyJobs(ctx)
	if err != nil {
		return nil, err
	}
	if jobs.TooLarge > 0 {
		s.notify(fmt.Sprintf("%d of the %d jobs fit on no node; they will be rejected, and the load leaves them out",
			jobs.TooLarge, jobs.Jobs))
	}
	survey := &Survey{Jobs: jobs.Jobs, Span: jobs.Last.Sub(jobs.First)}
	var demand, capacity float64
	for i := 0; i < len(s.grid.Specs) && survey.Span > 0; i++ {
		spec := s.grid.Specs[i]
		ownCapacity := float64(float64(spec.Capacity()) * spec.Speed)
		span := cmp.Or(jobs.Until[i].Sub(jobs.First), survey.Span)
		ownDemand := jobs.Work[i] / span.Seconds()
		demand += ownDemand
		capacity += ownCapacity
		survey.Load = demand / capacity
		survey.NodeLoads = append(survey.NodeLoads, ownDemand/ownCapacity)
	}
	return survey, nil
}

// Jobs lists all that the workloads submit, in submit order.
func (o *Overview) Jobs(ctx context.Context) ([]workload.Job, error) {
	const most = 100_000_000
	if o.simulation.workloads.ExpectedJobs() > most {
		return nil, o.Scenario.Errorf("workloads", "more than %d jobs are too many to list; ask for fewer", most)
	}
	return o.simulation.workloads.Jobs(ctx, o.Scenario.Names)
}
