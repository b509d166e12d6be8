package capacity

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/nodes"
)

// A queue is a branch or a leaf of a node's tree. Its tally has only what the calculator sees.
type queue struct {
	tally
	settings *queueSettings
	parent   *queue
	branches []*queue
	totals   nodes.QueueTotals

	// The rest is for leaves only.
	waiting, running []*task // in submit order
	holds            amount  // what the running jobs hold of every resource
	least            amount  // a lower bound on what the calculator sees of each waiting job

	// tried is how many waiting jobs could not start in this pass. Room only shrinks during a pass, so
	// they are not tried again.
	tried int
}

// A task is a job on the node.
type task struct {
	job   *nodes.Job
	leaf  *queue
	entry *nodes.Waiting // nil once it has started
	size  amount         // what it needs of every resource
	seen  amount         // what the calculator sees of that
	guest bool           // whether it counts against a share for guests

	warning  *warning
	selected bool   // whether a round has selected it since it last started
	killedIn uint64 // the epoch in which it was last killed, or 0 if it never was
}

// buildTree gives a queue its guaranteed and its greatest share of the node, adds the queues below it, and
// returns all its leaves.
func (p *policy) buildTree(q *queue, guaranteed, most float64) (leaves []*queue) {
	// The slack makes a third of 12 come out as 4, whatever the rounding.
	part := func(whole amount, share float64) amount { return whole.scale(share * (1 + 1e-12)) }
	q.guaranteed = part(p.round.total.reference, guaranteed)
	q.max = part(p.round.total.reference, most)
	q.totals.Guaranteed, q.totals.Max = guaranteed, most
	q.totals.Priority = q.priority
	for i := range q.settings.Queues {
		s := &q.settings.Queues[i]
		preemptable := *cmp.Or(s.Preemptable, &q.preemptable)
		child := &queue{settings: s, parent: q, tally: tally{priority: s.Priority, preemptable: preemptable}}
		child.totals.Name = s.Name
		if q.parent != nil {
			child.totals.Name = q.totals.Name + "." + s.Name
		}
		q.branches = append(q.branches, child)
		q.children = append(q.children, &child.tally)
		leaves = append(leaves, p.buildTree(child, guaranteed*float64(s.Guarantee)/100, most*float64(s.Max)/100)...)
	}
	if q.branches == nil {
		return []*queue{q}
	}
	return leaves
}

// leafFor returns the first leaf that takes a job, or nil.
func (q *queue) leafFor(j *nodes.Job, local bool) *queue {
	if !q.settings.matches(j, local) {
		return nil
	}
	for _, branch := range q.branches {
		if leaf := branch.leafFor(j, local); leaf != nil {
			return leaf
		}
	}
	if q.branches == nil {
		return q
	}
	return nil
}

func search(tasks []*task, t *task) int {
	i, _ := slices.BinarySearchFunc(tasks, t.job.Key, func(other *task, key nodes.Key) int {
		return other.job.Compare(key)
	})
	return i
}

func insert(tasks []*task, t *task) []*task { return slices.Insert(tasks, search(tasks, t), t) }

func remove(tasks []*task, t *task) []*task {
	i := search(tasks, t)
	if i == 0 { // The oldest job is the usual one, and nothing need move for it.
		tasks[0] = nil
		return tasks[1:]
	}
	return slices.Delete(tasks, i, i+1)
}

func (q *queue) addWaiting(t *task, entry *nodes.Waiting) {
	if len(q.waiting) == 0 {
		q.least = t.seen
	} else {
		q.least = minEach(q.least, t.seen)
	}
	t.entry = entry
	q.waiting = insert(q.waiting, t)
	q.pending = q.pending.plus(t.seen)
}

func (q *queue) removeWaiting(t *task) {
	q.waiting = remove(q.waiting, t)
	q.pending = q.pending.minus(t.seen)
}

// headroom returns what a leaf may add before it or an ancestor is at its maximum.
func (q *queue) headroom() amount {
	room := q.max.minus(q.used)
	for above := q.parent; above != nil; above = above.parent {
		room = minEach(room, above.max.minus(above.used))
	}
	return room
}

// inOrder returns the branches in the order in which they are offered free capacity. It uses the
// memory of an empty buffer.
func (q *queue) inOrder(calc calculator, buffer []*queue) []*queue {
	standingOf := func(q *queue) (unguaranteed int, _ standing) {
		if calc.positive(q.guaranteed) {
			return 0, standing{calc.ratio(q.used, q.guaranteed), q.priority}
		}
		return 1, standing{calc.ratio(q.used, calc.reference), q.priority}
	}
	buffer = append(buffer, q.branches...)
	slices.SortStableFunc(buffer, func(a, b *queue) int {
		classA, standingA := standingOf(a)
		classB, standingB := standingOf(b)
		return cmp.Or(
			cmp.Compare(classA, classB),
			standingA.compare(standingB),
			calc.compare(b.guaranteed, a.guaranteed),
		)
	})
	return buffer
}
