package traffic_test

import (
	"reflect"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/traffic"
)

type message struct {
	kind     string
	atMicros int64
}

// slowTimeline sees all the messages before it chooses a step.
func slowTimeline(messages []message) traffic.Timeline {
	first, last := messages[0].atMicros, messages[0].atMicros
	for _, m := range messages {
		first = min(first, m.atMicros)
		last = max(last, m.atMicros)
	}
	t, step := traffic.Timeline{Counts: map[string][]int64{}}, int64(15_625)
	for last/step-first/step+1 > traffic.MaxSteps {
		step *= 2
		t.Doublings++
	}
	t.First = first / step
	t.Last = last / step
	for _, m := range messages {
		if t.Counts[m.kind] == nil {
			t.Counts[m.kind] = make([]int64, traffic.MaxSteps)
		}
		t.Counts[m.kind][m.atMicros/step-t.First]++
	}
	return t
}

func TestPartsAddUpToTheSameTimelineHoweverTheyAreDivided(t *testing.T) {
	for seed := range uint64(500) {
		random := clock.NewStream(seed, "test", "messages")
		below := func(n int64) int64 { return int64(random.Float64() * float64(n)) }
		began, span := below(1<<random.IntN(61)), int64(1)<<random.IntN(61)
		messages := make([]message, 1+random.IntN(100))
		parts := make([]traffic.Timeline, 1+random.IntN(6))
		for i := range messages {
			m := message{string(rune('a' + random.IntN(3))), began + below(max(span>>random.IntN(12), 1))}
			messages[i] = m
			parts[random.IntN(len(parts))].Add(m.kind, m.atMicros, 1)
		}
		var whole traffic.Timeline
		for i := range parts {
			parts[i].Add("none", 0, 0)
			whole.Merge(&parts[i])
		}
		if want := slowTimeline(messages); !reflect.DeepEqual(whole, want) {
			t.Fatalf("seed %d: %+v, want %+v", seed, whole, want)
		}
	}
}

func TestTheStepDoublesOnlyWhenTheStepsRunOut(t *testing.T) {
	const second, began = 1_000_000, 1_700_000_000
	for last, want := range map[int64]int64{traffic.MaxSteps*second - 1: second, traffic.MaxSteps * second: 2 * second} {
		var timeline traffic.Timeline
		timeline.Add("a", began*second, 1)
		timeline.Add("a", began*second+last, 1)
		if got := timeline.StepMicros(); got != want {
			t.Errorf("messages that are %d µs apart have steps of %d µs, want %d", last, got, want)
		}
	}
}
