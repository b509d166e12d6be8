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
	holder   clock.ActorID // the node at which it is parked while it is not sent: its origin, unless it has been evicted
	length   float64       // its estimate, in seconds at speed 1
	work     float64       // the same times its cores
	deadline float64       // the time by which it is to be back

	on           *resource // the resource to which it is committed or was sent, or nil
	finish       float64   // its planned finish on that resource
	unaffordable bool      // whether a plan has left it out for want of money

	sent            bool       // whether the last plan that had it sent it
	sentAt, overdue clock.Time // when it was sent, and when its resource is next to be probed for it
}

func (j *job) isLate(at clock.Time) bool { return at.Seconds() > j.deadline+timeTolerance }

// A planner commits jobs to resources, one after another.
type planner struct {
	strategy  string
	resources []*resource // in the strategy's order
	money     float64
	left      float64                               // the work of the jobs that have yet to be planned
	limit     float64                               // on the price of a unit of work, to keep money back for the other jobs
	tieRank   func(nodes.Key, clock.ActorID) uint64 // nil if a tie goes to the first resource
}

func newPlanner(strategy string, resources []*resource, now, money float64) *planner {
	p := &planner{strategy: strategy, resources: slices.Clone(resources), money: money}
	slices.SortStableFunc(p.resources, p.compare)
	for _, r := range resources {
		r.reset(now)
	}
	return p
}

// planner returns a planner that breaks ties as the grid does.
//
// The strategy "cost" fills one resource before it turns to the next, so an order for each job would make it another
// strategy. Its order of equal resources therefore lasts for a whole spell of jobs.
func (b *broker) planner(resources []*resource, now, money float64) *planner {
	if !b.grid.RandomTies {
		return newPlanner(b.settings.Strategy, resources, now, money)
	}
	shuffled := slices.SortedFunc(slices.Values(resources), func(x, y *resource) int {
		return cmp.Compare(b.grid.TieRank(b.spell, x.node), b.grid.TieRank(b.spell, y.node))
	})
	p := newPlanner(b.settings.Strategy, shuffled, now, money)
	p.tieRank = b.grid.TieRank
	return p
}

// compare is the strategy's order of resources.
func (p *planner) compare(a, b *resource) int {
	switch {
	case p.strategy == "none":
		return 0
	case math.Abs(a.unitPrice-b.unitPrice) > unitTolerance:
		return cmp.Compare(a.unitPrice, b.unitPrice)
	case p.strategy == "cost-time":
		return cmp.Compare(float64(b.cores)*b.rate, float64(a.cores)*a.rate)
	}
	return 0
}

// plan commits each job that can be done within its deadline and the money. It returns what they cost,
// and when the last ends.
func (p *planner) plan(jobs []*job) (cost, end float64) {
	p.begin(workOf(jobs))
	for _, j := range jobs {
		p.commit(j)
		if j.on != nil {
			cost += float64(j.work * j.on.unitPrice)
			end = max(end, j.finish)
		}
	}
	return cost, end
}

func workOf(jobs []*job) (work float64) {
	for _, j := range jobs {
		work += j.work
	}
	return work
}

// begin is told the work of all the jobs that are to be planned.
func (p *planner) begin(work float64) {
	p.left = work
	p.limit = p.money / work
}

// commit plans the next job.
func (p *planner) commit(j *job) {
	if p.strategy == "time" {
		p.limit = p.money / max(p.left, j.work)
	}
	p.left -= j.work
	j.on = p.choose(j, p.limit)
	if j.on == nil {
		return
	}
	j.unaffordable = false
	j.finish = j.on.finish
	j.on.occupy(j.on.lanesFor(j), j.finish)
	p.money -= float64(j.work * j.on.unitPrice)
}

// choose returns the resource that the strategy prefers for a job, or nil if none is feasible. The first
// feasible resource is considered even if its price is above the limit.
func (p *planner) choose(j *job, limit float64) *resource {
	var first *resource
	best, considered := math.Inf(1), 0
	for i, r := range p.resources {
		// Except under the strategy "none", the resources come in order of price.
		if first != nil && (p.strategy == "cost" || p.strategy != "none" && r.unitPrice > limit+unitTolerance) {
			break
		}
		considered = i + 1
		if !p.try(j, r) {
			continue
		}
		if first == nil && p.strategy == "cost-time" {
			limit = r.unitPrice
		}
		first = cmp.Or(first, r)
		best = min(best, p.rank(j, r))
	}
	if first == nil {
		return nil
	}
	return p.breakTie(j, p.resources[:considered], best+timeTolerance)
}

// breakTie chooses among the resources whose rank for a job is within a limit.
func (p *planner) breakTie(j *job, resources []*resource, limit float64) (chosen *resource) {
	for _, r := range resources {
		if chosen != nil && (p.tieRank == nil || p.compare(chosen, r) != 0) {
			break
		}
		if p.rank(j, r) <= limit && (chosen == nil || p.tieRank(j.Key, r.node) < p.tieRank(j.Key, chosen.node)) {
			chosen = r
		}
	}
	return chosen
}

// try works out when a job would finish on a resource, and reports whether that is feasible.
func (p *planner) try(j *job, r *resource) bool {
	r.finish = math.Inf(1)
	held := r.spec.Held(&j.Request)
	if r.grid != nil { // This is the innermost loop, so most runs are spared the call.
		held = r.lanesFor(j)
	}
	if held > r.cores {
		return false
	}
	finish := r.start(held) + float64(j.length*r.slowness)
	if finish > j.deadline+timeTolerance {
		return false
	}
	if float64(j.work*r.unitPrice) > p.money+moneyTolerance {
		j.unaffordable = true
		return false
	}
	r.finish = finish
	return true
}

// rank returns what the strategy minimises: the job's finish or, under the strategy "none", its start.
func (p *planner) rank(j *job, r *resource) float64 {
	if p.strategy == "none" {
		return r.finish - float64(j.length*r.slowness)
	}
	return r.finish
}
