package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/numbers/human"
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

// settleEstimates gives every job the estimate that the settings ask for. A task that is left without one gets the longest
// run time in its bag. That kills nothing, and does not tell a policy which of the tasks are short.
func (p *replay) settleEstimates(settings *config.Workload, random *clock.Stream) {
	estimate := newEstimator(settings, random)
	longest := p.bags.longestTasks(p.records)
	for i := range p.records {
		switch r := &p.records[i]; {
		case settings.Estimates.Model != "trace":
			r.estimate = estimate.of(r.runTime)
		case r.estimate <= 0:
			r.estimate = max(r.runTime, longest[r.bag])
		}
	}
}

func (p *replay) countMissingEstimates(reading *Reading) {
	if p.bags.Firsts != nil { // a list of tasks has no field for them, so their lack is nothing odd
		return
	}
	for i := range p.records {
		r := &p.records[i]
		reading.countIf(r.estimate <= 0 && r.bag == 0, NoEstimate)
		reading.countIf(r.estimate <= 0 && r.bag > 0, NoTaskEstimate)
	}
}

// remarkOnEstimates warns of a trace whose users left their estimates at a default that says nothing of the jobs.
func (p *replay) remarkOnEstimates(reading *Reading) {
	const (
		alike    = 0.9 // the least share of the jobs that have the one estimate
		farAbove = 10  // how many times their mean run time it is, at least
	)
	// This is the vote of Boyer and Moore, which finds the value that most have, if there is one.
	var common clock.Duration
	lead := 0
	for i := range p.records {
		if lead == 0 {
			common = p.records[i].estimate
		}
		if p.records[i].estimate == common {
			lead++
		} else {
			lead--
		}
	}
	count, seconds := 0, 0.0
	for i := range p.records {
		if r := &p.records[i]; r.estimate == common {
			count++
			seconds += r.runTime.Seconds()
		}
	}
	mean := seconds / float64(count)
	if common > 0 && count > 1 && float64(count) >= alike*float64(len(p.records)) && common.Seconds() >= farAbove*mean {
		reading.Remarks = append(reading.Remarks, fmt.Sprintf(
			"the estimates are alike and far above the run times, so little can backfill: %s of the jobs ask for %s, "+
				`and run for %s on average; a workload's "estimates" can replace them`,
			human.Percent(float64(count)/float64(len(p.records))), human.Span(common.Seconds()), human.Span(mean)))
	}
}

func stretched(runTime clock.Duration, factor float64) clock.Duration {
	return max(runTime, microseconds(float64(runTime)*factor))
}

// microseconds rounds a number that is not negative. The bound is far beyond any run, and is there
// because converting a larger float gives different integers on different processors.
func microseconds(x float64) clock.Duration {
	return clock.Duration(min(math.Round(x), float64(clock.Forever/2)))
}
