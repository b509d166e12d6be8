package actors

import (
	"testing"
	"time"
)

func TestTheTunerSpendsItsTimeInTheFasterModeAndFollowsAChange(t *testing.T) {
	var now time.Time
	tuner := newParallelismTuner(now)
	for _, parallelPays := range []bool{true, false, true} {
		right := 0
		for range 1000 {
			cost := 200 * time.Nanosecond
			if tuner.parallel == parallelPays {
				right++
				cost /= 2
			}
			if tuner.count(periodEvents-1) || !tuner.count(1) {
				t.Fatal("a period ends at the wrong event")
			}
			now = now.Add(periodEvents * cost)
			tuner.endPeriod(now)
		}
		if right < 900 {
			t.Errorf("parallel pays: %v, but only %d of 1,000 periods were in the faster mode", parallelPays, right)
		}
	}
}
