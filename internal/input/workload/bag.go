package workload

import (
	"math"

	"github.com/gridweave/gridweave/clock"
)

// bag has the jobs of a Poisson model, all at time 0.
type bag struct{ *poisson }

func (bag) rates(clock.Duration) (jobs, work float64) { return math.Inf(1), math.Inf(1) }

func (b bag) start(_ float64, arrivals, shapes *clock.Stream) func() draw {
	return b.poisson.start(0, arrivals, shapes)
}
