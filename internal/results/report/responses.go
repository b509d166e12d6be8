package report

import (
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/results"
)

// bagMeasures returns the measures that only an experiment with bags has.
func bagMeasures() (all []measure) {
	for _, class := range experiment.BagClasses {
		subject, bags := "response time (s)", "bags"
		if class != experiment.AllBags {
			bags = class + " bags"
			subject = "response of " + bags + " (s)"
		}
		add := func(statistic, title, meaning string) {
			all = append(all, measure{experiment.ResponseMeasure(statistic, class), title, 1, -1, true, meaning})
		}
		add("mean", "Mean "+subject, "The mean time from submission to the end of the last task, over the "+bags+".")
		add("p50", "Median "+subject, "The response time that half of the "+bags+" do not exceed.")
		add("p95", "p95 "+subject, "The response time that 95% of the "+bags+" do not exceed.")
		add("p99", "p99 "+subject, "The response time that 99% of the "+bags+" do not exceed.")
	}
	return append(all, measure{
		experiment.IncompleteBags, "Incomplete bags", 1, -1, false,
		"Those with a task that did not run, which have no response time.",
	})
}

// usualBagMeasures get charts before the other usual measures.
var usualBagMeasures = []experiment.Measure{
	experiment.ResponseTime, experiment.ResponseMeasure("p50", experiment.AllBags),
	experiment.ResponseMeasure("p95", experiment.AllBags), experiment.ResponseMeasure("p99", experiment.AllBags),
	experiment.ResponseMeasure("mean", results.ShortClass), experiment.ResponseMeasure("p99", results.ShortClass),
	experiment.ResponseMeasure("mean", results.LongClass), experiment.ResponseMeasure("p99", results.LongClass),
	experiment.IncompleteBags,
}

// isResponseTime is false for a scheme's counter, whatever its name.
func (m measure) isResponseTime() bool {
	return !m.isNeutral() && strings.HasSuffix(string(m.name), "_response_time")
}

func (m measure) isOfOneClass() bool {
	name := string(m.name)
	return m.isResponseTime() && (strings.Contains(name, results.ShortClass) || strings.Contains(name, results.LongClass))
}

// yieldsToResponseTime reports whether the terminal's table of a sweep with bags does without the measure.
func (m measure) yieldsToResponseTime() bool {
	if m.isResponseTime() {
		return m.isTail() && m.isOfOneClass()
	}
	return m.isTail() || m.name == experiment.Turnaround || m.name == experiment.BoundedSlowdown
}

// lacksBags reports whether a bag is incomplete in some cell that has one value of an axis.
func (s *sweep) lacksBags(axis, index int) bool {
	return slices.ContainsFunc(s.facets(axis), func(cell int) bool {
		return results.OrNaN(s.Settings[s.Axes.With(cell, axis, index)].Measures[experiment.IncompleteBags].Mean) > 0
	})
}
