package clock_test

import (
	"maps"
	"reflect"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/traffic"
)

// lateTallier tallies one message as it is closed.
type lateTallier struct{ script }

func (lateTallier) Close(c *clock.Context, _ clock.Time) { c.Tally(question, 1) }

// Three actors send at ever longer gaps, each at its own pace, so their shards' steps differ in length.
func TestEveryMessageIsCountedInItsStepOnAnyShards(t *testing.T) {
	const began = clock.Time(1_700_000_000 * clock.Second)
	for _, owners := range [][]int{{0, 0, 0}, {0, 1, 2}, {1, 0, 1}} {
		var want traffic.Timeline
		build := func(ids []clock.ActorID) (actors []clock.Actor) {
			for _, id := range ids {
				gap, left := clock.Millisecond, 100
				actors = append(actors, lateTallier{script{began, func(c *clock.Context, _ []clock.Event) {
					c.Tally(&clock.Kind{Name: "order"}, 1) // It has only its name in common with the next.
					c.Tally(order, 2)
					c.Tally(&clock.Kind{Name: "unused"}, 0)
					want.Add("order", int64(c.Now()), 3)
					if left == 50 && id == 0 {
						c.MarkFinal()
						want.Add("question", int64(c.Now()), 3)
					}
					gap += gap * clock.Duration(id+1) / 25
					left--
					if left > 0 {
						c.Send(id, gap, note{kind: order})
						want.Add("order", int64(c.Now()), 1)
					}
				}}})
			}
			return actors
		}
		layout := clock.NewLayout(owners, clock.Forever)
		_, stats, err := run(layout, build)
		totals := map[string]int64{"order": 3 * (300 + 99), "question": 3, "unused": 0}
		if err != nil || !maps.Equal(stats.Messages, totals) {
			t.Errorf("shards %v: messages %v, error %v; want %v", owners, stats.Messages, err, totals)
		}
		if want.Doublings < 5 || !reflect.DeepEqual(stats.Traffic, want) {
			t.Errorf("shards %v: %+v, want %+v", owners, stats.Traffic, want)
		}
	}
}
