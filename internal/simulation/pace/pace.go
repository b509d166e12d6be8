// Package pace keeps what awaits an actor's decision, and hands it back when the actor has paid for that. It
// also says how long to allow for messages that queue.
package pace

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// An Actor is a node or a broker.
type Actor interface {
	Now() clock.Time
	Grid() *nodes.Grid
	Decide(nodes.Decision) clock.Time
	BusyUntil() clock.Time
}

// A Queue holds items that await a decision. A decision takes all that are waiting when it begins, and those that
// come meanwhile go into the next. In each step, add the new items, carry out those that are Decided, and set a
// timer for Next.
type Queue[A Actor, T any] struct {
	work     func(A, []T) nodes.Decision
	oneByOne bool

	waiting []T          // the items for the next decision
	came    []clock.Time // when each of those came, as far as that has been noted
	turn    clock.Time   // when the next decision is to begin, or Never if it has yet to ask for a turn

	deciding []T          // the items of the decisions under way
	done     []clock.Time // when each of those is done
}

// Merged returns a queue that hands back all the items of a decision together. Work says what they cost.
func Merged[A Actor, T any](work func(A, []T) nodes.Decision) Queue[A, T] {
	return Queue[A, T]{work: work, turn: clock.Never}
}

// OneByOne returns a queue that hands back each item as soon as its own part of the decision is done. Work is asked
// about one item at a time.
func OneByOne[A Actor, T any](work func(A, []T) nodes.Decision) Queue[A, T] {
	return Queue[A, T]{work: work, oneByOne: true, turn: clock.Never}
}

// Add puts an item in line.
func (q *Queue[A, T]) Add(item T) { q.waiting = append(q.waiting, item) }

// AddSince is Add for an item that has already waited since some time, as a message in the actor's queue has. It keeps
// the backlog of an actor that merges from seeming shorter than it is. A queue must use only one of the two.
func (q *Queue[A, T]) AddSince(a A, item T, since clock.Time) {
	q.Add(item)
	if a.Grid().DecisionsTakeTime() {
		q.came = append(q.came, since)
	}
}

// Decided returns the items that are done, in the order in which they came. The result is valid until the next call.
func (q *Queue[A, T]) Decided(a A) (decided []T) {
	if len(q.waiting)+len(q.deciding) == 0 {
		return nil
	}
	if !a.Grid().DecisionsTakeTime() {
		decided = q.waiting
		q.waiting, q.deciding = q.deciding, decided[:0]
		return decided
	}
	q.begin(a)
	count := 0
	for count < len(q.done) && q.done[count] <= a.Now() {
		count++
	}
	decided = q.deciding[:count:count]
	q.deciding = q.deciding[count:]
	q.done = q.done[count:]
	return decided
}

// Next begins the next decision, if its turn has come, and returns when to call Decided again, or Never.
func (q *Queue[A, T]) Next(a A) clock.Time {
	q.begin(a)
	if len(q.done) > 0 {
		return q.done[0]
	}
	return q.turn
}

func (q *Queue[A, T]) begin(a A) {
	if len(q.waiting) == 0 {
		return
	}
	for len(q.came) < len(q.waiting) {
		q.came = append(q.came, a.Now())
	}
	// Items that are decided one by one have nothing to share but the decision time.
	if merges := !q.oneByOne || a.Grid().DecisionTime > 0; merges && !q.hasTurn(a) {
		return
	}
	if q.oneByOne {
		for i := range q.waiting {
			q.charge(a, i, i+1)
		}
	} else {
		q.charge(a, 0, len(q.waiting))
	}
	q.waiting = q.waiting[:0]
	q.came = q.came[:0]
	q.turn = clock.Never
}

// hasTurn reports whether the last decision is over, and the messages that had piled up by then have been taken in.
func (q *Queue[A, T]) hasTurn(a A) bool {
	if len(q.deciding) > 0 {
		return false
	}
	if q.turn == clock.Never {
		q.turn = a.BusyUntil()
	}
	return q.turn <= a.Now()
}

// charge pays for a range of the waiting items.
func (q *Queue[A, T]) charge(a A, from, to int) {
	items := q.waiting[from:to]
	d := q.work(a, items)
	d.Waited = a.Now().Sub(q.came[from])
	d.Continues = d.Continues || from > 0
	done := a.Decide(d)
	for _, item := range items {
		q.deciding = append(q.deciding, item)
		q.done = append(q.done, done)
	}
}
