package clock_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/tools/toy"
)

// serial runs windows last first, to show that their order does not matter.
type serial []*clock.Shard

func (s serial) Run(windows []*clock.Window) {
	for _, w := range slices.Backward(windows) {
		s[w.Shard].Run(w, nil)
	}
}

func host(layout *clock.Layout, build func([]clock.ActorID) []clock.Actor) (s serial) {
	for i := range layout.Shards() {
		s = append(s, clock.NewShard(layout, i, build(layout.Actors(i))))
	}
	return s
}

func run(layout *clock.Layout, build func([]clock.ActorID) []clock.Actor) (log []clock.Entry, _ clock.Stats, _ error) {
	stats, err := clock.Coordinate(context.Background(), layout, host(layout, build), func(e *clock.Entry) error {
		log = append(log, *e)
		return nil
	})
	return log, stats, err
}

func TestShardsChangeNothing(t *testing.T) {
	for seed := range uint64(200) {
		game := toy.Game{Seed: seed, Players: 7 + int(seed%9), Passes: 1 + int(seed%40)}
		want, wantStats, err := run(game.Layout(1), game.Build)
		if err != nil || len(want) < game.Players*2 {
			t.Fatalf("seed %d: %d records, error %v", seed, len(want), err)
		}
		for _, shards := range []int{2, 3, 7} {
			got, stats, err := run(game.Layout(shards), game.Build)
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d: the transcript differs on %d shards (error %v)", seed, shards, err)
			}
			if stats.Events != wantStats.Events || !maps.Equal(stats.Messages, wantStats.Messages) || stats.CrossShard == 0 {
				t.Fatalf("seed %d on %d shards: %+v, want %+v", seed, shards, stats, wantStats)
			}
		}
	}
}

// script is an actor that first wakes at a given time and then does as it is told.
type script struct {
	first clock.Time
	step  func(c *clock.Context, inbox []clock.Event)
}

func (script) Name() string                                 { return "scripted" }
func (s script) Open(c *clock.Context)                      { c.WakeAt(s.first) }
func (s script) Step(c *clock.Context, inbox []clock.Event) { s.step(c, inbox) }
func (script) Close(*clock.Context, clock.Time)             {}

func builderOf(scripts ...script) func([]clock.ActorID) []clock.Actor {
	return func(ids []clock.ActorID) (actors []clock.Actor) {
		for _, id := range ids {
			actors = append(actors, scripts[id])
		}
		return actors
	}
}

type note struct {
	kind *clock.Kind
	text string
}

func (n note) Kind() *clock.Kind { return n.kind }

var (
	order    = &clock.Kind{Name: "order", Phase: clock.Command}
	question = &clock.Kind{Name: "question", Phase: clock.Query}
)

func TestOneInstantIsOneStepOrderedByPhaseSenderAndCounter(t *testing.T) {
	var steps []string
	listener := script{10, func(_ *clock.Context, inbox []clock.Event) {
		var texts []string
		for _, e := range inbox {
			texts = append(texts, e.Message.(note).text)
		}
		steps = append(steps, strings.Join(texts, " "))
	}}
	sender := func(at clock.Time, name string) script {
		return script{at, func(c *clock.Context, _ []clock.Event) {
			c.Send(0, clock.Time(10).Sub(at), note{question, name + "?"})
			c.Send(0, clock.Time(10).Sub(at), note{order, name + "1"})
			c.Send(0, clock.Time(10).Sub(at), note{order, name + "2"})
		}}
	}
	for _, owners := range [][]int{{0, 0, 0}, {0, 1, 2}, {1, 0, 1}} {
		steps = nil
		if _, _, err := run(clock.NewLayout(owners, 1), builderOf(listener, sender(7, "a"), sender(2, "b"))); err != nil {
			t.Fatal(err)
		}
		if want := []string{"a1 a2 b1 b2 a? b?"}; !slices.Equal(steps, want) {
			t.Errorf("shards %v: steps %q, want %q", owners, steps, want)
		}
	}
}

