package capacity

import (
	"cmp"
	"math"
	"slices"
)

// A tally is a queue as one round sees it.
type tally struct {
	children []*tally

	guaranteed, max, used amount
	pending               amount // what the waiting jobs ask for; a round adds up a parent's from its children
	priority              int
	preemptable           bool // whether a leaf's jobs may be killed

	// A round works these out.
	locked amount // the part of the excess over the guarantee that cannot be taken away
	ideal  amount // what the queue ought to hold
	debt   amount // what it is to give back
}

// survey works out, leaves first, what is pending and what cannot be taken away. It returns the
// excess over the guarantees that can.
func (q *tally) survey(total calculator) (exposed amount) {
	excess := q.used.minus(q.guaranteed)
	if total.compare(excess, amount{}) < 0 {
		excess = amount{}
	}
	q.locked = amount{}
	q.ideal = amount{}
	q.debt = amount{}
	if q.children == nil && q.preemptable {
		return excess
	}
	var below amount
	if q.children != nil {
		q.pending = amount{}
	}
	for _, child := range q.children {
		below = below.plus(child.survey(total))
		q.pending = q.pending.plus(child.pending)
	}
	if q.children == nil {
		q.locked = excess
		return amount{}
	}
	if total.exceeds(excess, below) {
		q.locked = excess.minus(below)
	}
	return total.least(below, excess)
}

// assign divides a parent's ideal among its children, and so on down, and works out their debts.
func (r *round) assign(parent *tally) {
	calc := r.total.against(parent.ideal)
	var guaranteed, others []*tally
	for _, q := range parent.children {
		if calc.positive(q.guaranteed) {
			guaranteed = append(guaranteed, q)
		} else {
			others = append(others, q)
		}
	}
	// The queues with no guarantee share only what is left. Hadoop also offers them some of what it has
	// given to the guaranteed queues.
	left := r.fill(calc, guaranteed, parent.ideal, false)
	if others != nil && calc.positive(left) {
		r.fill(calc, others, left, true)
	}
	var over amount
	for _, q := range parent.children {
		if calc.exceeds(q.used, q.ideal) {
			over = over.plus(q.used.minus(q.ideal))
		}
	}
	// All debts shrink alike if together they exceed what one round may take.
	k := 1.0
	if calc.exceeds(over, r.allowance) {
		k = calc.ratio(r.allowance, over)
	}
	for _, q := range parent.children {
		keep := calc.most(calc.least(q.used.plus(q.pending), q.guaranteed), q.ideal)
		q.debt = amount{}
		if calc.exceeds(q.used, keep) {
			q.debt = q.used.minus(keep).scale(k)
		}
		if q.children != nil {
			r.assign(q)
		}
	}
}

// fill hands a pool to the queues that want more, the most underserved first, and returns what is left.
// If even is set they all have the same weight, which is for queues that have no guarantee.
func (r *round) fill(calc calculator, queues []*tally, pool amount, even bool) amount {
	var wanting []*tally
	for _, q := range queues {
		q.ideal = q.used
		if calc.exceeds(q.used, q.guaranteed) {
			q.ideal = minEach(q.guaranteed, q.used).plus(q.locked)
		}
		pool = pool.minus(q.ideal)
		if calc.exceeds(q.used.plus(q.pending), q.ideal) {
			wanting = append(wanting, q)
		}
	}
	for len(wanting) > 0 && calc.positive(pool) {
		start := pool
		var satisfied []*tally
		for _, q := range mostUnderserved(calc, wanting, even) {
			var take amount
			if pool.anyPositive() {
				take = r.accept(calc, q, minEach(r.offer(q, wanting, start, even), pool))
				q.ideal = q.ideal.plus(take)
				pool = maxEach(pool.minus(take), amount{})
			}
			if !calc.positive(take) {
				satisfied = append(satisfied, q)
			}
		}
		wanting = slices.DeleteFunc(wanting, func(q *tally) bool { return slices.Contains(satisfied, q) })
	}
	return pool
}

// A standing orders queues for capacity: those short of their guarantee first, then by priority, and
// then the least used.
type standing struct {
	used     float64 // as a share of the guarantee
	priority int
}

func (a standing) compare(b standing) int {
	return cmp.Or(
		cmp.Compare(min(math.Floor(a.used), 1), min(math.Floor(b.used), 1)),
		cmp.Compare(b.priority, a.priority),
		cmp.Compare(a.used, b.used),
	)
}

// mostUnderserved returns all the queues that tie for the first place by standing.
func mostUnderserved(calc calculator, wanting []*tally, even bool) (group []*tally) {
	var first standing
	for _, q := range wanting {
		own := standing{math.MaxInt32, q.priority}
		if !even {
			own.used = max(calc.ratio(q.ideal, q.guaranteed), 0)
		}
		if order := own.compare(first); group == nil || order < 0 {
			first = own
			group = append(group[:0], q)
		} else if order == 0 {
			group = append(group, q)
		}
	}
	return group
}

// offer returns a queue's part of a pool, by its weight among all the queues that want more.
func (r *round) offer(q *tally, wanting []*tally, pool amount, even bool) (offer amount) {
	for d := range pool {
		var guarantees int64
		lacking := false // whether some queue is guaranteed none of this resource
		for _, other := range wanting {
			guarantees += other.guaranteed[d]
			lacking = lacking || other.guaranteed[d] == 0
		}
		weight := float32(1 / float64(len(wanting)))
		switch {
		case even || guarantees == 0:
		case lacking:
			var shares float32
			for _, other := range wanting {
				shares += float32(r.total.ratio(other.guaranteed, r.total.reference))
			}
			weight = float32(r.total.ratio(q.guaranteed, r.total.reference)) / shares
		default:
			weight = float32(q.guaranteed[d]) / float32(guarantees)
		}
		offer[d] = r.total.round(float64(float64(pool[d]) * float64(weight)))
	}
	return offer
}

// accept returns what a queue takes of an offer. Outside the balance pass a leaf gets no more than it
// is guaranteed or has, so that nobody is preempted for another to borrow.
func (r *round) accept(calc calculator, q *tally, offer amount) amount {
	belowMax := maxEach(q.max.minus(q.ideal), amount{})
	wanted := q.used.plus(q.pending).minus(q.ideal)
	take := minEach(belowMax, calc.least(offer, wanted))
	if q.children == nil && !r.balancing {
		take = calc.least(take, calc.most(calc.most(q.used, q.guaranteed).minus(q.ideal), amount{}))
	}
	return minEach(maxEach(take, amount{}), offer)
}
