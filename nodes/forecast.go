package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes/profile"
)

// A Predictor is a policy that can say when a further job would start.
type Predictor interface {
	// Predict adds the waiting jobs to a forecast that has the running and the reserved ones.
	Predict(c *Cluster, f *Forecast)
}

// A Forecast is the cores that a further job would find free on a node. It is plain data.
type Forecast struct {
	Free profile.Profile
	// InOrder says that no job starts before an earlier one. Add then leaves no core free before
	// the job that it adds.
	InOrder bool
}

// Add gives a job its earliest hole from ready on.
func (f *Forecast) Add(ready clock.Time, length clock.Duration, held int) {
	start := f.Free.Earliest(max(ready, f.Free[0].At), clock.Never, length, held)
	f.Free.Take(start, length, held)
	if f.InOrder {
		f.Free.CloseUntil(start)
	}
}

// AddWaiting gives each waiting job that has no reservation its earliest hole, in submit order.
func (f *Forecast) AddWaiting(c *Cluster) {
	for w := range c.Queue() {
		if b := w.Booking(); b.Start == clock.Never {
			f.Add(c.Now(), b.Length, b.Held)
		}
	}
}

// Forecast predicts the node's free cores, counting the jobs that are on their way to it.
func (n *Node) Forecast() Forecast {
	predictor, ok := n.policy.(Predictor)
	if !ok {
		clock.Failf("policy %s is not a nodes.Predictor", n.policyName.Value())
	}
	f := Forecast{Free: slices.Clone(n.free)}
	predictor.Predict(&n.Cluster, &f)
	for _, e := range n.unqueued().expected {
		f.Add(e.arrival, n.spec.Length(&e.job.Request), n.spec.Held(&e.job.Request))
	}
	return f
}
