package report

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// A measure says how one of an experiment's measures is shown.
type measure struct {
	name       experiment.Measure
	title      string
	unit       float64 // the size of the title's unit, in the unit of the files
	better     float64 // +1 if more is better, -1 if less is, and 0 if neither is
	difference bool    // whether a comparison's table gives the difference from the baseline
	meaning    string
}

// isNeutral reports whether the measure has no better direction, as with a scheme's own counters.
func (m measure) isNeutral() bool { return m.better == 0 }

// fileName is the measure's name, with any character escaped that a resource's name may have and a file's may not.
func (m measure) fileName() string { return url.QueryEscape(string(m.name)) }

func (m measure) isTail() bool { return strings.HasPrefix(string(m.name), "p9") }

// The measures of bags lead, since a scenario that has bags is about their response times.
var measures = slices.Concat(bagMeasures(), jobMeasures)

var jobMeasures = []measure{
	{experiment.JobsNotRun, "Jobs not run", 1, -1, false, "Rejected, failed or unfinished."},
	{experiment.Wait, "Wait (s)", 1, -1, true, "The mean time from submission to start."},
	{experiment.Turnaround, "Turnaround (s)", 1, -1, true, "The mean time from submission to finish."},
	{experiment.BoundedSlowdown, "Bounded slowdown", 1, -1, true,
		"The mean of turnaround over execution time, with very short jobs bounded."},
	{experiment.P95Wait, "p95 wait (s)", 1, -1, true, "The wait that 95% of the jobs do not exceed."},
	{experiment.P99Wait, "p99 wait (s)", 1, -1, true, "The wait that 99% of the jobs do not exceed."},
	{experiment.P95Turnaround, "p95 turnaround (s)", 1, -1, true, "The turnaround that 95% of the jobs do not exceed."},
	{experiment.P99Turnaround, "p99 turnaround (s)", 1, -1, true, "The turnaround that 99% of the jobs do not exceed."},
	{experiment.P99BoundedSlowdown, "p99 bounded slowdown", 1, -1, true,
		"The bounded slowdown that 99% of the jobs do not exceed."},
	{experiment.Speedup, "Speedup", 1, +1, true, "The mean of a job's run time at home over its turnaround."},
	{experiment.Utilisation, "Utilisation (%)", 0.01, +1, true, "The share of the cores that were busy."},
	{experiment.Energy, "Energy (kWh)", human.KilowattHour, -1, true,
		"Of all hosts, over the same span as the baseline's."},
	{experiment.Carbon, "Carbon (kg)", 1000, -1, true,
		"Of the hosts and their facilities, over the same span as the baseline's."},
	{experiment.EnergyCost, "Electricity bill", 1, -1, true,
		"For the hosts and their facilities, over the same span as the baseline's."},
	{experiment.MeanCost, "Cost a job", 1, -1, true, "The mean of price x cores x execution time."},
	{experiment.Cost, "Cost in all", 1, -1, false, "Of all the jobs that ran."},
	{experiment.LostWork, "Lost work (core-hours)", 3600, -1, false,
		"What interrupted jobs had done since their last checkpoint."},
	{experiment.Retries, "Retries", 1, -1, false, "Messages sent again for want of an acknowledgement."},
	{experiment.TimeToRecover, "Time to recover (s)", 1, -1, false,
		"From a repair until the last job that was waiting then has started."},
	{experiment.MigratedShare, "Jobs migrated (%)", 0.01, -1, false, "The jobs that moved at all."},
	{experiment.Transit, "Transit (s)", 1, -1, false, "The mean time that a move took."},
	{experiment.Congestion, "Congestion (s)", 1, -1, false, "The mean time that sharing the links added to a move."},
	{experiment.MaxLinkUtilisation, "Busiest link (%)", 0.01, 0, false,
		"The greatest share of a link's bandwidth that the moves used over a run, in one direction."},
	{experiment.LentCoreHours, "Lent (core-hours)", 1, 0, false, "What jobs held on other nodes than their origins."},
	{experiment.MessagesPerJob, "Messages a job", 1, -1, false, "Sent by all nodes and brokers."},
	{experiment.BusiestActor, "Most at one actor", 1, -1, false,
		"The messages that the busiest node or broker sent and received."},
	{experiment.MaxBusyness, "Max busyness (%)", 0.01, -1, false,
		"The share of the time that the busiest node or broker spent on messages and decisions."},
	{experiment.Fairness, "Fairness (Jain)", 1, +1, false, "1 if the jobs of all nodes are slowed alike."},
}

