package clock

import (
	"slices"
	"testing"
)

func TestEventQueueAgreesWithASearch(t *testing.T) {
	random := NewStream(1, "test", "events")
	var queue eventQueue
	var plain []Event
	for counter := range uint64(20_000) {
		if len(plain) == 0 || random.IntN(100) < 51 {
			e := Event{
				At: Time(random.IntN(6)), To: ActorID(random.IntN(3)), From: ActorID(random.IntN(3)),
				Phase: Phase(random.IntN(4)), Counter: counter,
			}
			queue.push(&e)
			plain = append(plain, e)
			continue
		}
		key := func(e Event) []int64 {
			return []int64{int64(e.At), int64(e.To), int64(e.Phase), int64(e.From), int64(e.Counter)}
		}
		want := slices.MinFunc(plain, func(a, b Event) int { return slices.Compare(key(a), key(b)) })
		if queue[0] != want {
			t.Fatalf("first event %+v, want %+v", queue[0], want)
		}
		queue.drop()
		plain = slices.DeleteFunc(plain, func(e Event) bool { return e == want })
	}
}

func TestAlarmQueueAgreesWithASearch(t *testing.T) {
	random := NewStream(1, "test", "alarms")
	queue, plain := newAlarmQueue(37), slices.Repeat([]Time{Never}, 37)
	for range 20_000 {
		slot, at := random.IntN(len(plain)), Time(random.IntN(30))
		queue.set(int32(slot), at)
		plain[slot] = at
		first := slices.Min(plain)
		if want := (alarm{first, int32(slices.Index(plain, first))}); queue.first() != want {
			t.Fatalf("first alarm %+v, want %+v", queue.first(), want)
		}
	}
}
