package workload

import (
	"context"

	"github.com/gridweave/gridweave/clock"
)

// A Survey measures the jobs that a run would be given.
type Survey struct {
	Jobs        int64
	First, Last clock.Time // submissions
	Work        []float64  // by origin: core-seconds at speed 1, cut at the estimates
}

// Survey goes through every job.
func (s *Set) Survey(ctx context.Context) (Survey, error) {
	survey := Survey{First: s.Began, Work: make([]float64, len(s.specs))}
	for node := range s.specs {
		for _, w := range s.workloads {
			next := w.stream(clock.ActorID(node))
			if next == nil {
				continue
			}
			for r := next(); r != nil; r = next() {
				if survey.Jobs++; survey.Jobs%(1<<16) == 0 && ctx.Err() != nil {
					return survey, ctx.Err()
				}
				survey.Last = max(survey.Last, r.submit)
				survey.Work[node] += float64(float64(r.cores) * min(r.runTime, r.estimate).Seconds())
			}
		}
	}
	return survey, nil
}
