package economy

import "testing"

// SetLongBacklog lets brokers cut plans short from so many jobs on, until a test ends.
func SetLongBacklog(t *testing.T, jobs int) {
	t.Helper()
	old := longBacklog
	longBacklog = jobs
	t.Cleanup(func() { longBacklog = old })
}

// SetSlowPlans makes brokers give notice of slow plans after so many jobs, until a test ends.
func SetSlowPlans(t *testing.T, jobs int) {
	t.Helper()
	old := slowPlans
	slowPlans = jobs
	t.Cleanup(func() { slowPlans = old })
}
