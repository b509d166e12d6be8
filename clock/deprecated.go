package clock

// A Prefetcher is an actor that can read its state into the processor's cache ahead of a step.
//
// Deprecated: Use [StagedPrefetcher].
type Prefetcher interface {
	// Each method changes nothing. It returns any sum of what it read, so that the compiler keeps the reads.

	// Prefetch reads what messages will need: at depth 0 the actor's own fields, and at depth 1 what they point to.
	Prefetch(depth int) int
	// PrefetchForAlarm reads what the alarm at the given time will need.
	PrefetchForAlarm(at Time) int
}

// A Warmer is a [Prefetcher] with other names for its methods.
//
// Deprecated: Use [StagedPrefetcher].
type Warmer interface {
	Warm(depth int) int
	WarmForAlarm(at Time) int
}

type prefetcherAdapter struct {
	forMessages func(depth int) int
	forAlarm    func(at Time) int
}

func (p prefetcherAdapter) PrefetchStage(stage int, alarm Time) (more bool) {
	if alarm != Never {
		p.forAlarm(alarm)
		return false
	}
	p.forMessages(stage)
	return stage == 0
}
