package endtoend

import (
	"context"
	"testing"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/actors"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/internal/simulation"
)

func overTheWire[T any](codec *wire.Codec, value T) T {
	return must(codec.Decode(must(codec.Append(nil, value)))).(T)
}

// A serialisingActor gives an actor all its messages as another process would get them.
type serialisingActor struct {
	clock.Actor
	codec *wire.Codec
}

func (d serialisingActor) Step(c *clock.Context, inbox []clock.Event) {
	for i := range inbox {
		inbox[i].Message = overTheWire(d.codec, inbox[i].Message)
	}
	d.Actor.Step(c, inbox)
}

// digestOverTheWire fails if a type of message or record is not declared, or cannot cross whole.
func digestOverTheWire(t *testing.T, scenario *configs.Scenario) string {
	t.Helper()
	engine := func(ctx context.Context, model simulation.Model) (simulation.Stats, error) {
		codec := must(wire.New(model.Types...))
		build, sink := model.Build, model.Sink
		model.Layout, _ = model.Divide(1)
		model.Build = func(ids []clock.ActorID) []clock.Actor {
			built := build(ids)
			for i := range built {
				built[i] = serialisingActor{built[i], codec}
			}
			return built
		}
		model.Sink = func(e *clock.Entry) error {
			return sink(&clock.Entry{At: e.At, Actor: e.Actor, Record: overTheWire(codec, e.Record)})
		}
		stats, err := actors.Run(ctx, model.Model, zap.NewNop())
		return simulation.Stats{Stats: stats}, err
	}
	options := simulation.Options{Catalog: catalogWith(), Engine: engine}
	summary, err := simulation.Run(t.Context(), (*config.Scenario)(scenario), options)
	if err != nil {
		t.Fatal(err)
	}
	return summary.Digest
}
