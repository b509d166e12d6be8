package capacity

import (
	"slices"

	"github.com/gridweave/gridweave/nodes"
)

// allocate starts the waiting jobs for which there is room.
func (p *policy) allocate(c *nodes.Cluster) {
	for _, t := range p.book(p.leaves) {
		p.start(c, t)
	}
	for _, leaf := range p.leaves {
		c.Visited(leaf.tried)
	}
}

// book gives the free room to waiting jobs of some leaves, and returns those jobs, which the caller must start. It
// takes one job at a time, and works out the order of the queues afresh for each.
func (p *policy) book(leaves []*queue) []*task {
	p.booked = p.booked[:0]
	// Under preemption, a booking may end a claim for which a job was passed over, so another pass follows.
	for again := true; again; {
		again = p.bookOnce(leaves) && p.settings.Preemption != nil
	}
	return p.booked
}

// bookOnce makes one pass over the waiting jobs of some leaves, and reports whether any got room.
func (p *policy) bookOnce(leaves []*queue) (some bool) {
	for _, leaf := range p.leaves {
		leaf.tried = len(leaf.waiting)
	}
	for _, leaf := range leaves {
		leaf.tried = 0
	}
	for p.free[cores] > 0 && p.waiting() > 0 {
		t := p.next(p.root)
		if t == nil {
			break
		}
		t.leaf.removeWaiting(t)
		p.occupy(t)
		p.booked = append(p.booked, t)
		some = true
	}
	return some
}

func (p *policy) waiting() (jobs int) {
	for _, leaf := range p.leaves {
		jobs += len(leaf.waiting)
	}
	return jobs
}

// next returns the first job that can start, from the first queue that has one.
func (p *policy) next(q *queue) *task {
	var buffer [8]*queue
	for _, branch := range q.inOrder(p.round.total, buffer[:0]) {
		if t := p.next(branch); t != nil {
			return t
		}
	}
	headroom := q.headroom()
	if q.tried == len(q.waiting) || !q.least.within(&headroom) {
		return nil
	}
	rival := p.rivalClaim(q)
	if rival == entitled && p.round.total.exceeds(q.used.plus(q.least), q.guaranteed) {
		return nil // No job here would stay within the guarantee, so the rival comes first.
	}
	for ; q.tried < len(q.waiting); q.tried++ {
		t := q.waiting[q.tried]
		if p.hasRoom(t, &headroom) && (rival == borrows || p.claimOf(t) <= rival) {
			return t
		}
	}
	return nil
}

// hasRoom reports whether a job fits in what is free, in the headroom of its leaf, and in the guests' share.
func (p *policy) hasRoom(t *task, headroom *amount) bool {
	return t.size.within(&p.free) && t.seen.within(headroom) && !p.exceedsGuestsShare(t)
}

func (p *policy) exceedsGuestsShare(t *task) bool { return t.guest && !t.size.within(&p.freeToGuests) }

// start runs a job that has been booked.
func (p *policy) start(c *nodes.Cluster, t *task) {
	c.Start(t.entry)
	t.entry = nil
	p.running[t.job] = t
}

// forget drops a job that has ended or been killed, and whose room has been vacated.
func (p *policy) forget(t *task) {
	delete(p.running, t.job)
	t.warning = nil
	t.selected = false
	if i := slices.Index(p.condemned, t); i >= 0 {
		p.condemned = slices.Delete(p.condemned, i, i+1)
	}
}

// occupy counts what a job holds against the node and its queues.
func (p *policy) occupy(t *task) {
	p.free = p.free.minus(t.size)
	if t.guest {
		p.freeToGuests = p.freeToGuests.minus(t.size)
	}
	t.leaf.running = insert(t.leaf.running, t)
	t.leaf.holds = t.leaf.holds.plus(t.size)
	for q := t.leaf; q != nil; q = q.parent {
		q.used = q.used.plus(t.seen)
	}
}

// vacate undoes occupy.
func (p *policy) vacate(t *task) {
	p.free = p.free.plus(t.size)
	if t.guest {
		p.freeToGuests = p.freeToGuests.plus(t.size)
	}
	t.leaf.running = remove(t.leaf.running, t)
	t.leaf.holds = t.leaf.holds.minus(t.size)
	for q := t.leaf; q != nil; q = q.parent {
		q.used = q.used.minus(t.seen)
	}
}
