package clock

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestStreamsDependOnSeedOwnerAndPurpose(t *testing.T) {
	first := NewStream(1, "a b", "c").Float64()
	if again := NewStream(1, "a b", "c").Float64(); again != first {
		t.Errorf("the same stream starts with %v and with %v", first, again)
	}
	for i, other := range []*Stream{NewStream(2, "a b", "c"), NewStream(1, "a", "b c"), NewStream(1, "a b", "d")} {
		if other.Float64() == first {
			t.Errorf("stream %d is not independent", i)
		}
	}
}

func TestDrawsFollowTheirDistributions(t *testing.T) {
	const draws = 50_000
	s := NewStream(1, "test", "distributions")
	for _, c := range []struct {
		name string
		draw func() float64
		cdf  func(float64) float64
	}{
		{"uniform", func() float64 { return s.Uniform(2, 5) }, distuv.Uniform{Min: 2, Max: 5}.CDF},
		{"integer", func() float64 { return float64(s.IntN(7)) + s.Float64() }, distuv.Uniform{Max: 7}.CDF},
		{"exponential", s.Exponential, distuv.Exponential{Rate: 1}.CDF},
		{"normal", s.Normal, distuv.UnitNormal.CDF},
		{"gamma", func() float64 { return s.Gamma(4.2, 0.5) }, distuv.Gamma{Alpha: 4.2, Beta: 2}.CDF},
	} {
		sample := make([]float64, draws)
		for i := range sample {
			sample[i] = c.draw()
		}
		slices.Sort(sample)
		distance := 0.0
		for i, x := range sample {
			distance = max(distance, math.Abs(c.cdf(x)-float64(i)/draws))
		}
		// Kolmogorov and Smirnov's bound at the 0.1% level.
		if bound := 1.95 / math.Sqrt(draws); distance > bound {
			t.Errorf("%s: distance %.4f, above %.4f", c.name, distance, bound)
		}
	}
}
