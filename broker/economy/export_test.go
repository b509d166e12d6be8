package economy

import "testing"

// NoticeSlowPlans makes brokers give notice once plans of more than long jobs have had slow jobs in all, until a test ends.
func NoticeSlowPlans(t *testing.T, long, slow int) {
	t.Helper()
	oldLong, oldSlow := longPlan, slowPlans
	longPlan, slowPlans = long, slow
	t.Cleanup(func() { longPlan, slowPlans = oldLong, oldSlow })
}
