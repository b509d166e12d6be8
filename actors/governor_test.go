package actors

import (
	"testing"
	"time"
)

func TestTheGovernorSpendsItsTimeOnTheFasterWayAndFollowsAChange(t *testing.T) {
	var now time.Time
	g := newGovernor(now)
	for _, sharingPays := range []bool{true, false, true} {
		right := 0
		for range 1000 {
			cost := 200 * time.Nanosecond
			if g.sharing == sharingPays {
				right, cost = right+1, cost/2
			}
			if g.count(trialEvents-1) || !g.count(1) {
				t.Fatal("a trial ends at the wrong event")
			}
			now = now.Add(trialEvents * cost)
			g.review(now)
		}
		if right < 900 {
			t.Errorf("sharing pays: %v, but only %d of 1,000 trials went the faster way", sharingPays, right)
		}
	}
}
