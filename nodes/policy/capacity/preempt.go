package capacity

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A warning is the first step to a kill. It lapses after twice its wait.
type warning struct {
	at   clock.Time
	wait clock.Duration // the wait of the pass that last selected the job
}

// preempt holds the round that is due, and sets the timer for the next.
//
// Rounds are at the multiples of the interval. One that would only repeat the last is left out: a
// round is a function of the queues, so until they change it selects the same jobs, and matters only
// when a wait is over.
func (p *policy) preempt(c *nodes.Cluster, changed bool) {
	now, interval := c.Now(), p.settings.Preemption.Interval
	if changed {
		p.nextRound = max(now, p.lastRound+1).RoundUp(interval)
	}
	if p.nextRound == now && p.contended() {
		next := p.holdRound(c)
		p.lastRound = now
		p.nextRound = max(next, now+1).RoundUp(interval)
	}
	if !p.contended() {
		p.nextRound = clock.Never
	}
	c.WakeAt(p.nextRound)
}

// contended reports whether a job waits that a kill could help, and some queue could be asked to give.
func (p *policy) contended() bool {
	couldGain := func(q *queue) bool { return slices.ContainsFunc(q.waiting, p.fitsBesideItsOwn) }
	couldGive := func(q *queue) bool { return p.round.exposed(&q.tally) }
	return slices.ContainsFunc(p.leaves, couldGain) && slices.ContainsFunc(p.leaves, couldGive)
}

// holdRound selects victims, and warns or kills them. It returns the first time at which another round
// could do anything that this one has not.
func (p *policy) holdRound(c *nodes.Cluster) (next clock.Time) {
	var candidates []*task
	listed := map[*tally][]container{}
	p.round.containers = func(leaf *tally) []container {
		if listed[leaf] != nil {
			return listed[leaf]
		}
		own := p.leaves[slices.IndexFunc(p.leaves, func(q *queue) bool { return &q.tally == leaf })]
		for _, t := range slices.Backward(own.running) {
			// No job is killed twice unless another has come or ended meanwhile. Kills then run out, and
			// some job gets to its end: two queues cannot take a node from each other for ever.
			if t.killedIn != p.epoch {
				listed[leaf] = append(listed[leaf], container{size: t.seen, id: len(candidates)})
				candidates = append(candidates, t)
			}
		}
		return listed[leaf]
	}
	next = clock.Never
	for _, v := range p.round.selectVictims(&p.root.tally) {
		next = min(next, p.warnOrKill(c, candidates[v.id], v.balancing))
	}
	if next == c.Now() {
		p.allocate(c)
	}
	return next
}

// warnOrKill warns or kills a selected job, and returns when its wait is over: now, if it was killed.
func (p *policy) warnOrKill(c *nodes.Cluster, t *task, balancing bool) clock.Time {
	s, totals := p.settings.Preemption, &t.leaf.totals
	now := c.Now()
	if !t.selected {
		t.selected = true
		totals.Selected++
	}
	if s.ObserveOnly {
		return clock.Never
	}
	wait := s.Wait
	if balancing {
		wait = s.BalanceWait
	}
	// The round before would have dropped a lapsed warning, had it been held.
	if w := t.warning; w == nil || w.at.Add(2*max(w.wait, s.Wait)) < now.Add(-s.Interval) {
		t.warning = &warning{now, wait}
		totals.Warnings++
		return now.Add(max(wait, clock.Microsecond))
	}
	t.warning.wait = wait
	if t.warning.at.Add(wait) > now {
		return t.warning.at.Add(wait)
	}
	entry := c.Preempt(t.job, s.Checkpoint)
	p.stop(t)
	t.killedIn = p.epoch
	t.leaf.addWaiting(t, entry)
	return now
}
