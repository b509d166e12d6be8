package results

import "math"

// Fairness works out Jain's index: 1 if all values are equal, 1/n if one has it all.
type Fairness struct {
	n, sum, squares float64
}

// Add takes in a value, unless it is NaN.
func (f *Fairness) Add(x float64) {
	if !math.IsNaN(x) {
		f.n++
		f.sum += x
		f.squares += float64(x * x)
	}
}

// Index is nil if there was no value.
func (f *Fairness) Index() *float64 { return ratio(f.sum*f.sum, f.n*f.squares) }

func ratio(sum, count float64) *float64 {
	if count == 0 {
		return nil
	}
	return new(Rounded(sum / count))
}

// Rounded keeps six decimals, as the tables do.
func Rounded(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// OrNaN returns NaN for a value that does not exist.
func OrNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}
