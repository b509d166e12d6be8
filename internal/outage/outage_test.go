package outage

import (
	"fmt"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

// The slow twin sends every copy, and reads the rules afresh for each.
func TestDeliveryAgreesWithSendingEveryCopy(t *testing.T) {
	const latency, wait = 3, 10
	parts := []Part{Actor(0), Actor(1), {0, 1}}
	for seed := range uint64(2000) {
		s, plan := clock.NewStream(seed, "test", "delivery"), &Plan{}
		for range s.IntN(8) {
			part, from := parts[s.IntN(3)], clock.Time(1+s.IntN(100))
			once := Span{from, from + 1 + clock.Time(s.IntN(40))}
			plan.Rules = append(plan.Rules, Rule{Covers: func(p Part) bool { return p == part }, Once: once})
		}
		down := func(p Part, t clock.Time) (down bool) {
			for _, r := range plan.Rules {
				down = down || r.Covers(p) && r.Once.From <= t && t < r.Once.To
			}
			return down
		}
		now, want := clock.Time(s.IntN(100)), Delivery{Leaves: clock.Never, Acknowledged: clock.Never}
		for t := now; want.Acknowledged == clock.Never; t += wait {
			if down(parts[0], t) {
				continue
			}
			want.Copies++
			if down(parts[2], t) || down(parts[1], t+latency) {
				want.Lost++
				continue
			}
			want.Leaves = min(want.Leaves, t)
			if !down(parts[2], t+latency) && !down(parts[0], t+2*latency) {
				want.Acknowledged = t + 2*latency
			}
		}
		schedule := plan.Schedule(func(_, _ clock.ActorID) []Part { return parts[2:] })
		if got := schedule.Way(0, 1, latency).Deliver(now, wait); got != want {
			t.Fatalf("seed %d: %+v, want %+v", seed, got, want)
		}
	}
}

func TestAHistoryDoesNotDependOnWhatWasAskedBefore(t *testing.T) {
	all := func(Part) bool { return true }
	plan := &Plan{
		Name:  func(p Part) string { return fmt.Sprint(p) },
		Rules: []Rule{{Covers: all, MTBF: 100, MTTR: 50}, {Number: 1, Covers: all, MTBF: 300, MTTR: 10}},
	}
	eager, lazy := plan.Schedule(nil).Of(Actor(3)), plan.Schedule(nil).Of(Actor(3))
	eager.Next(1e5)
	for at, last := clock.Time(0), clock.Time(-1); at < 1e4; at = last {
		span := lazy.Next(at)
		if span != eager.Next(at) || span.From <= last || span.To <= span.From {
			t.Fatalf("at %d: %v and %v", at, span, eager.Next(at))
		}
		last = span.To
	}
}