func TestBackgroundEventsRunOnlyWhileOtherWorkIsPending(t *testing.T) {
	ticker := script{0, func(c *clock.Context, _ []clock.Event) {
		c.Emit("tick")
		c.WakeInBackground(c.Now() + 10)
	}}
	worker := script{30, func(c *clock.Context, _ []clock.Event) { c.MarkFinal() }}
	for _, owners := range [][]int{{0, 0}, {0, 1}} {
		log, stats, err := run(clock.NewLayout(owners, clock.Forever), builderOf(ticker, worker))
		if err != nil || len(log) != 4 || log[3].At != 30 || stats.Final != 30 {
			t.Errorf("shards %v: ticks %v, final time %v, error %v; want ticks at 0, 10, 20 and 30",
				owners, log, stats.Final, err)
		}
	}
}

func TestShardsThatNeverTalkDoNotPileUpRecords(t *testing.T) {
	const records = 50_000
	made, released, backlog := 0, 0, 0
	counter := func(gap clock.Time) script {
		return script{0, func(c *clock.Context, _ []clock.Event) {
			c.Emit(made)
			made++
			if made < records {
				c.WakeAt(c.Now() + gap)
			}
		}}
	}
	layout := clock.NewLayout([]int{0, 1}, clock.Forever)
	_, err := clock.Coordinate(t.Context(), layout, host(layout, builderOf(counter(1), counter(1000))), func(*clock.Entry) error {
		backlog = max(backlog, made-released)
		released++
		return nil
	})
	if err != nil || released != made || backlog > 2*4096 {
		t.Errorf("released %d of %d records with up to %d waiting, error %v", released, made, backlog, err)
	}
}

func TestBrokenInvariantsNameTheActorAndTheTime(t *testing.T) {
	for want, fault := range map[string]func(*clock.Context){
		"below the lookahead":   func(c *clock.Context) { c.Send(1, 4, note{kind: order}) },
		"impossible delay 0":    func(c *clock.Context) { c.Send(0, 0, note{kind: order}) },
		"which does not exist":  func(c *clock.Context) { c.Send(2, 9, note{kind: order}) },
		"wake in the past":      func(c *clock.Context) { c.WakeAt(1) },
		"panic: out of marbles": func(*clock.Context) { panic("out of marbles") },
	} {
		culprit := script{1_500_000, func(c *clock.Context, _ []clock.Event) { fault(c) }}
		_, _, err := run(clock.NewLayout([]int{0, 1}, 5), builderOf(culprit, script{first: clock.Never}))
		failure, ok := errors.AsType[*clock.Failure](err)
		if !ok || !strings.HasPrefix(err.Error(), "scripted, at virtual time 1.5s: ") || !strings.Contains(err.Error(), want) {
			t.Fatalf("error %v, want %q", err, want)
		}
		if panicked := strings.HasPrefix(want, "panic"); panicked != strings.Contains(failure.Stack, "engine_test.go") {
			t.Errorf("%s: stack %q", want, failure.Stack)
		}
	}
}

func TestAPromiseIsKeptOrTheRunStops(t *testing.T) {
	listener := script{20, func(*clock.Context, []clock.Event) {}}
	// The sender names a time two after its first step, and sends then. Ticks are every 30.
	for first, kept := range map[clock.Time]bool{0: true, 5: false} {
		sender := script{first, func(c *clock.Context, _ []clock.Event) {
			if c.Now() == first {
				c.WakeToSend(first + 2)
			} else {
				c.Send(1, 1, note{kind: order})
			}
		}}
		for _, owners := range [][]int{{0, 0}, {0, 1}} {
			layout := clock.NewLayout(owners, 1)
			layout.Promise(30)
			_, _, err := run(layout, builderOf(sender, listener))
			if kept != (err == nil) || !kept && !strings.Contains(err.Error(), "against its promise") {
				t.Errorf("from %v on shards %v: error %v", first, owners, err)
			}
		}
	}
}

func BenchmarkToyModel(b *testing.B) {
	game := toy.Game{Seed: 1, Players: 1000, Passes: 100}
	layout, events := game.Layout(1), int64(0)
	for b.Loop() {
		stats, err := clock.Coordinate(b.Context(), layout, host(layout, game.Build), func(*clock.Entry) error { return nil })
		if err != nil {
			b.Fatal(err)
		}
		events += stats.Events
	}
	b.ReportMetric(float64(b.Elapsed())/float64(events), "ns/event")
}
