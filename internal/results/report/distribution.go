package report

import (
	"math"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/internal/experiment"
)

// distributionChart draws each scheme's tail curves. It returns nil if there were too few jobs, or if the folder holds
// no distributions.
func distributionChart(o *experiment.Outcome) *chart {
	points := o.Settings[0].Distribution // every scheme has the same jobs, and so the same percentiles
	if len(points) < 2 {
		return nil
	}
	c := &chart{
		Name: "distributions", Title: "The share of jobs above each value", panelHeight: 2.8 * vg.Inch, aligned: true,
		Caption: "Further left is better. A curve joins the percentiles of the jobs that ran under every scheme, " +
			"each a mean over the seeds: the 99th is at 1%. A value of 0 has no place on these axes, and is left out.",
	}
	for _, figure := range []struct {
		name experiment.Measure
		of   func(experiment.Quantile) float64
	}{
		{experiment.Wait, func(q experiment.Quantile) float64 { return q.Wait }},
		{experiment.Turnaround, func(q experiment.Quantile) float64 { return q.Turnaround }},
		{experiment.BoundedSlowdown, func(q experiment.Quantile) float64 { return q.BoundedSlowdown }},
	} {
		p, values := withGrid(newPanel(measureNamed(figure.name).title, "Jobs above (%)")), newExtent()
		for i, f := range o.Settings {
			var xys plotter.XYs
			for _, q := range f.Distribution {
				if x := figure.of(q); x > 0 {
					xys = append(xys, plotter.XY{X: x, Y: 100 - q.Percentile})
					values.add(exactly(x))
				}
			}
			p.Add(tailCurve(xys, i))
		}
		if math.IsInf(values.low, 0) {
			continue
		}
		makeLogarithmic(&p.X, values.low/1.3, values.high*1.3)
		p.X.Tick.Marker = sparseTicks{logTicks{}, 4}
		makeLogarithmic(&p.Y, (100-points[len(points)-1].Percentile)/1.3, 110)
		c.panels = append(c.panels, p)
	}
	c.columns = len(c.panels) // never 0, since a bounded slowdown is at least 1
	shareYAxis(c.panels)
	for i := range o.Settings {
		c.key(schemeLabel(o, i), tailCurve(nil, i))
	}
	return c
}

// tailCurve has small marks, because its points lie close together.
func tailCurve(points plotter.XYs, style int) *series {
	s := &series{style: style, joined: true, small: true}
	for _, point := range points {
		s.add(exactly(point.X), exactly(point.Y))
	}
	return s
}
