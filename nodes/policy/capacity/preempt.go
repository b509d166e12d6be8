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
		p.condemned = nil
	}
	c.WakeAt(p.nextRound)
}

// contended reports whether a job waits that a kill could help, and some queue could be asked to give.
func (p *policy) contended() bool {
	couldGain := func(q *queue) bool { return slices.ContainsFunc(q.waiting, p.fitsBesideItsOwn) }
	couldGive := func(q *queue) bool { return p.round.exposed(&q.tally) }
	return slices.ContainsFunc(p.leaves, couldGain) && (len(p.condemned) > 0 || slices.ContainsFunc(p.leaves, couldGive))
}

// holdRound selects victims, warns or condemns them, and kills those whose room a waiting job can use. It returns
// the first time at which another round could do anything that this one has not.
func (p *policy) holdRound(c *nodes.Cluster) (next clock.Time) {
	earlier := len(p.condemned)
	p.pardon()
	// Hadoop would have killed the condemned jobs by now, so the round goes on as if they were gone.
	for _, t := range p.condemned {
		p.vacate(t)
	}
	next = clock.Never
	for _, v := range p.selectFurther() {
		next = min(next, p.warnOrCondemn(c.Now(), v))
	}
	if len(p.condemned) > earlier {
		next = c.Now()
	}
	if p.handOver(c) {
		next = c.Now()
		p.allocate(c)
	}
	return next
}

// A selection is a job that a round has selected.
type selection struct {
	*task
	balancing bool // whether the balance pass selected it
}

// selectFurther returns the jobs to take besides the condemned ones, whose room has been vacated.
func (p *policy) selectFurther() []selection {
	for _, t := range p.condemned {
		t.leaf.pending = t.leaf.pending.plus(t.seen)
	}
	selected := p.selectAmong(p.round.rules, p.killable)
	if len(selected) == 0 && len(p.condemned) > 0 {
		// Hadoop leaves the last of a debt to natural termination, but a wide job cannot start on part of its room.
		selected = p.selectAmong(p.round.withoutSlack(), p.killable)
	}
	for _, t := range p.condemned {
		t.leaf.pending = t.leaf.pending.minus(t.seen)
	}
	return selected
}

// killable lists the running jobs of a leaf that a round may select, the newest first.
//
// No job is killed twice unless another has come or ended meanwhile. Kills then run out, and some job gets to its
// end: two queues cannot take a node from each other for ever.
func (p *policy) killable(leaf *queue) (tasks []*task) {
	for _, t := range slices.Backward(leaf.running) {
		if t.killedIn != p.epoch {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// selectAmong works out a round by the given rules. It may select the jobs that a function lists for each leaf.
func (p *policy) selectAmong(rules rules, list func(leaf *queue) []*task) (selected []selection) {
	var candidates []*task
	listed := map[*tally][]container{}
	r := round{rules: rules, total: p.round.total}
	r.containers = func(leaf *tally) []container {
		if listed[leaf] != nil {
			return listed[leaf]
		}
		own := p.leaves[slices.IndexFunc(p.leaves, func(q *queue) bool { return &q.tally == leaf })]
		for _, t := range list(own) {
			listed[leaf] = append(listed[leaf], container{size: t.seen, id: len(candidates)})
			candidates = append(candidates, t)
		}
		return listed[leaf]
	}
	for _, v := range r.selectVictims(&p.root.tally) {
		selected = append(selected, selection{candidates[v.id], v.balancing})
	}
	return selected
}

// warnOrCondemn warns a selected job, or condemns it if its wait is over. It returns when the wait will be over,
// or Never if nothing is left to wait for.
func (p *policy) warnOrCondemn(now clock.Time, t selection) clock.Time {
	s, totals := p.settings.Preemption, &t.leaf.totals
	if !t.selected {
		t.selected = true
		totals.Selected++
	}
	if s.ObserveOnly {
		return clock.Never
	}
	wait := s.Wait
	if t.balancing {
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
	p.condemned = append(p.condemned, t.task)
	p.vacate(t.task)
	return clock.Never
}
