package clock

// A Warmer is a [Prefetcher] with other names for its methods. A shard takes either.
//
// Deprecated: Use [Prefetcher].
type Warmer interface {
	Warm(depth int) int
	WarmForAlarm(at Time) int
}

type warmerAdapter struct{ Warmer }

func (w warmerAdapter) Prefetch(depth int) int       { return w.Warm(depth) }
func (w warmerAdapter) PrefetchForAlarm(at Time) int { return w.WarmForAlarm(at) }

// prefetcherOf returns the actor as a Prefetcher, if it has either set of methods.
func prefetcherOf(a Actor) (Prefetcher, bool) {
	switch a := a.(type) {
	case Prefetcher:
		return a, true
	case Warmer:
		return warmerAdapter{a}, true
	}
	return nil, false
}
