// Package capacity divides a node among a tree of queues, after Apache Hadoop YARN's CapacityScheduler
// and its proportional preemption policy.
//
// A queue may borrow what others leave idle. Rounds of preemption work out what each ought to hold,
// and warn and then kill jobs of those that hold more. docs/capacity.md says where this departs from
// Hadoop.
package capacity

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// New returns the policy for one node.
func New(s Settings) nodes.Policy {
	if len(s.Queues) == 0 {
		s.Queues = []queueSettings{{Name: "default", Guarantee: 100, Max: 100}}
	}
	return &policy{settings: s, epoch: 1, lastRound: -1}
}

type policy struct {
	settings    Settings
	single      int // the entry that a single calculator sees
	root        *queue
	leaves      []*queue
	whole, free amount // the node's resources, whether or not the calculator sees them
	running     map[*nodes.Job]*task

	round     round
	lastRound clock.Time
	nextRound clock.Time // Never while no round could matter
	epoch     uint64     // grows with each completion and submission; a job is killed at most once in an epoch
}

const mebibyte = 1 << 20

// open builds the tree of queues. That cannot be done in New, where the node is not yet known.
func (p *policy) open(spec *nodes.Spec) {
	p.free = amount{cores: int64(spec.Capacity()), memory: int64(spec.TotalMemory())}
	for i, r := range spec.Resources {
		p.free[firstNamed+i] = r.Count
	}
	p.whole = p.free
	p.single, _ = p.settings.single(spec)
	p.round.total.dominant = p.settings.Calculator == "dominant"
	p.round.total.reference = p.asCalculated(p.free)
	if s := p.settings.Preemption; s != nil {
		p.round.rules = rules{
			roundLimit:         s.RoundLimit,
			naturalTermination: s.NaturalTermination,
			deadZone:           s.DeadZone,
			balance:            s.Balance,
			conservative:       s.Conservative,
		}
	}
	p.root = &queue{settings: &queueSettings{Queues: p.settings.Queues}, tally: tally{preemptable: true}}
	p.leaves = p.buildTree(p.root, 1, 1)
	p.running = map[*nodes.Job]*task{}
	p.nextRound = clock.Never
}

// asCalculated returns what the calculator sees of an amount. Like Hadoop, it counts memory in mebibytes. It rounds
// down, so that jobs which fit in the node also fit in what is seen of it.
func (p *policy) asCalculated(a amount) amount {
	a[memory] /= mebibyte
	if p.round.total.dominant {
		return a
	}
	return amount{a[p.single]}
}

func (p *policy) Schedule(c *nodes.Cluster, news nodes.News) {
	if p.root == nil {
		p.open(c.Spec())
	}
	for _, j := range news.Ended {
		p.stop(p.running[j])
		p.epoch++
	}
	p.forgetDeparted(c, len(news.Arrived))
	for _, w := range news.Arrived {
		p.admit(c, w)
	}
	p.allocate(c)
	if p.settings.Preemption != nil {
		p.preempt(c, news.Freed || len(news.Arrived) > 0)
	}
}

// forgetDeparted drops the waiting jobs that the brokering scheme has taken away.
func (p *policy) forgetDeparted(c *nodes.Cluster, arrived int) {
	known := arrived + p.waiting()
	for i := 0; i < len(p.leaves) && known != c.Waiting(); i++ {
		leaf := p.leaves[i]
		for _, t := range slices.Backward(leaf.waiting) {
			if !t.entry.Queued() {
				leaf.removeWaiting(t)
				known--
			}
		}
	}
}

// admit puts an arriving job in its leaf, or rejects it.
func (p *policy) admit(c *nodes.Cluster, w *nodes.Waiting) {
	j, spec := w.Job(), c.Spec()
	t := &task{job: j, leaf: p.root.leafFor(j, c.ID()), size: amount{cores: int64(w.Booking().Held)}}
	if spec.Memory > 0 {
		t.size[memory] = int64(j.Memory)
	}
	if spec.NeedsOf != nil {
		copy(t.size[firstNamed:], spec.NeedsOf(j.Key)[:])
	}
	t.seen = p.asCalculated(t.size)
	switch {
	case t.leaf == nil:
		reason := fmt.Sprintf("no queue: none on node %s takes user %d, group %d and trace queue %d from its origin",
			c.NodeName(), j.User, j.Group, j.Queue)
		c.Reject(c.Release(w), reason)
	case !t.seen.within(&t.leaf.max):
		reason := fmt.Sprintf("above its queue's maximum: queue %s may use %.4g%% of node %s",
			t.leaf.totals.Name, 100*t.leaf.totals.Max, c.NodeName())
		c.Reject(c.Release(w), reason)
	default:
		t.leaf.addWaiting(t, w)
		if j.Migrations == 0 {
			p.epoch++
		}
	}
}

// allocate starts one job at a time, and works out the order of the queues afresh for each.
func (p *policy) allocate(c *nodes.Cluster) {
	// Under preemption, a start may end a claim for which a job was passed over, so another pass follows.
	for again := true; again; {
		again = p.allocateOnce(c) && p.settings.Preemption != nil
	}
}

// allocateOnce makes one pass over the waiting jobs, and reports whether any started.
func (p *policy) allocateOnce(c *nodes.Cluster) (started bool) {
	for _, leaf := range p.leaves {
		leaf.tried = 0
	}
	for p.free[cores] > 0 && p.waiting() > 0 {
		t := p.next(p.root)
		if t == nil {
			break
		}
		p.start(c, t)
		started = true
	}
	return started
}

func (p *policy) waiting() (jobs int) {
	for _, leaf := range p.leaves {
		jobs += len(leaf.waiting)
	}
	return jobs
}

func (p *policy) start(c *nodes.Cluster, t *task) {
	c.Start(t.entry)
	t.leaf.removeWaiting(t)
	p.running[t.job] = t
	p.free = p.free.minus(t.size)
	t.leaf.running = insert(t.leaf.running, t)
	t.leaf.holds = t.leaf.holds.plus(t.size)
	for q := t.leaf; q != nil; q = q.parent {
		q.used = q.used.plus(t.seen)
	}
}

// stop frees what a job held, once it has ended or been killed.
func (p *policy) stop(t *task) {
	delete(p.running, t.job)
	p.free = p.free.plus(t.size)
	t.leaf.running = remove(t.leaf.running, t)
	t.leaf.holds = t.leaf.holds.minus(t.size)
	t.warning = nil
	t.selected = false
	for q := t.leaf; q != nil; q = q.parent {
		q.used = q.used.minus(t.seen)
	}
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
		if t.size.within(&p.free) && t.seen.within(&headroom) && (rival == borrows || p.claimOf(t) <= rival) {
			return t
		}
	}
	return nil
}

// Predict is only approximate: it plans as conservative backfilling would, whatever the queues.
func (*policy) Predict(c *nodes.Cluster, f *nodes.Forecast) { f.AddWaiting(c) }

// QueueOf implements [nodes.MultiQueuePolicy].
func (p *policy) QueueOf(j *nodes.Job) string { return p.running[j].leaf.totals.Name }

// Queues implements [nodes.MultiQueuePolicy].
func (p *policy) Queues(c *nodes.Cluster) (totals []nodes.QueueTotals) {
	if p.root == nil {
		p.open(c.Spec())
	}
	for _, leaf := range p.leaves {
		totals = append(totals, leaf.totals)
	}
	return totals
}
