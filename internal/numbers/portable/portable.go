// Package portable holds the elementary functions that model code may use.
//
// math.Exp, math.Log and math.Pow give different last bits on different processors, and the
// compiler may fuse a product with a sum. Here every step is a single IEEE 754 operation, so the
// bits are the same everywhere. The float64 conversions are what forbids fusing: keep them.
package portable

import "math"

// ln 2 in two parts. The first has few enough bits to be multiplied by an exponent exactly.
const (
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
)

var (
	// The series of e^r, highest power first; enough terms for |r| <= ln 2 / 2.
	expSeries = [...]float64{
		1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320,
		1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1,
	}
	// The series of atanh(s) / s in powers of s squared; enough terms for |s| <= 0.172.
	atanhSeries = [...]float64{1. / 21, 1. / 19, 1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3, 1}
)

// Exp returns e to the power of x, to a relative 1e-15.
func Exp(x float64) float64 {
	switch {
	case x > 710:
		return math.Inf(1)
	case x < -746:
		return 0
	}
	k := math.Round(x / math.Ln2)
	r := x - float64(k*ln2High) - float64(k*ln2Low)
	return math.Ldexp(horner(expSeries[:], r), int(k))
}

// Log returns the natural logarithm of a finite x >= 0, to a relative 1e-15.
func Log(x float64) float64 {
	if x == 0 {
		return math.Inf(-1)
	}
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m = float64(m * 2)
		e--
	}
	s, k := (m-1)/(m+1), float64(e)
	logM := float64(2 * s * horner(atanhSeries[:], float64(s*s)))
	return float64(k*ln2High) + (logM + float64(k*ln2Low))
}

func horner(coefficients []float64, x float64) float64 {
	sum := 0.0
	for _, c := range coefficients {
		sum = float64(sum*x) + c
	}
	return sum
}
