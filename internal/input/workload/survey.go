package workload

import (
	"context"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A Survey measures the jobs that a run would be given.
type Survey struct {
	Jobs        int64
	TooLarge    int64      // the jobs that no node can hold; their work is left out
	First, Last clock.Time // the first and the last submission

	// These are indexed by the node at which the jobs are submitted.
	Work  []float64    // core-seconds at speed 1, cut at the estimates
	Until []clock.Time // Last, or the node's own last submission if a model gives it a fixed number of jobs

	ResourceWork [][nodes.MaxResources]float64 // like Work, for each named resource; nil if the grid has none
}

// Survey goes through every job.
func (s *Set) Survey(ctx context.Context, grid *nodes.Grid) (Survey, error) {
	survey := Survey{First: s.Began, Work: make([]float64, len(s.specs)), Until: make([]clock.Time, len(s.specs))}
	if len(s.specs) > 0 && s.specs[0].NeedsOf != nil {
		survey.ResourceWork = make([][nodes.MaxResources]float64, len(s.specs))
	}
	runsDry := make([]bool, len(s.specs))
	for i, w := range s.workloads {
		m, isModel := w.(*model)
		for node := range s.specs {
			if next := w.stream(clock.ActorID(node)); next != nil {
				runsDry[node] = runsDry[node] || isModel && m.settings.Jobs != nil && m.held == nil
				if err := survey.add(ctx, grid, int32(i), next); err != nil {
					return survey, err
				}
			}
		}
	}
	for node, dry := range runsDry {
		if !dry {
			survey.Until[node] = survey.Last
		}
	}
	return survey, nil
}

func (s *Survey) add(ctx context.Context, grid *nodes.Grid, workload int32, next stream) error {
	for r, _ := next(); r != nil; r, _ = next() {
		s.Jobs++
		if s.Jobs%(1<<16) == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		s.Last = max(s.Last, r.submit)
		s.Until[r.node] = max(s.Until[r.node], r.submit)
		key := nodes.Key{Submit: r.submit, Workload: workload, Position: r.position}
		if !grid.CanHold(&nodes.Request{Key: key, Cores: int(r.cores), Memory: r.memory}) {
			s.TooLarge++
			continue
		}
		seconds := min(r.runTime, r.estimate).Seconds()
		s.Work[r.node] += float64(float64(r.cores) * seconds)
		if s.ResourceWork != nil {
			for k, count := range grid.Specs[r.node].NeedsOf(key) {
				s.ResourceWork[r.node][k] += float64(float64(count) * seconds)
			}
		}
	}
	return nil
}

// SubmitsAtOnce reports whether all of a node's jobs are submitted at one instant.
func (s *Set) SubmitsAtOnce(node clock.ActorID) bool {
	if s.atOnce != nil {
		return s.atOnce[node]
	}
	jobs := s.Source(node)
	first := jobs.Next()
	for j := first; j != nil; j = jobs.Next() {
		if j.Submit != first.Submit {
			return false
		}
	}
	return true
}
