package economy

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Plans are in seconds and floats. The tolerances keep a microsecond's latency or rounding from
// deciding a tie.
const (
	timeTolerance  = 0.001
	moneyTolerance = 1e-6
	unitTolerance  = 1e-9
)

// A job is one that the broker has yet to get back.
type job struct {
	nodes.Request
	length   float64 // its estimate, in seconds at speed 1
	work     float64 // the same times its cores
	deadline float64

	on           *resource // where it is committed or sent, or nil
	finish       float64   // as planned there
	sentAt       float64
	unaffordable bool // a plan has left it out for want of money
}

// A resource is a node that is for sale, as one broker knows it.
type resource struct {
	node  clock.ActorID
	spec  *nodes.Spec
	unit  float64 // the price of a second's work at speed 1
	width int     // lanes
	rate  float64 // the speed at which a job seems to get through it
	sent  []*job
	taken int // lanes that those hold

	ledger, reported ledger

	// During a plan:
	lanes   []lane  // in order of time
	pace    float64 // 1 / rate
	finish  float64 // of the job in hand; +Inf if it is not feasible
	blocked bool    // a job is committed that cannot be sent yet
}

// A lane is so many places for a job, free from one time.
type lane struct {
	free  float64
	count int
}

func (r *resource) reset(now float64) {
	r.lanes, r.pace = append(r.lanes[:0], lane{now, r.width - r.taken}), 1/r.rate
	if r.taken == r.width {
		r.lanes = r.lanes[:0]
	}
	for _, j := range r.sent {
		r.free(lane{max(now, j.sentAt+float64(j.length*r.pace)), r.spec.Held(&j.Request)})
	}
}

func (r *resource) free(l lane) {
	i := len(r.lanes)
	for r.lanes = append(r.lanes, l); i > 0 && r.lanes[i-1].free > l.free; i-- {
		r.lanes[i] = r.lanes[i-1]
	}
	r.lanes[i] = l
}

// start returns when so many lanes are free.
func (r *resource) start(count int) float64 {
	i := 0
	for ; count > r.lanes[i].count; i++ {
		count -= r.lanes[i].count
	}
	return r.lanes[i].free
}

// occupy takes the earliest lanes until a time.
func (r *resource) occupy(count int, until float64) {
	i, left := 0, count
	for ; left > 0 && left >= r.lanes[i].count; i++ {
		left -= r.lanes[i].count
	}
	if left > 0 {
		r.lanes[i].count -= left
	}
	r.lanes = r.lanes[:copy(r.lanes, r.lanes[i:])]
	r.free(lane{until, count})
}

// A planner commits jobs to resources, one after another.
type planner struct {
	strategy  string
	resources []*resource // in the strategy's order
	money     float64
}

func newPlanner(strategy string, resources []*resource, now, money float64) *planner {
	p := &planner{strategy, slices.Clone(resources), money}
	slices.SortStableFunc(p.resources, func(a, b *resource) int {
		switch {
		case strategy == "none":
			return 0
		case math.Abs(a.unit-b.unit) > unitTolerance:
			return cmp.Compare(a.unit, b.unit)
		case strategy == "cost-time":
			return cmp.Compare(float64(b.spec.Capacity())*b.rate, float64(a.spec.Capacity())*a.rate)
		}
		return 0
	})
	for _, r := range resources {
		r.reset(now)
	}
	return p
}

// plan commits each job that can be done within its deadline and the money. It returns what they cost,
// and when the last ends.
func (p *planner) plan(jobs []*job) (cost, end float64) {
	left := 0.0 // work yet to be considered
	for _, j := range jobs {
		left += j.work
	}
	// The cap keeps money back for the other jobs.
	limit := p.money / left
	for _, j := range jobs {
		if p.strategy == "time" {
			limit = p.money / max(left, j.work)
		}
		left -= j.work
		if j.on = p.choose(j, limit); j.on != nil {
			price := float64(j.work * j.on.unit)
			j.unaffordable = false
			j.finish, p.money, cost, end = j.on.finish, p.money-price, cost+price, max(end, j.on.finish)
			j.on.occupy(j.on.spec.Held(&j.Request), j.finish)
		}
	}
	return cost, end
}

// choose returns nil if no resource is feasible.
func (p *planner) choose(j *job, limit float64) (first *resource) {
	best, considered := math.Inf(1), 0
	for i, r := range p.resources {
		// But for none, the resources come in order of price.
		if first != nil && (p.strategy == "cost" || p.strategy != "none" && r.unit > limit+unitTolerance) {
			break
		}
		if considered = i + 1; !p.try(j, r) {
			continue
		}
		if first == nil && p.strategy == "cost-time" {
			limit = r.unit
		}
		first, best = cmp.Or(first, r), min(best, p.rank(j, r))
	}
	for _, r := range p.resources[:considered] {
		if first != nil && p.rank(j, r) <= best+timeTolerance {
			return r
		}
	}
	return nil
}

// try works out when a job would finish on a resource, and reports whether that is feasible.
func (p *planner) try(j *job, r *resource) bool {
	r.finish = math.Inf(1)
	held := r.spec.Held(&j.Request)
	if held > r.spec.Capacity() {
		return false
	}
	finish := r.start(held) + float64(j.length*r.pace)
	if finish > j.deadline+timeTolerance {
		return false
	}
	if float64(j.work*r.unit) > p.money+moneyTolerance {
		j.unaffordable = true
		return false
	}
	r.finish = finish
	return true
}

// rank is what a strategy makes least: the finish or, for none, the start.
func (p *planner) rank(j *job, r *resource) float64 {
	if p.strategy == "none" {
		return r.finish - float64(j.length*r.pace)
	}
	return r.finish
}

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

// timeBounds are those of all jobs side by side, and of all in turn on the slowest resource.
func timeBounds(jobs []*job, resources []*resource) (b bounds) {
	_, b.least = newPlanner("time", resources, 0, math.Inf(1)).plan(withDeadline(jobs, math.Inf(1)))
	slowest := slices.MinFunc(resources, func(a, b *resource) int { return cmp.Compare(a.spec.Speed, b.spec.Speed) })
	for _, j := range jobs {
		b.most += j.length / slowest.spec.Speed
	}
	return b
}

// costBounds are those of meeting a deadline with the cheapest resources first, and with the dearest.
func costBounds(jobs []*job, resources []*resource, deadline float64) (b bounds) {
	b.least, _ = newPlanner("cost", resources, 0, math.Inf(1)).plan(withDeadline(jobs, deadline))
	dearest := newPlanner("cost", resources, 0, math.Inf(1))
	slices.SortStableFunc(dearest.resources, func(a, b *resource) int {
		if math.Abs(a.unit-b.unit) > unitTolerance {
			return cmp.Compare(b.unit, a.unit)
		}
		return 0
	})
	b.most, _ = dearest.plan(jobs)
	return b
}
