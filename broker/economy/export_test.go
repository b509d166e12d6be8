package economy

import "testing"

// NoticeSlowPlans makes brokers give notice once plans of at least long jobs have had slow jobs in all, until a test ends.
func NoticeSlowPlans(t *testing.T, long, slow int) {
	t.Helper()
	oldLong, oldSlow := longPlan, slowVisits
	longPlan, slowVisits = long, slow
	t.Cleanup(func() { longPlan, slowVisits = oldLong, oldSlow })
}
