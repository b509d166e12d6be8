package experiment

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/results"
)

// A percentile is counted in hundredths of a percent, so that ranks are exact.
type percentile int

const (
	p50  percentile = 5000
	p95  percentile = 9500
	p99  percentile = 9900
	p100 percentile = 10000
)

// curvePercentiles are the points of a distribution's curve. They lie closer towards the tail, to suit a logarithmic axis.
var curvePercentiles = []percentile{
	1000, 2000, 3000, 4000, p50, 6000, 7000, 8000, 8500, 9000, 9300, p95, 9700, 9800, p99, 9950, 9980, 9990, 9995, 9998, 9999,
}

// A distribution is some percentiles of one figure of a run's jobs or bags.
type distribution map[percentile]float64

// at returns NaN if there were no jobs.
func (d distribution) at(p percentile) float64 {
	if value, ok := d[p]; ok {
		return value
	}
	return math.NaN()
}

func exactDistribution(jobs []results.Job, figure func(*results.Job) float64) distribution {
	values := make([]float64, len(jobs))
	for i := range jobs {
		values[i] = figure(&jobs[i])
	}
	return distributionOf(values)
}

// distributionOf sorts the values. It uses the nearest-rank method, as a run's summary does.
func distributionOf(values []float64) distribution {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	d := distribution{}
	for _, p := range curvePercentiles {
		rank := (int64(p)*int64(len(values)) + int64(p100) - 1) / int64(p100)
		d[p] = values[rank-1]
	}
	return d
}

func storedDistribution(stored *results.Percentiles) distribution {
	if stored == nil {
		return nil
	}
	return distribution{p50: stored.P50, p95: stored.P95, p99: stored.P99}
}

// tails is the distributions of one run.
type tails struct {
	waits, turnarounds, slowdowns distribution
}

func tailsOfJobs(jobs []results.Job) tails {
	return tails{
		waits:       exactDistribution(jobs, func(j *results.Job) float64 { return j.Wait.Seconds() }),
		turnarounds: exactDistribution(jobs, func(j *results.Job) float64 { return j.Turnaround.Seconds() }),
		slowdowns:   exactDistribution(jobs, func(j *results.Job) float64 { return j.BoundedSlowdown }),
	}
}

func tailsOfSummary(s *results.Summary) tails {
	return tails{
		waits:       storedDistribution(s.Percentiles.Wait),
		turnarounds: storedDistribution(s.Percentiles.Turnaround),
		slowdowns:   storedDistribution(s.Percentiles.BoundedSlowdown),
	}
}

// A Quantile is one percentile of the paired jobs' figures. Each is a mean over the seeds.
type Quantile struct {
	Percentile      float64 `json:"percentile"`
	Wait            float64 `json:"wait"`
	Turnaround      float64 `json:"turnaround"`
	BoundedSlowdown float64 `json:"bounded_slowdown"`
}

// quantilesOf stops at the last percentile that has a job above it in every seed. Further ones would repeat the maximum.
func quantilesOf(runs []run) (quantiles []Quantile) {
	for _, p := range curvePercentiles {
		if slices.ContainsFunc(runs, func(r run) bool { return r.paired*int64(p100-p) < int64(p100) }) {
			break
		}
		mean := func(of func(*run) float64) float64 { return *estimate(sample(runs, of)).Mean }
		quantiles = append(quantiles, Quantile{
			Percentile: 100 * float64(p) / float64(p100),
			Wait:       mean(waitAt(p)), Turnaround: mean(turnaroundAt(p)), BoundedSlowdown: mean(slowdownAt(p)),
		})
	}
	return quantiles
}

func waitAt(p percentile) func(*run) float64 {
	return func(r *run) float64 { return r.tails.waits.at(p) }
}

func turnaroundAt(p percentile) func(*run) float64 {
	return func(r *run) float64 { return r.tails.turnarounds.at(p) }
}

func slowdownAt(p percentile) func(*run) float64 {
	return func(r *run) float64 { return r.tails.slowdowns.at(p) }
}
