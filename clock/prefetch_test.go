package clock_test

import (
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/tools/toy"
)

// staged is an actor whose state takes three stages to prefetch. It counts how often each is asked for.
type staged struct {
	clock.Actor
	asked *[3]int
}

func (s staged) PrefetchStage(stage int, _ clock.Time) bool {
	s.asked[stage]++
	return stage < 2
}

// unstaged has the methods of a clock.Prefetcher. It counts the two depths, and then the alarms.
type unstaged struct {
	clock.Actor
	asked *[3]int
}

func (u unstaged) Prefetch(depth int) int {
	u.asked[depth]++
	return 0
}

func (u unstaged) PrefetchForAlarm(clock.Time) int {
	u.asked[2]++
	return 0
}

func TestPrefetchingChangesNothing(t *testing.T) {
	game := toy.Game{Seed: 1, Players: 600, Passes: 5}
	want, _, err := run(game.Layout(1), game.Build)
	if err != nil {
		t.Fatal(err)
	}
	for name, wrap := range map[string]func(clock.Actor, *[3]int) clock.Actor{
		"staged":   func(a clock.Actor, asked *[3]int) clock.Actor { return staged{a, asked} },
		"unstaged": func(a clock.Actor, asked *[3]int) clock.Actor { return unstaged{a, asked} },
	} {
		for _, shards := range []int{1, 3} {
			var asked [3]int
			got, _, err := run(game.Layout(shards), func(ids []clock.ActorID) []clock.Actor {
				actors := game.Build(ids)
				for i, a := range actors {
					actors[i] = wrap(a, &asked)
				}
				return actors
			})
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s on %d shards: the transcript differs (error %v)", name, shards, err)
			}
			if slices.Min(asked[:]) < game.Players {
				t.Errorf("%s on %d shards: %d actors were asked to prefetch only %v times", name, shards, game.Players, asked)
			}
		}
	}
}
