package economy

import (
	"cmp"
	"math"
	"slices"
)

// bounds is what the D- and B-factors lie between, on idle resources.
type bounds struct {
	least, most float64
}

func (b bounds) at(factor float64) float64 { return b.least + float64(factor*(b.most-b.least)) }

func withDeadline(jobs []*job, deadline float64) []*job {
	for _, j := range jobs {
		j.deadline = deadline
	}
	return jobs
}

// timeBounds returns how long the jobs take side by side on all resources, and in turn on the slowest.
func timeBounds(jobs []*job, resources []*resource) (b bounds) {
	_, b.least = newPlanner("time", resources, 0, math.Inf(1)).plan(withDeadline(jobs, math.Inf(1)))
	slowest := slices.MinFunc(resources, func(a, b *resource) int { return cmp.Compare(a.spec.Speed, b.spec.Speed) })
	for _, j := range jobs {
		b.most += j.length / slowest.spec.Speed
	}
	return b
}

// costBounds returns what it costs to meet a deadline with the cheapest resources first, and with the dearest.
func costBounds(jobs []*job, resources []*resource, deadline float64) (b bounds) {
	b.least, _ = newPlanner("cost", resources, 0, math.Inf(1)).plan(withDeadline(jobs, deadline))
	dearest := newPlanner("cost", resources, 0, math.Inf(1))
	slices.SortStableFunc(dearest.resources, func(a, b *resource) int {
		if math.Abs(a.unitPrice-b.unitPrice) > unitTolerance {
			return cmp.Compare(b.unitPrice, a.unitPrice)
		}
		return 0
	})
	b.most, _ = dearest.plan(jobs)
	return b
}
