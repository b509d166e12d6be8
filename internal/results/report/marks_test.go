package report

import (
	"testing"

	"gonum.org/v1/plot"
)

func TestAnAxisCoversEveryMeanWhateverItsSign(t *testing.T) {
	for _, means := range [][]float64{{3, 5}, {-40, -20}, {-40, 20}, {0, 0}, {1, 1000}} {
		values := newExtent()
		for _, mean := range means {
			values.add(exactly(mean))
		}
		axis := &plot.New().X
		values.fit(axis)
		if axis.Min > means[0] || axis.Max < means[1] || axis.Min >= axis.Max {
			t.Errorf("the means %v get an axis from %v to %v", means, axis.Min, axis.Max)
		}
	}
}
