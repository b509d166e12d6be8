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

// A Forecast is what a further job would find free on a node. It is plain data. Plan on it through a [View].
type Forecast struct {
	Free  profile.Profile // the cores
	Pools profile.Pools   // as in [Cluster.Pools]
	// InOrder says that no job starts before an earlier one. Adding a job then leaves no core free before it.
	InOrder bool
}

// EmptyForecast returns the forecast of a node that has no job.
func (g *Grid) EmptyForecast(node clock.ActorID) Forecast {
	return Forecast{Free: g.Specs[node].emptyProfile(), Pools: g.Specs[node].emptyPools()}
}

// Clone returns a copy that shares nothing with the forecast.
func (f *Forecast) Clone() Forecast {
	return Forecast{slices.Clone(f.Free), f.Pools.Clone(), f.InOrder}
}

// Forget makes the forecast begin at now.
func (f *Forecast) Forget(now clock.Time) {
	f.Free.Forget(now)
	f.Pools.Forget(now)
}

// AddWaiting gives each waiting job that has no reservation its earliest hole, in submit order.
func (f *Forecast) AddWaiting(c *Cluster) {
	view := c.grid.View(c.id, f)
	for w := range c.Queue() {
		if b := w.Booking(); b.Start == clock.Never {
			start := view.add(b.Key, c.Now(), b.Length, b.Held)
			if c.step.notesStarts {
				c.step.starts = append(c.step.starts, forecastStart{w, start})
			}
		}
	}
}

// A forecastStart is when a job that has no reservation is expected to start.
type forecastStart struct {
	entry *Waiting
	at    clock.Time
}

// Forecast predicts what the node will have free, counting the jobs that are on their way to it.
func (n *Node) Forecast() Forecast {
	f := Forecast{Free: slices.Clone(n.free), Pools: n.Pools().Clone()}
	if predictor, ok := n.policy.(Predictor); ok {
		predictor.Predict(&n.Cluster, &f)
	} else if n.spec.Forecasts {
		clock.Failf("policy %s is not a nodes.Predictor", n.policyName.Value())
	} else {
		f.AddWaiting(&n.Cluster)
	}
	for _, e := range n.unqueued().expected {
		n.grid.View(n.id, &f).Add(&e.job.Request, e.arrival)
	}
	return f
}

// ForecastQueue returns the [Node.Forecast], and the bookings of the queue with the starts that it gives them. A start
// is Never if the policy's Predict has placed the job other than by [Forecast.AddWaiting].
func (n *Node) ForecastQueue() (Forecast, []Booking) {
	step := n.step
	step.notesStarts = true
	step.starts = step.starts[:0]
	f := n.Forecast()
	step.notesStarts = false

	bookings, starts := make([]Booking, 0, n.queue.live), step.starts
	for w := range n.Queue() {
		b := w.booking
		if len(starts) > 0 && starts[0].entry == w {
			b.Start = starts[0].at
			starts = starts[1:]
		}
		bookings = append(bookings, b)
	}
	return f, bookings
}

// StandIns describes each entry of the queue, so that another actor can ask [Grid.Admits] about it. A hold has only
// its request.
func (n *Node) StandIns() []Job {
	jobs := make([]Job, 0, n.queue.live)
	for w := range n.Queue() {
		if w.job == nil {
			jobs = append(jobs, Job{Request: w.booking.Request})
		} else {
			jobs = append(jobs, w.job.StandIn())
		}
	}
	return jobs
}
