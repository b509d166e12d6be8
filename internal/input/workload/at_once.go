package workload

import (
	"math"

	"github.com/gridweave/gridweave/clock"
)

// atOnce has the jobs of a Poisson model, all at time 0. A scenario calls it "bag", but its jobs are in no [nodes.Bag].
type atOnce struct{ *poisson }

func (atOnce) rates(clock.Duration) (jobs, work float64) { return math.Inf(1), math.Inf(1) }

func (a atOnce) start(_ float64, arrivals, shapes *clock.Stream) func() draw {
	return a.poisson.start(0, arrivals, shapes)
}
