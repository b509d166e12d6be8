// Package capacity divides a node among a tree of queues, after Apache Hadoop YARN's CapacityScheduler
// and its proportional preemption policy.
//
// A queue may borrow what others leave idle. Rounds of preemption work out what each ought to hold,
// and warn and then kill jobs of those that hold more. docs/capacity.md says where this departs from
// Hadoop.
package capacity

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// New returns the policy for one node.
func New(s Settings) nodes.Policy { return newPolicy(s) }

func newPolicy(s Settings) *policy {
	if len(s.Queues) == 0 {
		s.Queues = []queueSettings{{Name: "default", Guarantee: 100, Max: 100}}
	}
	return &policy{settings: s, epoch: 1, lastRound: -1}
}

type policy struct {
	settings     Settings
	spec         *nodes.Spec
	single       int // the entry that a single calculator sees
	root         *queue
	leaves       []*queue
	whole, free  amount // the node's resources, whether or not the calculator sees them
	freeToGuests amount // what is left of their share, if they have one
	running      map[*nodes.Job]*task
	booked       []*task // what book returns, kept for its memory

	round     round
	condemned []*task // in the order in which their waits ended
	lastRound clock.Time
	nextRound clock.Time // Never while no round could matter
	epoch     uint64     // grows with each completion and submission; a job is killed at most once in an epoch
}

const mebibyte = 1 << 20

// open builds the tree of queues. That cannot be done in New, where the node is not yet known.
func (p *policy) open(spec *nodes.Spec) {
	p.spec = spec
	p.free = amount{cores: int64(spec.Capacity()), memory: int64(spec.TotalMemory())}
	for i, r := range spec.Resources {
		p.free[firstNamed+i] = r.Count
	}
	p.whole = p.free
	if spec.Guests != nil && spec.Guests.Share != nil {
		p.freeToGuests = amount{cores: int64(spec.Guests.Share.Cores), memory: p.free[memory]}
		copy(p.freeToGuests[firstNamed:], spec.Guests.Share.Named[:])
	}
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
		t := p.running[j]
		p.vacate(t)
		p.forget(t)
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
