package experiment

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gridweave/gridweave/internal/results"
)

// An Estimate is a mean over seeds with its 95% interval, by Student's t. There is no interval if
// there is one seed or all give the same value: that shows no precision, only that nothing varied.
type Estimate struct {
	Mean *float64 `json:"mean"`
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
}

// estimate leaves out the seeds for which the value does not exist.
func estimate(sample []float64) Estimate {
	sample = slices.DeleteFunc(slices.Clone(sample), math.IsNaN)
	if len(sample) == 0 {
		return Estimate{}
	}
	mean, deviation := stat.MeanStdDev(sample, nil)
	e := Estimate{Mean: new(results.Rounded(mean))}
	if n := float64(len(sample)); results.Rounded(slices.Max(sample)-slices.Min(sample)) > 0 {
		margin := float64(distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(deviation, n))
		e.Low = new(results.Rounded(mean - margin))
		e.High = new(results.Rounded(mean + margin))
	}
	return e
}

// A Difference is the estimate of one setting's value less another's, taken seed by seed.
type Difference struct {
	Estimate
	Significant *bool `json:"significant"` // whether the interval excludes 0; nil if there is no interval
}

func difference(sample, baseline []float64) Difference {
	paired := make([]float64, len(sample))
	for i := range paired {
		paired[i] = sample[i] - baseline[i]
		// The same terms in another order, such as the energies of deferred jobs, give a sum that differs in its last bits.
		if math.Abs(paired[i]) <= 1e-13*math.Abs(baseline[i]) {
			paired[i] = 0
		}
	}
	d := Difference{Estimate: estimate(paired)}
	if d.Low != nil {
		d.Significant = new(*d.Low > 0 || *d.High < 0)
	}
	return d
}

func (d Difference) isSignificant() bool { return d.Significant != nil && *d.Significant }
