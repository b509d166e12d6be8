package experiment

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/results"
)

// counterPrefix keeps a scheme's own counters apart from the built-in measures and columns.
const counterPrefix = "counter_"

var counterPattern = regexp.MustCompile(`^` + counterPrefix + `[a-z][a-z0-9_]*$`)

// CounterMeasure returns the measure of one of a scheme's own counters.
func CounterMeasure(name string) Measure { return Measure(counterPrefix + name) }

// Counters returns the sorted names of the counters that any run had.
func (o *Outcome) Counters() (names []string) {
	for m := range o.Settings[0].Measures { // every setting has a measure for every counter
		if counterPattern.MatchString(string(m)) {
			names = append(names, strings.TrimPrefix(string(m), counterPrefix))
		}
	}
	slices.Sort(names)
	return names
}

// union returns the names that are in either list, sorted.
func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// countersOf returns the sorted names of the counters that any of the runs has.
func countersOf(runs []run) (names []string) {
	for i := range runs {
		if s := runs[i].summary; s != nil {
			names = union(names, slices.Collect(maps.Keys(s.Counters)))
		}
	}
	return names
}

// counter returns NaN if no seed of the run's setting has the counter, because a scheme that does not
// count something must not appear to have none of it. If only other seeds have it, it is 0.
func (r *run) counter(name string) float64 {
	if r.summary == nil || !slices.Contains(r.settingCounters, name) {
		return math.NaN()
	}
	return r.summary.Counters[name]
}

// measuresWith returns the built-in measures, and then one for each resource and each counter, and those of any bags
// and of any data that has moved.
func measuresWith(resources, counters []string, hasBags, movesData bool) []measure {
	all := slices.Concat(measures, resourceMeasures(resources))
	for _, name := range counters {
		all = append(all, measure{name: CounterMeasure(name), of: func(r *run) float64 { return r.counter(name) }})
	}
	if hasBags {
		all = append(all, bagMeasures...)
	}
	if movesData {
		all = append(all, networkMeasures...)
	}
	return all
}

// describeCounters adds the counters to a row of runs.csv. They follow the columns that every experiment has, so that
// none of those moves.
func describeCounters(row *results.Row, one *run, counters []string) {
	for _, name := range counters {
		row.Number(string(CounterMeasure(name)), new(one.counter(name)))
	}
}

// ambiguousCounters returns a sentence for each counter whose columns in summary.csv share a name
// with another's, as those of queue and queue_high do.
func ambiguousCounters(counters []string) (sentences []string) {
	for _, name := range counters {
		for _, suffix := range []string{"_low", "_high", "_diff", "_diff_low", "_diff_high", "_significant"} {
			if other := name + suffix; slices.Contains(counters, other) {
				sentences = append(sentences, fmt.Sprintf("The counters %s and %s both have a column %s in %s; "+
					"rename one, or read %s.", name, other, CounterMeasure(other), results.SettingsFile, results.ExperimentFile))
			}
		}
	}
	return sentences
}
