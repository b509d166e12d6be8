package workload

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
)

// roundEstimates stands in for the few values that users really type. Longer estimates are whole days.
var roundEstimates = []clock.Duration{
	5 * clock.Minute, 10 * clock.Minute, 15 * clock.Minute, 30 * clock.Minute, clock.Hour, 2 * clock.Hour,
	3 * clock.Hour, 4 * clock.Hour, 6 * clock.Hour, 8 * clock.Hour, 12 * clock.Hour, 18 * clock.Hour, clock.Day,
}

// An estimator invents a user's estimate, which is never below the run time.
type estimator struct {
	settings *config.Estimates
	random   *clock.Stream
}

func newEstimator(w *config.Workload, random *clock.Stream) estimator {
	return estimator{&w.Estimates, random}
}

func (e estimator) of(runTime clock.Duration) clock.Duration {
	switch e.settings.Model {
	case "fixed":
		return stretched(runTime, e.settings.Factor)
	case "uniform":
		return stretched(runTime, e.random.Uniform(1, e.settings.Factor))
	case "rounded":
		estimate := stretched(runTime, e.random.Uniform(1, e.settings.Factor))
		if i, _ := slices.BinarySearch(roundEstimates, estimate); i < len(roundEstimates) {
			return roundEstimates[i]
		}
		return (estimate + clock.Day - 1) / clock.Day * clock.Day
	}
	return runTime
}

func stretched(runTime clock.Duration, factor float64) clock.Duration {
	return max(runTime, microseconds(float64(runTime)*factor))
}

// microseconds rounds a number that is not negative. The bound is far beyond any run, and is there
// because converting a larger float gives different integers on different processors.
func microseconds(x float64) clock.Duration {
	return clock.Duration(min(math.Round(x), float64(clock.Forever/2)))
}
