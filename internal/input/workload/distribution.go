package workload

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/portable"
)

// A distribution draws run times or sizes, in the unit of its mean and its bounds.
type distribution struct {
	kind      string
	mean      float64
	low, high float64 // of a uniform one
	mu, sigma float64 // of the logarithm of a lognormal one, once it is divided by its mean
}

func newDistribution(kind string, mean, cv, low, high float64) distribution {
	variance := portable.Log(1 + float64(cv*cv))
	return distribution{kind: kind, mean: mean, low: low, high: high, mu: -float64(variance / 2), sigma: math.Sqrt(variance)}
}

func (d *distribution) draw(s *clock.Stream) float64 {
	switch d.kind {
	case "exponential":
		return float64(d.mean * s.Exponential())
	case "uniform":
		return s.Uniform(d.low, d.high)
	case "lognormal":
		return float64(d.mean * portable.Exp(d.mu+float64(d.sigma*s.Normal())))
	}
	return d.mean
}
