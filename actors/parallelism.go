package actors

import "time"

const (
	periodEvents = 1 << 15 // the events in one timed period: some tens of milliseconds

	// These bound the number of periods between two probes.
	minProbeInterval = 4
	maxProbeInterval = 64
)

// A parallelismTuner decides, as the run goes, whether windows run in parallel or on one thread. Which is
// faster depends on what else the machine is doing, so it times both. It spends most periods in the faster
// mode, and now and then probes the other for one period. The mode has no effect on results.
type parallelismTuner struct {
	parallel      bool    // whether this period shares windows among threads
	probing       bool    // whether this period tries the mode that was slower
	usualCost     float64 // a moving average of the nanoseconds per event in the faster mode
	probeInterval int     // periods between probes; it doubles with each probe that loses
	periods       int     // since the last probe

	began  time.Time // when this period began
	events int       // in this period
}

func newParallelismTuner(now time.Time) parallelismTuner {
	return parallelismTuner{parallel: true, probeInterval: minProbeInterval, began: now}
}

// count adds a window's events to the period, and reports whether the period is complete.
func (t *parallelismTuner) count(events int) bool {
	t.events += events
	return t.events >= periodEvents
}

// endPeriod takes the cost of the period that has ended, and chooses the mode for the next.
func (t *parallelismTuner) endPeriod(now time.Time) {
	cost := float64(now.Sub(t.began)) / float64(t.events)
	t.began = now
	t.events = 0
	switch {
	case t.probing && cost < t.usualCost:
		t.probing = false
		t.usualCost = cost
		t.probeInterval = minProbeInterval
	case t.probing:
		t.probing = false
		t.parallel = !t.parallel
		t.probeInterval = min(2*t.probeInterval, maxProbeInterval)
	default:
		t.periods++
		if t.periods == 1 {
			t.usualCost = cost
		}
		t.usualCost += float64((cost - t.usualCost) / 4)
		if t.periods >= t.probeInterval {
			t.probing = true
			t.parallel = !t.parallel
			t.periods = 0
		}
	}
}
