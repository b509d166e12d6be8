package capacity

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A queue is a branch or a leaf of a node's tree. Its tally has only what the calculator sees.
type queue struct {
	tally
	settings *queueSettings
	parent   *queue
	branches []*queue
	totals   nodes.QueueTotals

	// A leaf's jobs, in submit order:
	waiting, running []*task
	holds            amount // of every resource
	least            amount // no waiting job is seen as less

	tried int // waiting jobs that could not start in this pass, in which room only shrinks
}

// A task is a job on the node.
type task struct {
	job   *nodes.Job
	leaf  *queue
	entry *nodes.Waiting // while it waits
	size  amount         // of every resource
	seen  amount         // what the calculator sees of that

	warning  *warning
	selected bool   // in this attempt
	killedIn uint64 // the epoch, or 0
}

// grow adds the queues below one that has those shares of the node, and returns all its leaves.
func (p *policy) grow(q *queue, guaranteed, most float64) (leaves []*queue) {
	// A third of 12 is 4, whatever the rounding.
	part := func(whole amount, share float64) amount { return whole.scale(share * (1 + 1e-12)) }
	q.guaranteed, q.max = part(p.round.total.reference, guaranteed), part(p.round.total.reference, most)
	q.totals.Guaranteed, q.totals.Max, q.totals.Priority = guaranteed, most, q.priority
	for i := range q.settings.Queues {
		s := &q.settings.Queues[i]
		child := &queue{settings: s, parent: q, tally: tally{priority: s.Priority, preemptable: *cmp.Or(s.Preemptable, &q.preemptable)}}
		if child.totals.Name = s.Name; q.parent != nil {
			child.totals.Name = q.totals.Name + "." + s.Name
		}
		q.branches, q.children = append(q.branches, child), append(q.children, &child.tally)
		leaves = append(leaves, p.grow(child, guaranteed*float64(s.Guarantee)/100, most*float64(s.Max)/100)...)
	}
	if q.branches == nil {
		return []*queue{q}
	}
	return leaves
}

// leafFor returns the first leaf that takes a job, or nil.
func (q *queue) leafFor(j *nodes.Job, here clock.ActorID) *queue {
	if !q.settings.matches(j, here) {
		return nil
	}
	for _, branch := range q.branches {
		if leaf := branch.leafFor(j, here); leaf != nil {
			return leaf
		}
	}
	if q.branches == nil {
		return q
	}
	return nil
}

func search(tasks []*task, t *task) int {
	i, _ := slices.BinarySearchFunc(tasks, t.job.Key, func(other *task, key nodes.Key) int { return other.job.Compare(key) })
	return i
}

func insert(tasks []*task, t *task) []*task { return slices.Insert(tasks, search(tasks, t), t) }

func remove(tasks []*task, t *task) []*task {
	i := search(tasks, t)
	if i == 0 { // the usual one, and so nothing need move
		tasks[0] = nil
		return tasks[1:]
	}
	return slices.Delete(tasks, i, i+1)
}

func (q *queue) addWaiting(t *task, entry *nodes.Waiting) {
	if q.least = lo(q.least, t.seen); len(q.waiting) == 0 {
		q.least = t.seen
	}
	t.entry, q.waiting, q.pending = entry, insert(q.waiting, t), q.pending.plus(t.seen)
}

func (q *queue) removeWaiting(t *task) {
	t.entry, q.waiting, q.pending = nil, remove(q.waiting, t), q.pending.minus(t.seen)
}

// headroom returns what a leaf may add before it or an ancestor is at its maximum.
func (q *queue) headroom() amount {
	room := q.max.minus(q.used)
	for above := q.parent; above != nil; above = above.parent {
		room = lo(room, above.max.minus(above.used))
	}
	return room
}

// inOrder returns the branches in the order in which they are offered free capacity.
func (q *queue) inOrder(calc calculator, room []*queue) []*queue {
	standingOf := func(q *queue) (unguaranteed int, _ standing) {
		if calc.positive(q.guaranteed) {
			return 0, standing{calc.ratio(q.used, q.guaranteed), q.priority}
		}
		return 1, standing{calc.ratio(q.used, calc.reference), q.priority}
	}
	room = append(room, q.branches...)
	slices.SortStableFunc(room, func(a, b *queue) int {
		classA, standingA := standingOf(a)
		classB, standingB := standingOf(b)
		return cmp.Or(cmp.Compare(classA, classB), standingA.compare(standingB), calc.compare(b.guaranteed, a.guaranteed))
	})
	return room
}
