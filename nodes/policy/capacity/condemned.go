package capacity

import (
	"slices"

	"github.com/gridweave/gridweave/nodes"
)

// A job is condemned when Hadoop would kill it. It runs on until its room, with that of the other condemned jobs,
// lets a waiting job start. So no job is killed for one that then cannot start.

// pardon lets off the condemned jobs that their queues no longer owe.
func (p *policy) pardon() {
	if len(p.condemned) == 0 {
		return
	}
	wholeDebt := p.round.withoutSlack()
	wholeDebt.roundLimit = 1
	owed := map[*task]bool{}
	for _, s := range p.selectAmong(wholeDebt, p.condemnedIn) {
		owed[s.task] = true
	}
	p.condemned = slices.DeleteFunc(p.condemned, func(t *task) bool { return !owed[t] })
}

func (p *policy) condemnedIn(leaf *queue) []*task {
	return slices.DeleteFunc(slices.Clone(p.condemned), func(t *task) bool { return t.leaf != leaf })
}

// handOver offers the vacated room of the condemned jobs to the queues that hold less than they ought. It kills the
// jobs whose room is taken, and the others occupy theirs again. It reports whether any job has started.
func (p *policy) handOver(c *nodes.Cluster) bool {
	if len(p.condemned) == 0 {
		return false
	}
	claimants := slices.DeleteFunc(slices.Clone(p.leaves), func(q *queue) bool {
		isGiving := slices.ContainsFunc(p.condemned, func(t *task) bool { return t.leaf == q })
		return isGiving || !p.round.total.exceeds(q.ideal, q.used)
	})
	starting := p.book(claimants)
	var displaced []*task
	for _, t := range slices.Backward(p.condemned) {
		if p.hasRoom(t, new(t.leaf.headroom())) {
			p.occupy(t)
		} else {
			displaced = append(displaced, t)
		}
	}
	for _, t := range slices.Backward(displaced) {
		p.kill(c, t)
	}
	for _, t := range starting {
		p.start(c, t)
	}
	return len(starting) > 0
}

// kill puts a running job, whose room has been vacated, back in its queue.
func (p *policy) kill(c *nodes.Cluster, t *task) {
	entry := c.Preempt(t.job, p.settings.Preemption.Checkpoint)
	p.forget(t)
	t.killedIn = p.epoch
	t.leaf.addWaiting(t, entry)
}
