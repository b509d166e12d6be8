package simulation

import (
	"context"
	"errors"
	"time"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/story"
)

// Transcribe runs a scenario and lists its messages, starts, ends and outages. It keeps no files. It fails at a
// message that could not cross to a worker, which an ordinary run in one process would let pass.
func Transcribe(ctx context.Context, scenario *config.Scenario, options Options) (string, error) {
	s, release, err := prepareWatched(ctx, "a transcript", scenario, options)
	if err != nil {
		return "", err
	}
	defer release()
	codec, err := wire.New(s.wireTypes()...)
	if err != nil {
		return "", err
	}
	s.transcript = story.NewTranscript(&s.grid, s.transcriptName, s.scenario.Relays, story.Everything, story.Unlimited)
	s.transcript.Check = func(m clock.Message) error {
		_, err := codec.Append(nil, m)
		return err
	}
	if _, err := s.transcribe(ctx); err != nil {
		return "", err
	}
	return s.transcript.String(), nil
}

// A Query asks for some of a run's lines.
type Query struct {
	story.Selection
	Names     []string // those that give the selection its actors; nil for all
	MostLines int      // how many are worth keeping; 0 for as many as fit in memory
}

// Messages runs a scenario and lists what a query selects. It keeps no files. If an actor fails, the error comes with
// the listing of the run until then.
func Messages(ctx context.Context, scenario *config.Scenario, query Query, options Options) (*story.Listing, error) {
	s, release, err := prepareWatched(ctx, "messages", scenario, options)
	if err != nil {
		return nil, err
	}
	defer release()
	if query.Actors, err = s.findActors(query.Names); err != nil {
		return nil, err
	}
	room := story.Unlimited
	if query.MostLines > 0 {
		room.Lines = query.MostLines
	}
	if limit := options.MemoryLimit; limit != nil {
		room.Bytes = (limit.bytes - s.estimateMemory().Total()) / 3 // The rest is for garbage and for errors in the estimate.
	}
	s.transcript = story.NewTranscript(&s.grid, s.transcriptName, s.scenario.Relays, query.Selection, room)
	summary, err := s.transcribe(ctx)
	if _, failed := errors.AsType[*clock.Failure](err); failed {
		return s.transcript.Listing(), err
	} else if err != nil {
		return nil, err
	}
	listing := s.transcript.Listing()
	listing.Digest = summary.Digest
	return listing, nil
}

// transcribe runs a simulation whose transcript has been set.
func (s *simulation) transcribe(ctx context.Context) (*results.Summary, error) {
	if s.script != nil {
		s.script.OnPrint = s.transcript.Print
	}
	if s.outages != nil {
		s.outages.OnLoss = s.transcript.Lost
		s.outages.OnDelay = s.transcript.Delayed
	}
	summary, err := s.run(ctx, results.Discard{}, time.Now())
	if s.outages != nil && ctx.Err() == nil {
		s.transcript.Outages(s.failures(nil).Outages, s.parts)
	}
	return summary, err
}
