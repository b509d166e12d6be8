package capacity

// A claim is how strong a waiting job's right to free room is. While preemption may kill, no job takes room that a
// job of another queue with a stronger claim could use. This stands for Hadoop's reservations. Without it, the few
// cores that each round of preemption frees would go to borrowing jobs again before there were enough for a wide
// job, and a wide job that was just killed would start again on the cores that it gave up.
type claim uint8

const (
	entitled  claim = iota // The job would keep its queue within its guarantee.
	straddles              // The job's queue is below its guarantee, and the job has never been killed.
	borrows                // The job has neither of those claims.
)

func (p *policy) claimOf(t *task) claim {
	calc, q := p.round.total, t.leaf
	switch {
	case !calc.exceeds(q.used.plus(t.seen), q.guaranteed):
		return entitled
	case t.killedIn == 0 && calc.exceeds(q.guaranteed, q.used):
		return straddles
	}
	return borrows
}

// rivalClaim returns the strongest claim that a job of another queue has on room that a leaf's jobs could take.
func (p *policy) rivalClaim(leaf *queue) claim {
	strongest := borrows
	if s := p.settings.Preemption; s == nil || s.ObserveOnly {
		return strongest
	}
	for _, q := range p.leaves {
		if q == leaf || !p.round.total.exceeds(q.guaranteed, q.used) {
			continue
		}
		room := q.headroomBelow(leaf)
		best := entitled // No job of this queue can have a stronger claim.
		if p.round.total.exceeds(q.used.plus(q.least), q.guaranteed) {
			best = straddles
		}
		for i := 0; i < len(q.waiting) && strongest > best && q.least.within(&room); i++ {
			if t := q.waiting[i]; t.seen.within(&room) && p.fitsBesideItsOwn(t) {
				strongest = min(strongest, p.claimOf(t))
			}
		}
	}
	return strongest
}

// fitsBesideItsOwn reports whether only other queues' jobs can be what keeps a job out.
func (p *policy) fitsBesideItsOwn(t *task) bool {
	need := t.size.plus(t.leaf.holds)
	return need.within(&p.whole) && !p.exceedsGuestsShare(t)
}

// headroomBelow returns the headroom of a leaf, leaving out the ancestors that it shares with another.
func (q *queue) headroomBelow(other *queue) amount {
	room := q.max.minus(q.used)
	for above := q.parent; !above.contains(other); above = above.parent {
		room = minEach(room, above.max.minus(above.used))
	}
	return room
}

func (q *queue) contains(other *queue) bool {
	return other != nil && (other == q || q.contains(other.parent))
}
