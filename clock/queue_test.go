package clock

import (
	"slices"
	"testing"
)

func TestEventQueueAgreesWithSorting(t *testing.T) {
	random := NewStream(1, "test", "events")
	key := func(e Event) []int64 {
		return []int64{int64(e.At), int64(e.To), int64(e.Phase), int64(e.From), int64(e.Counter)}
	}
	var queue eventQueue
	var plain []Event
	for counter := range uint64(20_000) {
		if len(plain) == 0 || random.IntN(1000) < 900+99*int(counter/10_000) {
			e := Event{
				At:    Time(random.IntN(1 + random.IntN(9))),
				To:    ActorID(random.IntN(3) * random.IntN(20)),
				From:  ActorID(random.IntN(3)),
				Phase: Phase(random.IntN(4)), Counter: counter,
			}
			queue.push(&e)
			plain = append(plain, e)
			continue
		}
		slices.SortFunc(plain, func(a, b Event) int { return slices.Compare(key(a), key(b)) })
		n := 0
		for n < len(plain) && plain[n].At == plain[0].At {
			n++
		}
		if at, got := queue.next(), queue.take(nil); at != plain[0].At || !slices.Equal(got, plain[:n]) {
			t.Fatalf("at %v: %+v, want %+v", at, got, plain[:n])
		}
		plain = plain[n:]
	}
}

func BenchmarkEventQueue(b *testing.B) {
	var queue eventQueue
	var due []Event
	send := func(at Time) {
		for to := range ActorID(4) {
			queue.push(&Event{At: at, To: to})
		}
	}
	for at := range Time(100) {
		send(at)
	}
	for b.Loop() {
		due = queue.take(due[:0])
		send(due[0].At + 100)
	}
}

func BenchmarkAlarmQueue(b *testing.B) {
	random, queue := NewStream(1, "benchmark", "alarms"), newAlarmQueue(10_000)
	for slot := range int32(10_000) {
		queue.set(slot, Time(random.IntN(1e6)))
	}
	for b.Loop() {
		first := queue.first()
		queue.set(first.slot, first.at+Time(random.IntN(1e6)))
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
		rest := slices.Clone(plain)
		rest[queue.first().slot] = Never
		second := slices.Min(rest)
		if want := (alarm{second, int32(slices.Index(rest, second))}); queue.second() != want {
			t.Fatalf("second alarm %+v, want %+v", queue.second(), want)
		}
	}
}
