package workload

import (
	"sync"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/portable"
)

// gamma is a gamma distribution with a shape above 1. Its integrals are worked out here because
// a library's would not give the same bits on every processor.
type gamma struct {
	shape, scale float64
	area         func() float64 // the integral of density
}

func newGamma(shape, scale float64) *gamma {
	g := &gamma{shape: shape, scale: scale}
	g.area = sync.OnceValue(func() float64 {
		far := float64(2*shape*scale) + float64(40*scale)
		return float64(far * mean(g.density, 0, far))
	})
	return g
}

func (g *gamma) draw(s *clock.Stream) float64 { return s.Gamma(g.shape, g.scale) }

// density is scaled to 1 at the mode, so that a large shape does not overflow it.
func (g *gamma) density(x float64) float64 {
	r := x / ((g.shape - 1) * g.scale)
	return portable.Exp(float64((g.shape - 1) * (portable.Log(r) - r + 1)))
}

func (g *gamma) weighted(x float64) float64 { return float64(portable.Exp(x) * g.density(x)) }

// below returns the probability of a draw x up to limit, and those draws' part of the mean of e^x.
func (g *gamma) below(limit float64) (mass, sum float64) {
	return limit * mean(g.density, 0, limit) / g.area(), limit * mean(g.weighted, 0, limit) / g.area()
}

// mean averages f over an interval by the midpoint rule.
func mean(f func(float64) float64, from, to float64) float64 {
	const points = 1000
	sum := 0.0
	for i := range points {
		sum += f(from + (to-from)*(float64(i)+0.5)/points)
	}
	return sum / points
}

// mix returns the mean of a, with the given probability, and b.
func mix(probability, a, b float64) float64 {
	return float64(probability*a) + float64((1-probability)*b)
}
