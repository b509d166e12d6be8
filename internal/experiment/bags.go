package experiment

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// These measures exist only in an experiment with bags, as do the others that [ResponseMeasure] names.
const (
	IncompleteBags Measure = "bags_incomplete"
	ResponseTime   Measure = "mean_response_time"
)

// AllBags stands for both classes together.
const AllBags = ""

// BagClasses lists the sets of bags whose response times are measured.
var BagClasses = []string{AllBags, results.ShortClass, results.LongClass}

// ResponseMeasure returns the measure of a class's response times. The statistic is mean, p50, p95 or p99.
func ResponseMeasure(statistic, class string) Measure {
	if class == AllBags {
		return Measure(statistic + "_response_time")
	}
	return Measure(statistic + "_" + class + "_response_time")
}

// HasBags reports whether any run had bags of tasks.
func (o *Outcome) HasBags() bool {
	_, has := o.Settings[0].Measures[IncompleteBags] // every setting has the same measures
	return has
}

// responses is the response times of some of a run's bags.
type responses struct {
	bags         int64
	mean         float64
	distribution distribution
}

func meanResponse(class string) func(*run) float64 {
	return func(r *run) float64 {
		if r.responses[class].bags == 0 {
			return math.NaN()
		}
		return r.responses[class].mean
	}
}

func responseAt(p percentile, class string) func(*run) float64 {
	return func(r *run) float64 { return r.responses[class].distribution.at(p) }
}

var responseMeasures = func() (all []measure) {
	for _, class := range BagClasses {
		add := func(statistic string, of func(*run) float64) {
			name := ResponseMeasure(statistic, class)
			all = append(all, measure{name: name, column: "paired_" + string(name), ofJobs: true, of: of})
		}
		add("mean", meanResponse(class))
		add("p50", responseAt(p50, class))
		add("p95", responseAt(p95, class))
		add("p99", responseAt(p99, class))
	}
	return all
}()

var bagMeasures = slices.Concat([]measure{{name: IncompleteBags, of: (*run).incompleteBags}}, responseMeasures)

func (r *run) incompleteBags() float64 {
	if r.summary.Bags == nil {
		return math.NaN()
	}
	return float64(r.summary.Bags.All.Incomplete)
}

// responsesOfJobs takes the paired jobs. It leaves out a bag that lacks a task among them, so that every setting is judged
// by the same bags.
func responsesOfJobs(jobs []results.Job, longBag *clock.Duration) map[string]responses {
	type progress struct {
		tasks        int32
		responseTime clock.Duration
	}
	open, seconds := map[nodes.BagID]progress{}, map[string][]float64{}
	for i := range jobs {
		j := &jobs[i]
		if j.Bag.Tasks == 0 {
			continue
		}
		id := nodes.BagID{Workload: j.Key.Workload, Number: j.Bag.Number}
		p := open[id]
		p.tasks++
		p.responseTime = max(p.responseTime, j.Turnaround)
		if p.tasks < j.Bag.Tasks {
			open[id] = p
			continue
		}
		delete(open, id)
		for _, class := range []string{AllBags, results.ClassOf(j.Bag, longBag)} {
			seconds[class] = append(seconds[class], p.responseTime.Seconds())
		}
	}
	byClass := map[string]responses{}
	for class, values := range seconds {
		sum := 0.0
		for _, value := range values {
			sum += value
		}
		byClass[class] = responses{int64(len(values)), sum / float64(len(values)), distributionOf(values)}
	}
	return byClass
}

func responsesOfSummary(s *results.Summary) map[string]responses {
	if s.Bags == nil {
		return nil
	}
	of := func(f results.BagFigures) responses {
		return responses{f.Measured, results.OrNaN(f.MeanResponseTime), storedDistribution(f.Percentiles)}
	}
	return map[string]responses{AllBags: of(s.Bags.All), results.ShortClass: of(s.Bags.Short), results.LongClass: of(s.Bags.Long)}
}

// describeBags ends a row of runs.csv with the figures of the run's summary, and then with those of the paired bags.
func describeBags(row *results.Row, one *run, paired bool) {
	s := cmp.Or(one.summary, &results.Summary{})
	if s.Bags == nil {
		defer row.BlankFrom(row.Len())
	}
	all := cmp.Or(s.Bags, &results.Bags{}).All
	row.Count("bags", all.Count)
	row.Count(string(IncompleteBags), all.Incomplete)
	row.Count("bags_measured", all.Measured)
	own := &run{responses: responsesOfSummary(s)}
	for _, m := range responseMeasures {
		row.Number(string(m.name), new(m.of(own)))
	}
	if paired {
		row.Count("bags_paired", one.responses[AllBags].bags)
		describeMeasures(row, one, responseMeasures, paired)
	}
}
