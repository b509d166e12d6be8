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
	pending               amount // of a leaf; a round works out a parent's
	priority              int
	preemptable           bool // of a leaf

	locked, ideal, debt amount
}

// survey works out, leaves first, what is pending and what cannot be taken away. It returns the
// excess over the guarantees that can.
func (q *tally) survey(total calculator) (exposed amount) {
	excess := q.used.minus(q.guaranteed)
	if total.compare(excess, amount{}) < 0 {
		excess = amount{}
	}
	q.locked, q.ideal, q.debt = amount{}, amount{}, amount{}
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
	// Hadoop offers the others a pool from which the first have yet to take all but their first share.
	if left := r.fill(calc, guaranteed, parent.ideal, false); others != nil && calc.positive(left) {
		r.fill(calc, others, left, true)
	}
	var over amount
	for _, q := range parent.children {
		if calc.exceeds(q.used, q.ideal) {
			over = over.plus(q.used.minus(q.ideal))
		}
	}
	k := 1.0
	if calc.exceeds(over, r.allowance) {
		k = calc.ratio(r.allowance, over)
	}
	for _, q := range parent.children {
		keep := calc.most(calc.least(q.used.plus(q.pending), q.guaranteed), q.ideal)
		if q.debt = (amount{}); calc.exceeds(q.used, keep) {
			q.debt = q.used.minus(keep).scale(k)
		}
		if q.children != nil {
			r.assign(q)
		}
	}
}

// fill hands a pool to the queues that want more, the neediest first, and returns what is left. Even
// is for those that have no guarantee.
func (r *round) fill(calc calculator, queues []*tally, pool amount, even bool) amount {
	var hungry []*tally
	for _, q := range queues {
		if q.ideal = q.used; calc.exceeds(q.used, q.guaranteed) {
			q.ideal = lo(q.guaranteed, q.used).plus(q.locked)
		}
		if pool = pool.minus(q.ideal); calc.exceeds(q.used.plus(q.pending), q.ideal) {
			hungry = append(hungry, q)
		}
	}
	for len(hungry) > 0 && calc.positive(pool) {
		start, fed := pool, []*tally(nil)
		for _, q := range neediest(calc, hungry, even) {
			var take amount
			if pool.anyPositive() {
				take = r.accept(calc, q, lo(r.offer(q, hungry, start, even), pool))
				q.ideal, pool = q.ideal.plus(take), hi(pool.minus(take), amount{})
			}
			if !calc.positive(take) {
				fed = append(fed, q)
			}
		}
		hungry = slices.DeleteFunc(hungry, func(q *tally) bool { return slices.Contains(fed, q) })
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
	return cmp.Or(cmp.Compare(min(math.Floor(a.used), 1), min(math.Floor(b.used), 1)), cmp.Compare(b.priority, a.priority), cmp.Compare(a.used, b.used))
}

// neediest returns all that tie for first place.
func neediest(calc calculator, hungry []*tally, even bool) (group []*tally) {
	var first standing
	for _, q := range hungry {
		own := standing{math.MaxInt32, q.priority}
		if !even {
			own.used = max(calc.ratio(q.ideal, q.guaranteed), 0)
		}
		if order := own.compare(first); group == nil || order < 0 {
			first, group = own, append(group[:0], q)
		} else if order == 0 {
			group = append(group, q)
		}
	}
	return group
}

// offer is a queue's part of a pool, by its weight among all that are hungry.
func (r *round) offer(q *tally, hungry []*tally, pool amount, even bool) (offer amount) {
	for d := range pool {
		var guarantees int64
		lacking := false
		for _, other := range hungry {
			guarantees, lacking = guarantees+other.guaranteed[d], lacking || other.guaranteed[d] == 0
		}
		weight := float32(1 / float64(len(hungry)))
		switch {
		case even || guarantees == 0:
		case lacking:
			var shares float32
			for _, other := range hungry {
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
	take := lo(hi(q.max.minus(q.ideal), amount{}), calc.least(offer, q.used.plus(q.pending).minus(q.ideal)))
	if q.children == nil && !r.balancing {
		take = calc.least(take, calc.most(calc.most(q.used, q.guaranteed).minus(q.ideal), amount{}))
	}
	return lo(hi(take, amount{}), offer)
}
