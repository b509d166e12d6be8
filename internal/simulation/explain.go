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
	s, release, err := prepareWatched(ctx, "explain", scenario, options)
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

// prepareWatched prepares a run whose actors all share a watch or a transcript, and reserves its memory. Purpose is
// what errors call the run.
func prepareWatched(
	ctx context.Context, purpose string, scenario *config.Scenario, options Options,
) (s *simulation, release func(), err error) {
	options.Shards = 1
	if s, err = prepare(external.Forbid(ctx, purpose), scenario, options); err != nil {
		return nil, nil, err
	}
	release, err = s.reserveMemory(ctx)
	return s, release, err
}
