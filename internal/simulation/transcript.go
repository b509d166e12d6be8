package simulation

import (
	"context"
	"time"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation/external"
	"github.com/gridweave/gridweave/internal/story"
)

// Transcribe runs a scenario and lists its messages, starts, ends and outages. It keeps no files. It fails at a
// message that could not cross to a worker, which an ordinary run in one process would let pass.
func Transcribe(ctx context.Context, scenario *config.Scenario, options Options) (string, error) {
	options.Shards = 1 // the transcript is shared by all actors
	s, err := prepare(external.Forbid(ctx, "a transcript"), scenario, options)
	if err != nil {
		return "", err
	}
	codec, err := wire.New(s.wireTypes()...)
	if err != nil {
		return "", err
	}
	s.transcript = story.NewTranscript(&s.grid, s.transcriptName, func(m clock.Message) error {
		_, err := codec.Append(nil, m)
		return err
	})
	if s.outages != nil {
		s.outages.OnLoss = s.transcript.Lost
	}
	if _, err := s.run(ctx, results.Discard{}, time.Now()); err != nil {
		return "", err
	}
	if failures := s.failures(nil); failures != nil {
		last := s.transcript.Last()
		for part := range s.parts {
			for span := range failures.Outages.Within(part, s.grid.Began, last) {
				s.transcript.Outage(part, span)
			}
		}
	}
	return s.transcript.String(), nil
}
