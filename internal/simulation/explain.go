package simulation

import (
	"context"
	"time"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation/external"
	"github.com/gridweave/gridweave/internal/story"
)

// Explain runs a scenario with a watch on one job, which is named as in "w0!12". It keeps no files.
func Explain(ctx context.Context, scenario *config.Scenario, job string, options Options) (*story.Story, error) {
	options.Shards = 1 // the watch is shared by all actors
	s, err := prepare(external.Forbid(ctx, "explain"), scenario, options)
	if err != nil {
		return nil, err
	}
	release, err := s.reserveMemory(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	s.watch = story.NewWatch(&s.grid, job)
	summary, err := s.run(ctx, results.Discard{}, time.Now())
	if err != nil {
		return nil, err
	}
	told := s.watch.Story(summary.Digest)
	if told == nil {
		return nil, config.Invalidf(job, "there is no such job; name one as its workload, \"!\" and its id")
	}
	return told, nil
}
