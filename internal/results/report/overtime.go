package report

import (
	"math"

	"gonum.org/v1/plot/plotter"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

// timeBins is how many points a line over time has.
const timeBins = 400

// overTime is the mean of an amount in each of the equal parts of a run.
type overTime [timeBins]float64

// add counts an amount for a span of time.
func (o *overTime) add(r *run, start, end clock.Time, amount float64) {
	perSecond := timeBins / r.makespan()
	from := max(start.Sub(r.began).Seconds()*perSecond, 0)
	to := min(end.Sub(r.began).Seconds()*perSecond, timeBins)
	for bin := math.Floor(from); bin < to; bin++ {
		o[int(bin)] += float64(amount * (min(to, bin+1) - max(from, bin)))
	}
}

// points returns the line for a [run.timePanel].
func (o *overTime) points(r *run) (line plotter.XYs) {
	_, size := human.TimeUnit(r.makespan())
	end := r.makespan() / size
	for bin, amount := range o {
		line = append(line, plotter.XY{X: (float64(bin) + 0.5) * end / timeBins, Y: amount})
	}
	return line
}
