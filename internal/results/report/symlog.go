package report

import (
	"math"

	"gonum.org/v1/plot"
)

// A symlog is a symmetric logarithmic scale, for values that span orders of magnitude and include 0 or both signs.
// It is linear between -unit and unit, and logarithmic beyond. The step from 0 to unit is as long as a decade.
type symlog struct {
	unit float64 // a power of ten
}

func (s symlog) transform(x float64) float64 {
	if math.Abs(x) <= s.unit {
		return x / s.unit
	}
	return math.Copysign(1+math.Log10(math.Abs(x)/s.unit), x)
}

// Normalize implements [plot.Normalizer].
func (s symlog) Normalize(low, high, x float64) float64 {
	return (s.transform(x) - s.transform(low)) / (s.transform(high) - s.transform(low))
}

// Ticks are at 0 and at the powers of ten.
func (s symlog) Ticks(low, high float64) []plot.Tick {
	ticks := []plot.Tick{{Value: 0, Label: "0"}}
	for size := s.unit; size <= max(-low, high); size *= 10 {
		for _, x := range []float64{-size, size} {
			if low <= x && x <= high {
				ticks = append(ticks, plot.Tick{Value: x, Label: tickLabel(x, size)})
			}
		}
	}
	return ticks
}

// makeSymlog gives an axis the scale on which sizes from least up can be read, and the range from low to high.
// Each side that has values gets at least one tick.
func makeSymlog(a *plot.Axis, least, low, high float64) {
	const mostDecades = 5 // more would crowd the ticks, for the sake of values that are as good as 0
	greatest := max(-low, high)
	// A size that is just below a power of ten can be read on the linear part, and needs no further decade.
	s := symlog{unit: math.Pow(10, max(math.Floor(math.Log10(1.5*least)), math.Ceil(math.Log10(greatest))-mostDecades))}
	end := func(size float64) float64 {
		if size <= 0 {
			return s.unit / 4
		}
		return 1.6 * max(size, s.unit)
	}
	a.Scale = s
	a.Tick.Marker = s
	a.Min, a.Max = -end(-low), end(high)
	a.Label.Text += ", symmetric log scale"
}