// measuresOf returns the built-in measures, with those of the experiment's resources after that of the cores.
func measuresOf(o *experiment.Outcome) []measure {
	cores := slices.IndexFunc(measures, func(m measure) bool { return m.name == experiment.Utilisation })
	return slices.Concat(measures[:cores+1], resourceMeasures(o), measures[cores+1:])
}

func measureNamed(name experiment.Measure) measure {
	if i := slices.IndexFunc(measures, func(m measure) bool { return m.name == name }); i >= 0 {
		return measures[i]
	}
	return measure{}
}

// noun is the title for the middle of a sentence.
func (m measure) noun() string {
	words, _, _ := strings.Cut(m.title, " (")
	return strings.ToLower(words)
}

// differenceTitle has the title's unit, if it has one.
func (m measure) differenceTitle() string {
	if _, unit, ok := strings.Cut(m.title, " ("); ok {
		return "Difference (" + strings.Replace(unit, "%", "points", 1)
	}
	return "Difference"
}

func (m measure) explain() string {
	switch {
	case m.better > 0:
		return m.meaning + " Higher is better."
	case m.better < 0:
		return m.meaning + " Lower is better."
	}
	return m.meaning
}

// of returns a finding's estimate in the measure's unit. It is NaN if there is none.
func (m measure) of(f *experiment.Finding) interval { return m.interval(f.Measures[m.name].Estimate) }

// differenceOf is like of, for the difference from the baseline.
func (m measure) differenceOf(f *experiment.Finding) interval {
	return m.interval(cmp.Or(f.Measures[m.name].Difference, &experiment.Difference{}).Estimate)
}

func (m measure) interval(e experiment.Estimate) interval {
	inUnit := func(x *float64) float64 { return results.OrNaN(x) / m.unit }
	return interval{inUnit(e.Mean), inUnit(cmp.Or(e.Low, e.Mean)), inUnit(cmp.Or(e.High, e.Mean))}
}

// exceeds reports whether any setting has a mean above the given one.
func (m measure) exceeds(o *experiment.Outcome, least float64) bool {
	return slices.ContainsFunc(o.Settings, func(f experiment.Finding) bool { return m.of(&f).mean > least })
}

func (m measure) exists(o *experiment.Outcome) bool { return m.exceeds(o, math.Inf(-1)) }

// isWorthARow is false for a measure that most scenarios do not model, where it is 0 throughout, and for one of
// a class of bags where there is only one class.
func (m measure) isWorthARow(o *experiment.Outcome) bool {
	if m.isOfOneClass() && !o.HasLongBags() {
		return false
	}
	switch m.name {
	case experiment.LostWork, experiment.MaxBusyness, experiment.LentCoreHours, experiment.Congestion:
		return m.exceeds(o, 0)
	}
	return m.exists(o)
}

// usualMeasures get charts unless the user names others.
var usualMeasures = []experiment.Measure{
	experiment.Turnaround, experiment.P99Turnaround, experiment.BoundedSlowdown, experiment.Energy, experiment.Carbon,
	experiment.JobsNotRun, experiment.Cost, experiment.LostWork, experiment.MaxBusyness,
}

// chooseMeasures returns those named, or else the usual ones that the experiment has.
func chooseMeasures(o *experiment.Outcome, names []string) (chosen []measure, _ error) {
	var known []string
	var available []measure
	for _, m := range slices.Concat(measuresOf(o), counterMeasures(o)) {
		if m.exists(o) {
			available = append(available, m)
			known = append(known, string(m.name))
		}
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, config.Invalidf("--measures "+name,
				"these results have no such measure; use %s", strings.Join(known, ", "))
		}
		chosen = append(chosen, available[i])
	}
	for _, name := range slices.Concat(usualBagMeasures, usualMeasures) {
		if m := measureNamed(name); names == nil && m.exceeds(o, 0) && m.isWorthARow(o) {
			chosen = append(chosen, m)
		}
	}
	return chosen, nil
}
