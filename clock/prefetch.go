package clock

import "github.com/gridweave/gridweave/internal/prefetch"

const (
	minPrefetchActors = 500 // with fewer actors than this, all stay in the processor's cache anyway
	prefetchEvents    = 16  // how many of an instant's events ahead the receivers are prefetched

	// With more messages than this in flight, a receiver would leave the cache again between sending and delivery.
	maxPrefetchedInFlight = 256
)

// A StagedPrefetcher is an actor that can have its state brought into the processor's cache ahead of a step. On a large
// grid that state is a chain of pointers, each a cache miss that must wait for the one before. A shard therefore follows
// one pointer at a time, and runs other actors while the memory answers.
type StagedPrefetcher interface {
	// PrefetchStage asks for the actor's own fields at stage 0, and at each later stage for what those of the stage
	// before point to. It changes nothing, and reports whether there are more stages. Alarm is the time of the alarm
	// for which the actor is to step, or Never if it is to step for messages.
	PrefetchStage(stage int, alarm Time) (more bool)
}

// PrefetcherOf returns the actor as a StagedPrefetcher, if it has that interface's method or those of an earlier one.
func PrefetcherOf(a Actor) (StagedPrefetcher, bool) {
	switch a := a.(type) {
	case StagedPrefetcher:
		return a, true
	case Prefetcher:
		return prefetcherAdapter{a.Prefetch, a.PrefetchForAlarm}, true
	case Warmer:
		return prefetcherAdapter{a.Warm, a.WarmForAlarm}, true
	}
	return nil, false
}

// A fetch is the prefetching of one actor.
type fetch struct {
	slot  int32
	stage int32 // the next one; at -1 the slot is on its way, and the actor's address is yet unknown
	alarm Time  // as for a StagedPrefetcher
}

func (s *Shard) beginFetch(slot int32, alarm Time) {
	prefetch.Value(&s.slots[slot])
	s.fetches = append(s.fetches, fetch{slot, -1, alarm})
}

// fetchAroundAlarm comes before the step of the first alarm. It begins to fetch the actor of the second.
func (s *Shard) fetchAroundAlarm() {
	first, second := s.alarms.first(), s.alarms.second()
	if first != s.fetchedAlarm {
		s.beginFetch(first.slot, first.at)
	}
	s.fetchedAlarm = second
	s.beginFetch(second.slot, second.at)
	s.alarms.prefetch(second.slot)
}

// fetchReceivers begins to fetch the receivers of this instant's events, from one index up to another.
func (s *Shard) fetchReceivers(from, to int) {
	for i := from; i < to; i++ {
		if i == 0 || s.due[i].To != s.due[i-1].To {
			slot, _ := s.slotOf(s.due[i].To)
			s.beginFetch(slot, Never)
		}
	}
}

// advanceFetches comes before an actor's step. It takes every fetch a stage further, and the actor's own to its end.
func (s *Shard) advanceFetches(slot int32) {
	for again := true; again; {
		again = false
		unfinished := s.fetches[:0]
		for _, f := range s.fetches {
			if s.runStage(f) {
				unfinished = append(unfinished, fetch{f.slot, f.stage + 1, f.alarm})
				again = again || f.slot == slot
			}
		}
		s.fetches = unfinished
	}
}

func (s *Shard) runStage(f fetch) (more bool) {
	p := s.slots[f.slot].prefetcher
	if f.stage < 0 {
		prefetch.Head(p, prefetch.Line)
		return true
	}
	s.context.slot = f.slot // so that a panic names this actor
	return p.PrefetchStage(int(f.stage), f.alarm)
}
