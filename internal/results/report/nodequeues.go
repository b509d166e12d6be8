package report

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// nodeQueues is how many jobs waited at each node over time.
//
// A job's wait is divided into stays, between which it moves or runs. A stay counts at the node that the job then leaves
// or starts on. So a job is at one node at most even while it has copies, and a stay whose end no file gives is left out.
type nodeQueues struct {
	run     *run
	length  clock.Duration // from the first submission to the last finish
	step    clock.Duration // of one column; the last may be shorter
	columns int
	byNode  []nodeQueue

	atNodes, inTransit float64 // the jobs' waits, in seconds
	neverRan           int64   // jobs
}

// A stay is a span of time, counted from the first submission.
type stay struct{ from, to clock.Duration }

// A nodeQueue lists its stays until their sums would take less memory. Neither many jobs nor many nodes then cost much.
type nodeQueue struct {
	stays       []stay
	differences []float64 // by column: how many more job-microseconds it has than the one before; nil while the stays are listed
}

// mostStays take as much memory as the sums do.
const mostStays = timeBins / 2

func newNodeQueues(r *run) *nodeQueues {
	q := &nodeQueues{run: r, byNode: make([]nodeQueue, len(r.grid.Nodes))}
	q.length = max(r.ended.Sub(r.began), 1)
	q.step = (q.length + timeBins - 1) / timeBins
	q.columns = int((q.length + q.step - 1) / q.step)
	return q
}

func (q *nodeQueues) add(j *journey) {
	since, until := j.submit, clock.Never // the part of its wait that is yet to be counted
	if j.ran {
		until = j.legs[len(j.legs)-1].start
	} else {
		q.neverRan++
	}
	for _, l := range j.legs {
		if l.start > until {
			continue // It is that of another copy.
		}
		q.addStay(l.from, q.withinRun(since, l.start))
		if l.isMove() {
			way := q.withinRun(max(since, l.start), min(l.end, until))
			q.inTransit += (way.to - way.from).Seconds()
		}
		since = max(since, l.end)
	}
}

// withinRun returns the part of a span that the columns cover, which may be empty.
func (q *nodeQueues) withinRun(from, to clock.Time) stay {
	start := max(from.Sub(q.run.began), 0)
	return stay{start, max(min(to.Sub(q.run.began), q.length), start)}
}

func (q *nodeQueues) addStay(node clock.ActorID, s stay) {
	if s.from == s.to {
		return
	}
	q.atNodes += (s.to - s.from).Seconds()
	own := &q.byNode[node]
	if own.differences != nil {
		q.addDifferences(own.differences, s)
		return
	}
	own.stays = append(own.stays, s)
	if len(own.stays) == mostStays {
		own.differences = make([]float64, q.columns)
		q.addDifferences(own.differences, own.stays...)
		own.stays = nil
	}
}

// addDifferences touches only the columns at the ends of a stay, so a long one costs no more than a short one. The amounts are
// whole numbers, so they cancel exactly.
func (q *nodeQueues) addDifferences(differences []float64, stays ...stay) {
	edge := func(at, jobs clock.Duration) {
		column, into := int(at/q.step), at%q.step
		if column < q.columns {
			differences[column] += float64(jobs * (q.step - into))
		}
		if column+1 < q.columns {
			differences[column+1] += float64(jobs * into)
		}
	}
	for _, s := range stays {
		edge(s.from, +1)
		edge(s.to, -1)
	}
}

// means returns the mean length of a node's queue in each column. It reuses the memory of the buffer.
func (q *nodeQueues) means(node int, buffer []float64) []float64 {
	own, means := &q.byNode[node], slices.Grow(buffer[:0], q.columns)[:q.columns]
	clear(means)
	copy(means, own.differences)
	q.addDifferences(means, own.stays...)
	sum := 0.0
	for column, rise := range means {
		sum += rise
		means[column] = sum / float64(min(q.step, q.length-clock.Duration(column)*q.step))
	}
	return means
}

// isEmpty reports whether no job ever waited at a node.
func (n *nodeQueue) isEmpty() bool { return n.stays == nil && n.differences == nil }
