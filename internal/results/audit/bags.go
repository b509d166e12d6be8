package audit

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

type bagName struct{ workload, id string }

func (n bagName) String() string { return n.workload + "!" + n.id }

// A bag is what jobs.csv says of the tasks of one bag.
type bag struct {
	origin      clock.ActorID
	submit, end clock.Time
	tasks, ran  int64
	longest     clock.Duration
	lastRow     int64 // the row of its last task
}

// bagClass is the rows of bags.csv that are of one class, or of either.
type bagClass struct {
	count, incomplete int64
	responseTimes     []float64 // of the measured bags
}

// countTask adds a job to its bag, if it is in one. The older folders of format 1 have no such column.
func (a *auditor) countTask(r *results.Reader, j *job, ran bool) {
	if !r.Has("bag") || r.Text("bag") == "" {
		return
	}
	name := bagName{r.Text("workload_name"), r.Text("bag")}
	b := a.byBag[name]
	if b == nil {
		b = &bag{origin: j.origin, submit: j.submit}
		a.byBag[name] = b
	}
	if j.origin != b.origin || j.submit != b.submit {
		a.bags.failf(r.Place(), "the job was not submitted when and where the other tasks of bag %v were", name)
	}
	b.tasks++
	b.lastRow = a.jobs.rows
	if ran {
		b.ran++
		b.end = max(b.end, r.Time("finish_time"))
		b.longest = max(b.longest, r.Duration("execution_time"))
	}
}

// checkBags reads bags.csv only if the summary has bags, since otherwise a file of that name is the scheme's own.
func (a *auditor) checkBags() error {
	if stated := a.summary.Bags; stated != nil {
		var all, short, long bagClass
		previous := int64(0)
		err := a.stored.Each(results.BagsFile, func(r *results.Reader) {
			b := a.checkBag(r)
			if b == nil {
				return
			}
			if b.lastRow < previous {
				a.order.failf(r.Place(), "the bag ended before that of the previous row")
			}
			previous = b.lastRow
			a.countBag(&all, b)
			if a.isLong(r) {
				a.countBag(&long, b)
			} else {
				a.countBag(&short, b)
			}
		})
		if err != nil {
			return err
		}
		a.checkBagFigures("bags.all", &stated.All, &all)
		a.checkBagFigures("bags.short", &stated.Short, &short)
		a.checkBagFigures("bags.long", &stated.Long, &long)
	}
	byEnd := func(x, y bagName) int { return cmp.Compare(a.byBag[x].lastRow, a.byBag[y].lastRow) }
	for _, name := range slices.SortedFunc(maps.Keys(a.byBag), byEnd) {
		a.bags.failf(a.stored.Path(results.JobsFile), "bag %v has tasks here, but is missing from %s or from %s",
			name, results.BagsFile, results.SummaryFile)
	}
	return nil
}

// checkBag sets a row of bags.csv against its tasks. It returns nil if there are none.
func (a *auditor) checkBag(r *results.Reader) *bag {
	name := bagName{r.Text("workload_name"), r.Text("bag_id")}
	b := a.byBag[name]
	if b == nil {
		a.bags.failf(r.Place(), "bag %v has an earlier row, or has no task in %s", name, results.JobsFile)
		return nil
	}
	delete(a.byBag, name)
	responseTime, longest := math.NaN(), math.NaN()
	if b.ran == b.tasks {
		responseTime = b.end.Sub(b.submit).Seconds()
	}
	if b.ran > 0 {
		longest = b.longest.Seconds()
	}
	if r.Time("submission_time") != b.submit {
		a.bags.failf(r.Place(), "submission_time is not that of the bag's tasks, which is %v", b.submit)
	}
	a.bags.equal(r.Place, "tasks", r.Number("tasks"), float64(b.tasks), 0)
	a.bags.equal(r.Place, "response_time", r.Number("response_time"), responseTime, 0)
	a.bags.equal(r.Place, "longest_task", r.Number("longest_task"), longest, 0)
	return b
}

// isLong reads a row's class. No file has a bag's estimate, so only the summary's figures by class can vouch for it.
func (a *auditor) isLong(r *results.Reader) bool {
	class := r.Text("class")
	if class != "short" && (class != "long" || a.grid.Measures.LongBag == nil) {
		a.bags.failf(r.Place(), "the class is %q, but must be short, or long if the scenario has measures.long_bag", class)
	}
	return class == "long"
}

func (a *auditor) countBag(c *bagClass, b *bag) {
	c.count++
	if b.ran < b.tasks {
		c.incomplete++
	} else if a.summary.Measured.Includes(b.submit) {
		c.responseTimes = append(c.responseTimes, b.end.Sub(b.submit).Seconds())
	}
}

func (a *auditor) checkBagFigures(key string, stated *results.BagFigures, c *bagClass) {
	check := func(what string, stated, derived float64) {
		a.bags.equal(a.inSummary, key+"."+what, stated, derived, 0)
	}
	measured, sum := len(c.responseTimes), 0.0
	for _, seconds := range c.responseTimes {
		sum += seconds
	}
	check("count", float64(stated.Count), float64(c.count))
	check("incomplete", float64(stated.Incomplete), float64(c.incomplete))
	check("measured", float64(stated.Measured), float64(measured))
	check("mean_response_time", results.OrNaN(stated.MeanResponseTime), mean(sum, float64(measured)))
	p := stated.Percentiles
	if (p == nil) != (measured == 0) {
		a.bags.failf(a.inSummary(), "%s.percentiles must be null if no bag is measured, and only then", key)
	}
	if p == nil || measured == 0 {
		return
	}
	slices.Sort(c.responseTimes)
	check("percentiles.max", p.Max, c.responseTimes[measured-1])
	for i, value := range []float64{p.P50, p.P90, p.P95, p.P99} {
		percent := []int{50, 90, 95, 99}[i]
		exact := c.responseTimes[(percent*measured+99)/100-1]
		if shortfall := exact - value; shortfall < -cell || shortfall > cell+float64(a.summary.Bags.RelativeError*exact) {
			a.bags.failf(a.inSummary(), "%s.percentiles.p%d is %s, but the other figures give %s",
				key, percent, describe(value), describe(exact))
		}
	}
}
