package experiment

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// A trial is the runs of one seed.
type trial struct {
	runs    []run // by setting
	pending int   // the number of runs that have not ended
}

// A run is one simulation. Its figures are NaN where they do not exist.
type run struct {
	summary      *results.Summary // nil if it failed
	jobs         []results.Job    // the measured ones, until they are paired
	notRun       []nodes.Key
	notRunDigest string // a hash of the jobs that did not run; set only in a sweep, where jobs are not paired

	settingCounters []string // the counters that any seed of its setting has

	// These cover the measured jobs that ran under every setting.
	paired                                    int64
	wait, turnaround, slowdown, speedup, cost float64
	slowdownByOrigin                          []float64
	fairness                                  float64
	tails                                     tails
	responses                                 map[string]responses // by class, of the bags that have only such jobs

	energy, carbon, energyCost float64 // up to the last finish of any setting
}

func (r *run) observe(j results.Job) {
	if j.Measured {
		r.jobs = append(r.jobs, j)
	} else if !j.Ran {
		r.notRun = append(r.notRun, j.Key)
	}
}

// pair puts the runs on an equal footing. Otherwise a scheme would gain by dropping hard jobs, and
// be spared its idle energy by ending sooner.
func (t *trial) pair(origins int, longBag *clock.Duration) {
	dropped, end := map[nodes.Key]bool{}, 0.0
	for i := range t.runs {
		for _, key := range t.runs[i].notRun {
			dropped[key] = true
		}
		if to := t.runs[i].summary.Energy.To; to != nil {
			end = max(end, *to)
		}
	}
	for i := range t.runs {
		r := &t.runs[i]
		r.jobs = slices.DeleteFunc(r.jobs, func(j results.Job) bool { return dropped[j.Key] })
		r.average(origins)
		r.tails = tailsOfJobs(r.jobs)
		r.responses = responsesOfJobs(r.jobs, longBag)
		r.jobs, r.notRun = nil, nil
		r.extend(end)
	}
}

// extend works out the run's energy up to a time after its end.
func (r *run) extend(end float64) {
	r.energy = math.NaN()
	r.carbon = math.NaN()
	r.energyCost = math.NaN()
	if r.summary == nil {
		return
	}
	if e := r.summary.Energy; e.Total != nil && !e.Partial {
		use := e.Until(end)
		r.energy = use[0]
		r.carbon = use[1]
		r.energyCost = use[2]
	}
}

func (r *run) average(origins int) {
	r.slowdownByOrigin = make([]float64, origins)
	counts := make([]float64, origins)
	for _, j := range r.jobs {
		r.paired++
		r.wait += j.Wait.Seconds()
		r.turnaround += j.Turnaround.Seconds()
		r.slowdown += j.BoundedSlowdown
		r.speedup += j.Speedup
		r.cost += j.Cost
		r.slowdownByOrigin[j.Origin] += j.BoundedSlowdown
		counts[j.Origin]++
	}
	n := float64(r.paired)
	r.wait /= n
	r.turnaround /= n
	r.slowdown /= n
	r.speedup /= n
	r.cost /= n
	var fairness results.Fairness
	for origin, count := range counts {
		r.slowdownByOrigin[origin] /= count
		fairness.Add(r.slowdownByOrigin[origin])
	}
	r.fairness = results.OrNaN(fairness.Index())
}
