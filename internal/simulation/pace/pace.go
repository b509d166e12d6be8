// Package pace charges an actor for its decisions, in virtual time.
package pace

import "github.com/gridweave/gridweave/clock"

// A Queue holds items that await a decision. A decision takes all that are waiting when it
// begins, and those that come meanwhile go into the next. The zero value is ready to use.
type Queue[T any] struct {
	waiting  []T        // the items for the next decision
	deciding []T        // the items of the decision under way
	decided  []T        // the items that Decided last returned, whose memory is reused
	ends     clock.Time // when the decision under way ends
}

// Add puts an item in line.
func (q *Queue[T]) Add(item T) { q.waiting = append(q.waiting, item) }

// Decided returns the items of a decision that ends now, if one does, and begins the next. Call it
// once in every step, after adding. The result is valid until the next call.
func (q *Queue[T]) Decided(now clock.Time, takes clock.Duration) []T {
	q.begin(now, takes)
	if q.Next() > now {
		return nil
	}
	q.decided, q.deciding = q.deciding, q.decided[:0]
	q.begin(now, takes)
	return q.decided
}

func (q *Queue[T]) begin(now clock.Time, takes clock.Duration) {
	if len(q.deciding) == 0 {
		q.deciding, q.waiting = q.waiting, q.deciding
		q.ends = now.Add(takes)
	}
}

// Next returns when the decision under way ends, or Never.
func (q *Queue[T]) Next() clock.Time {
	if len(q.deciding) == 0 {
		return clock.Never
	}
	return q.ends
}
