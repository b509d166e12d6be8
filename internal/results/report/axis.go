package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/nodes"
)

// amounts reads values that are all numbers, durations, sizes or rates.
func amounts(values []string) (all []float64, ok bool) {
	for _, text := range values {
		var (
			duration clock.Duration
			size     nodes.Bytes
			rate     nodes.Bandwidth
		)
		x, err := strconv.ParseFloat(text, 64)
		switch {
		case err == nil:
		case duration.UnmarshalText([]byte(text)) == nil:
			x = duration.Seconds()
		case size.UnmarshalText([]byte(text)) == nil:
			x = float64(size)
		case rate.UnmarshalText([]byte(text)) == nil:
			x = float64(rate)
		default:
			return nil, false
		}
		all = append(all, x)
	}
	return all, true
}

// A sortedAxis is the values of one of a sweep's axes, in order of amount if they have one.
type sortedAxis struct {
	indexes []int // into the axis's values
	labels  []string
	amounts []float64 // nil unless every value is an amount
}

func sortAxis(a experiment.Axis, labels experiment.Labels) sortedAxis {
	sorted := sortedAxis{indexes: evenIndexes(len(a.Values), len(a.Values))}
	if all, ok := amounts(a.Values); ok {
		slices.SortStableFunc(sorted.indexes, func(a, b int) int { return cmp.Compare(all[a], all[b]) })
		sorted.amounts = slices.Sorted(slices.Values(all))
	}
	for _, i := range sorted.indexes {
		sorted.labels = append(sorted.labels, labels.Value(a, i))
	}
	return sorted
}

// place lays the values along a panel's x axis, and returns their places. Amounts are to scale, on a linear or a
// logarithmic axis, unless some would crowd together on both. Anything else is at equal steps.
func (a sortedAxis) place(p *plot.Plot, width vg.Length) []float64 {
	const leastEvenness, leastRatio = 0.2, 8
	logarithms := make([]float64, len(a.amounts))
	for i, x := range a.amounts {
		logarithms[i] = math.Log(x)
	}
	last := len(a.amounts) - 1
	switch linear := evenness(a.amounts); {
	case last >= 2 && evenness(logarithms) >= max(linear, leastEvenness) && a.amounts[last] >= leastRatio*a.amounts[0]:
		room := math.Exp((logarithms[last] - logarithms[0]) / 20)
		makeLogarithmic(&p.X, a.amounts[0]/room, a.amounts[last]*room)
	case linear >= leastEvenness:
		room := (a.amounts[last] - a.amounts[0]) / 30
		p.X.Min, p.X.Max = a.amounts[0]-room, a.amounts[last]+room
	default:
		return a.placeAtEqualSteps(p, width)
	}
	var ticks plot.ConstantTicks
	for i, x := range a.amounts {
		label, last := shorten(a.labels[i], 20), len(ticks)-1
		if last < 0 || vg.Length(p.X.Norm(x)-p.X.Norm(ticks[last].Value))*width > labelGap(p, ticks[last].Label, label) {
			ticks = append(ticks, plot.Tick{Value: x, Label: label})
		}
	}
	p.X.Tick.Marker = ticks
	return a.amounts
}

// labelGap returns how far apart the ticks of two neighbouring labels must be.
func labelGap(p *plot.Plot, left, right string) vg.Length {
	return (p.X.Tick.Label.Width(left)+p.X.Tick.Label.Width(right))/2 + 4
}

func (a sortedAxis) placeAtEqualSteps(p *plot.Plot, width vg.Length) (places []float64) {
	labelXAxis(p, a.labels, width)
	if len(a.amounts) > 2 {
		p.X.Label.Text += " (not to scale)"
	}
	for i := range a.labels {
		places = append(places, float64(i))
	}
	return places
}

// evenness returns the least gap between sorted places, as a share of their range over their number.
// It is 0 if they cannot be drawn to scale.
func evenness(places []float64) float64 {
	if len(places) < 2 {
		return 0
	}
	least := math.Inf(1)
	for i := 1; i < len(places); i++ {
		least = min(least, places[i]-places[i-1])
	}
	if share := least * float64(len(places)) / (places[len(places)-1] - places[0]); !math.IsNaN(share) {
		return share
	}
	return 0
}
