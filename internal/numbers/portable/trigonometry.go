package portable

import "math"

// π in two parts. The first has few enough bits to be multiplied by a count of half turns exactly.
const (
	piHigh = 0x1.921fb544p+1
	piLow  = math.Pi - piHigh
)

// The series of sin(r) / r in powers of minus r squared, highest power first; enough terms for |r| <= π / 2.
var sineSeries = [...]float64{
	1. / 51090942171709440000, 1. / 121645100408832000, 1. / 355687428096000, 1. / 1307674368000,
	1. / 6227020800, 1. / 39916800, 1. / 362880, 1. / 5040, 1. / 120, 1. / 6, 1,
}

// Sin returns the sine of an angle of at most a few turns, in radians, to within 1e-15.
func Sin(x float64) float64 {
	halfTurns := math.Round(x / math.Pi)
	r := x - float64(halfTurns*piHigh) - float64(halfTurns*piLow)
	if math.Mod(halfTurns, 2) != 0 {
		r = -r
	}
	return float64(r * horner(sineSeries[:], -float64(r*r)))
}

// Cos returns the cosine of an angle of at most a few turns, in radians, to within 2e-15.
func Cos(x float64) float64 {
	halfSine := Sin(float64(x / 2))
	return 1 - float64(2*halfSine*halfSine)
}

// Asin returns the arcsine of an x from -1 to 1, in radians, to within 1e-15.
func Asin(x float64) float64 {
	// The angle is halved four times, so that its tangent is small enough for the series.
	tangent := x / (1 + math.Sqrt(float64((1-x)*(1+x))))
	for range 3 {
		tangent /= 1 + math.Sqrt(1+float64(tangent*tangent))
	}
	return float64(16 * tangent * horner(atanhSeries[:], -float64(tangent*tangent)))
}
