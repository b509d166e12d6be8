package economy

import (
	"math"
	"slices"
)

// The later jobs of a plan cannot change where the earlier ones go. So once no further job can be sent, the rest of a
// plan only fills in the column "committed", and "short_plans" leaves it out.

// A backlog sums up the jobs that a broker has not sent, so that it can tell where a plan may stop without visiting them.
// Each figure errs on the safe side until the backlog is next empty.
type backlog struct {
	work, length runningSum
	longest      float64
	disordered   bool // whether some job may have an earlier deadline than one before it
	unaffordable bool // whether some job may be marked so
}

// A runningSum is a sum of positive terms that come and go.
type runningSum struct {
	value float64
	added float64 // all the terms that it has ever had
	terms int     // how many those are
}

func (s *runningSum) add(term float64) {
	s.value += term
	s.added += term
	s.terms++
}

// rounding bounds the relative error of adding and subtracting each term twice, in any order.
func (s *runningSum) rounding() float64 { return float64(float64(s.terms) * 1e-15) }

// bounds returns what the sum lies between, however it is rounded.
func (s *runningSum) bounds() bounds {
	slack := float64(s.rounding() * s.added)
	return bounds{s.value - slack, s.value + slack}
}

// enter notes a job that is about to join those that are not sent.
func (b *broker) enter(j *job) {
	b.backlog.work.add(j.work)
	b.backlog.length.add(j.length)
	b.backlog.longest = max(b.backlog.longest, j.length)
	for _, r := range b.resources {
		r.expect(j)
	}
}

// dropUnsent removes those of the first so many unsent jobs that have left. It does not move the later jobs.
func (b *broker) dropUnsent(count int, hasLeft func(*job) bool) (kept int) {
	kept = len(slices.DeleteFunc(b.unsent[:count], func(j *job) bool {
		if !hasLeft(j) {
			return false
		}
		b.backlog.work.value -= j.work
		b.backlog.length.value -= j.length
		return true
	}))
	copy(b.unsent[count-kept:], b.unsent[:kept])
	b.unsent = b.unsent[count-kept:]
	if len(b.unsent) == 0 {
		b.backlog = backlog{}
		for _, r := range b.resources {
			r.leastHeld, r.mostHeld = math.MaxInt, 0
		}
	}
	return kept
}

// An outlook is what can be proved about a plan before it is made. The zero outlook proves nothing.
type outlook struct {
	mayStop    bool        // whether the plan may stop once no contender is open
	contenders []*resource // the resources to which it can commit any job
	inTime     bool        // whether every job will find a resource that has time for it

	// A job that misses its deadline is said to be out of money if the last plan that had time for it could not pay.
	// marksJobs says that the later jobs of this plan may be marked so, or be cleared of it.
	marksJobs bool
}

// outlook is for a backlog whose first job has a deadline, which may be +Inf.
func (p *planner) outlook(b *backlog, deadline float64) (o outlook) {
	work := b.work.bounds()
	if b.disordered || work.least <= 0 {
		return o
	}
	// These bound the limit that the strategy "conservative-time" puts on the price of a unit of work.
	limits := bounds{min(p.money/work.most, p.money/work.least), max(p.money/work.most, p.money/work.least)}
	o.contenders = p.resources[:p.countContenders(b, deadline, limits.most)]
	room, dearest, limitIsClear := 0.0, 0.0, true
	for _, r := range o.contenders {
		room += r.room(b.longest, deadline)
		dearest = max(dearest, r.unitPrice)
		// Rounding could put this price on either side of the limit.
		if r.unitPrice > limits.least+unitTolerance && r.unitPrice <= limits.most+unitTolerance {
			limitIsClear = false
		}
	}
	// Money that pays for all the work at the dearest price can change no choice.
	ample := p.money*(1-b.work.rounding()) >= work.most*dearest
	o.inTime = room > b.length.bounds().most
	// Without a deadline no job is given up for a mark. With ample money none is marked, but an old mark may be cleared.
	o.marksJobs = !math.IsInf(deadline, 1) && (!ample || b.unaffordable)
	// A plan that has time for every job marks each afresh, so only the last such plan has to be finished.
	o.mayStop = o.inTime || !o.marksJobs
	// Two strategies go by the work that is left, whose last bits only a whole plan knows.
	if !ample && (p.strategy == "time" || p.strategy == "conservative-time" && !limitIsClear) {
		o.mayStop = false
	}
	return o
}

// countContenders returns how many of the first resources are sure to take every job that any resource would take.
func (p *planner) countContenders(b *backlog, deadline, limit float64) int {
	if p.strategy == "time" || p.strategy == "none" {
		return len(p.resources)
	}
	room, dearest := 0.0, 0.0
	for i, r := range p.resources {
		// The resources so far have time for every job, so a later one gets a job only if the strategy may prefer it.
		if room > b.length.bounds().most && !slices.ContainsFunc(p.resources[i:], func(later *resource) bool {
			return p.rivals(later, dearest, limit)
		}) {
			return i
		}
		room += r.room(b.longest, deadline)
		dearest = max(dearest, r.unitPrice)
	}
	return len(p.resources)
}

// rivals reports whether a resource may get a job although an earlier one, of at most some price, has time for it.
func (p *planner) rivals(r *resource, price, limit float64) bool {
	switch p.strategy {
	case "cost-time":
		return r.unitPrice <= price+unitTolerance
	case "conservative-time":
		return r.unitPrice < price || r.unitPrice <= limit+unitTolerance
	}
	return r.unitPrice < price
}
