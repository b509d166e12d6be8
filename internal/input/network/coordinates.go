package network

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/portable"
)

const (
	earthRadiusKm    = 6371
	microsecondsAKm  = 5 // light in fibre covers 200,000 km a second
	radiansPerDegree = math.Pi / 180
)

// Coordinates are in degrees north and east.
type Coordinates struct{ Latitude, Longitude float64 }

// latencyTo returns how long light takes through fibre along the great circle, by the haversine formula. It is at least 1us.
func (c Coordinates) latencyTo(other Coordinates) clock.Duration {
	haversine := func(degrees float64) float64 {
		sine := portable.Sin(float64(degrees * (radiansPerDegree / 2)))
		return float64(sine * sine)
	}
	cosine := func(degrees float64) float64 { return portable.Cos(float64(degrees * radiansPerDegree)) }
	cosines := float64(cosine(c.Latitude) * cosine(other.Latitude))
	h := haversine(other.Latitude-c.Latitude) + float64(cosines*haversine(other.Longitude-c.Longitude))
	halfAngle := portable.Asin(math.Sqrt(min(max(h, 0), 1)))
	return max(1, clock.Duration(math.Round(float64(halfAngle*(2*earthRadiusKm*microsecondsAKm)))))
}
