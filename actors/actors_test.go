package actors

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/tools/toy"
)

func discard(*clock.Entry) error { return nil }

func TestParallelShardsGiveTheSerialTranscript(t *testing.T) {
	game := toy.Game{Seed: 1, Players: 3000, Passes: 20}
	var want []clock.Entry
	for _, shards := range []int{1, 2, 5} {
		var got []clock.Entry
		stats, err := Run(t.Context(), Model{Layout: game.Layout(shards), Build: game.Build, Sink: func(e *clock.Entry) error {
			got = append(got, *e)
			return nil
		}}, zap.NewNop())
		if err != nil {
			t.Fatal(err)
		}
		if shards > 1 && runtime.GOMAXPROCS(0) > 1 && stats.ParallelEvents == 0 {
			t.Fatalf("%d events in %d windows: none ran in parallel", stats.Events, stats.Windows)
		}
		if shards == 1 {
			want = got
		} else if !slices.Equal(got, want) {
			t.Errorf("the transcript differs on %d shards", shards)
		}
	}
}

// hooked calls a function before each step of the actor that it wraps.
type hooked struct {
	clock.Actor
	hook func()
}

func (m hooked) Step(c *clock.Context, inbox []clock.Event) {
	m.hook()
	m.Actor.Step(c, inbox)
}

func modelWithHookOnPlayer3(hook func()) Model {
	game := toy.Game{Seed: 1, Players: 6, Passes: 1000}
	return Model{Layout: game.Layout(2), Build: func(ids []clock.ActorID) []clock.Actor {
		players := game.Build(ids)
		if i := slices.Index(ids, 3); i >= 0 {
			players[i] = hooked{players[i], hook}
		}
		return players
	}, Sink: discard}
}

func TestAStepRunsInsideThreeActors(t *testing.T) {
	var stack string
	if _, err := Run(t.Context(), modelWithHookOnPlayer3(func() { stack = string(debug.Stack()) }), zap.NewNop()); err != nil {
		t.Fatal(err)
	}
	frames := []string{
		"(*hosted).Receive", "(*shard).Receive", "(*coordinator).Receive", "(*actorContext).InvokeUserMessage",
	}
	for _, frame := range frames {
		if !strings.Contains(stack, frame) {
			t.Errorf("no %s in\n%s", frame, stack)
		}
	}
}

func TestAPanicFailsTheRunAndNothingIsRestarted(t *testing.T) {
	steps := 0
	_, err := Run(t.Context(), modelWithHookOnPlayer3(func() {
		steps++
		if steps == 5 {
			panic("dropped the ball")
		}
	}), zap.NewNop())
	failure, ok := errors.AsType[*clock.Failure](err)
	if !ok || failure.Actor != "player-3" || failure.Cause != "panic: dropped the ball" || steps != 5 {
		t.Errorf("error %v after %d steps", err, steps)
	}
}

func TestAPanicOutsideTheModelFailsTheRun(t *testing.T) {
	building, writing := modelWithHookOnPlayer3(func() {}), modelWithHookOnPlayer3(func() {})
	building.Build = func([]clock.ActorID) []clock.Actor { panic("no luck") }
	writing.Sink = func(*clock.Entry) error { panic("no luck") }
	for _, model := range []Model{building, writing} {
		if _, err := Run(t.Context(), model, zap.NewNop()); err == nil || !strings.Contains(err.Error(), "no luck") {
			t.Errorf("error %v", err)
		}
	}
}

// The sink is far slower than the shards, so the backlog reaches its bound.
func TestASlowSinkHoldsTheShardsBackAndItsErrorEndsTheRun(t *testing.T) {
	const failAt = 3 * maxBacklog * batchEntries
	game, full := toy.Game{Seed: 1, Players: 3000, Passes: 1_000_000}, errors.New("the disk is full")
	taken, last := 0, clock.Time(0)
	stats, err := Run(t.Context(), Model{Layout: game.Layout(4), Build: game.Build, Sink: func(e *clock.Entry) error {
		taken++
		if taken%64 == 0 {
			time.Sleep(50 * time.Microsecond)
		}
		if e.At < last {
			t.Errorf("an entry of %v follows one of %v", e.At, last)
		}
		last = e.At
		if taken == failAt {
			return full
		}
		return nil
	}}, zap.NewNop())
	if !errors.Is(err, full) || taken != failAt || stats.Events > 3*failAt {
		t.Errorf("error %v after %d entries and %d events", err, taken, stats.Events)
	}
}

func TestCancellingStopsTheRunAtOnce(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	steps := 0
	_, err := Run(ctx, modelWithHookOnPlayer3(func() {
		steps++
		cancel()
	}), zap.NewNop())
	if !errors.Is(err, context.Canceled) || steps != 1 {
		t.Errorf("error %v after %d steps", err, steps)
	}
}
