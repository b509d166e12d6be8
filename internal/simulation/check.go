package simulation

import (
	"cmp"
	"context"
	"fmt"
	"math"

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
	// NodeLoads is the work submitted at each node over what it could do while it submits. Load is that of the whole
	// grid, and ResourceLoads that of each of the scenario's resources. A node counts only while it is present.
	// The lists are nil and Load is 0 if the span is 0.
	// A load is NaN if no node that could bear it is present in the span.
	Load          float64
	NodeLoads     []float64
	ResourceLoads []float64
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
	if survey.Span <= 0 {
		return survey, nil
	}
	var cores offeredLoad
	resources := make([]offeredLoad, len(s.scenario.ResourceNames))
	for i, spec := range s.grid.Specs {
		seconds := cmp.Or(jobs.Until[i].Sub(jobs.First), survey.Span).Seconds()
		presentShare := float64(results.PresentBetween(spec, jobs.First, jobs.Last)) / float64(survey.Span)
		own := offeredLoad{jobs.Work[i] / seconds, float64(float64(spec.Capacity()) * spec.Speed * presentShare)}
		survey.NodeLoads = append(survey.NodeLoads, own.ratio())
		cores.add(own.demand, own.capacity)
		for k, resource := range spec.Resources {
			resources[k].add(jobs.ResourceWork[i][k]/seconds, float64(float64(resource.Count)*spec.Speed*presentShare))
		}
	}
	survey.Load = cores.ratio()
	for _, load := range resources {
		survey.ResourceLoads = append(survey.ResourceLoads, load.ratio())
	}
	return survey, nil
}

// An offeredLoad sums up how many cores, or how many of a resource, the jobs ask for and the nodes have, at speed 1.
type offeredLoad struct {
	demand, capacity float64
}

func (l *offeredLoad) add(demand, capacity float64) {
	l.demand += demand
	l.capacity += capacity
}

func (l *offeredLoad) ratio() float64 {
	if l.capacity == 0 {
		return math.NaN()
	}
	return l.demand / l.capacity
}

// Jobs lists all that the workloads submit, in submit order.
func (o *Overview) Jobs(ctx context.Context) ([]workload.Job, error) {
	const most = 100_000_000
	if o.simulation.workloads.ExpectedJobs() > most {
		return nil, o.Scenario.Errorf("workloads", "more than %d jobs are too many to list; ask for fewer", most)
	}
	return o.simulation.workloads.Jobs(ctx, o.Scenario.Names)
}
