package clock

import (
	"math/bits"
	"slices"

	"github.com/gridweave/gridweave/internal/prefetch"
)

// Both queues are written out, because container/heap allocates for every element and compares
// through an interface, and these are the engine's hottest loops.

// eventQueue holds the messages in flight. Those sent in a row are mostly due at one instant, and
// none is sent for the present one. So they are kept unsorted in buckets, the heap orders only the
// buckets, and an instant's events are sorted once, when it comes.
type eventQueue struct {
	heap  []*bucket
	last  *bucket // the latest to be added to, if it is still in the heap
	spare []*bucket
	large [][]Event // the memory of some past bursts, kept apart so that not every spare bucket grows to that size
	count int       // of the events

	// These are scratch space for sortBurst.
	unsorted []Event
	starts   []int32
}

// burst is the number of events at one instant from which a counting sort pays.
const burst = 64

type bucket struct {
	at     Time
	events []Event
	_      [32]byte // fills the cache line
}

func (q *eventQueue) next() Time {
	if len(q.heap) == 0 {
		return Never
	}
	return q.heap[0].at
}

func (q *eventQueue) push(e *Event) { *q.add(e.At) = *e }

// add makes room for an event, of which the caller must set every field.
func (q *eventQueue) add(at Time) *Event {
	b := q.bucketFor(at)
	q.count++
	n := len(b.events)
	if n == cap(b.events) {
		b.events = q.grow(b.events)
	}
	b.events = b.events[:n+1]
	return &b.events[n]
}

// grow returns the same events with room for more.
func (q *eventQueue) grow(events []Event) []Event {
	if last := len(q.large) - 1; last >= 0 && len(events) >= burst && cap(q.large[last]) > len(events) {
		events = append(q.large[last], events...)
		q.large = slices.Delete(q.large, last, last+1)
		return events
	}
	return slices.Grow(events, max(len(events), 4))
}

// recycle keeps an emptied bucket and its memory for later instants.
func (q *eventQueue) recycle(b *bucket) {
	const mostLarge = 4
	if cap(b.events) > 2*burst {
		if len(q.large) < mostLarge {
			clear(b.events) // so that the messages can be freed
			q.large = append(q.large, b.events[:0])
		}
		b.events = nil
	}
	b.events = b.events[:0]
	q.spare = append(q.spare, b)
	if b == q.last {
		q.last = nil
	}
}

func (q *eventQueue) bucketFor(at Time) *bucket {
	if q.last != nil && q.last.at == at {
		return q.last
	}
	if n := len(q.spare) - 1; n >= 0 {
		q.last, q.spare = q.spare[n], q.spare[:n]
	} else {
		q.last = new(bucket)
	}
	q.last.at = at
	q.heap = append(q.heap, nil)
	i := len(q.heap) - 1
	for parent := (i - 1) / 2; i > 0 && at < q.heap[parent].at; parent = (i - 1) / 2 {
		q.heap[i], i = q.heap[parent], parent
	}
	q.heap[i] = q.last
	return q.last
}

// take returns the events of the next instant, in order, in the given memory if it suffices.
func (q *eventQueue) take(due []Event) []Event {
	due = due[:0]
	for at := q.next(); q.next() == at; q.dropFirst() {
		b := q.heap[0]
		due = append(due, b.events...)
		q.recycle(b)
	}
	q.count -= len(due)
	if len(due) < burst {
		sortEvents(due)
		return due
	}
	return q.sortBurst(due)
}

// sortBurst is for an instant at which many actors get messages, such as after a tick. It does a counting sort into
// ranges of receivers, of which there are about as many as events, and then sorts each range.
func (q *eventQueue) sortBurst(events []Event) []Event {
	low, high := events[0].To, events[0].To
	for i := range events {
		low = min(low, events[i].To)
		high = max(high, events[i].To)
	}
	shift := bits.Len(uint(high-low) / uint(4*len(events)))
	q.starts = append(q.starts[:0], make([]int32, (high-low)>>shift+2)...)
	for i := range events {
		q.starts[(events[i].To-low)>>shift+1]++
	}
	for i := 1; i < len(q.starts); i++ {
		q.starts[i] += q.starts[i-1]
	}
	sorted := slices.Grow(q.unsorted[:0], len(events))[:len(events)]
	for i := range events {
		next := &q.starts[(events[i].To-low)>>shift]
		sorted[*next] = events[i]
		*next++
	}
	from := int32(0)
	for _, to := range q.starts {
		if to-from > 1 {
			sortEvents(sorted[from:to])
		}
		from = to
	}
	q.unsorted = events
	return sorted
}

func (q *eventQueue) dropFirst() {
	n := len(q.heap) - 1
	moved, i := q.heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && q.heap[child+1].at < q.heap[child].at {
			child++
		}
		if q.heap[child].at >= moved.at {
			break
		}
		q.heap[i], i = q.heap[child], child
	}
	q.heap[i] = moved
	q.heap = q.heap[:n]
}

func sortEvents(events []Event) {
	for i := 1; i < len(events); i++ {
		if events[i].before(&events[i-1]) {
			slices.SortFunc(events, func(a, b Event) int {
				if a.before(&b) {
					return -1
				}
				return +1 // no two are equal
			})
			return
		}
	}
}

// alarmQueue is a tournament tree over one alarm for each actor of a shard. Moving an alarm in place leaves no cancelled
// timers behind. Unlike a heap's, the path of a move follows from the slot alone, so its cache misses overlap.
type alarmQueue struct {
	// The second half is the alarms by slot. In the first half, entry i is the earlier of entries 2i and 2i+1.
	tree []alarm
}

type alarm struct {
	at   Time
	slot int32
}

func (a alarm) before(b alarm) bool { return a.at < b.at || a.at == b.at && a.slot < b.slot }

// earlier has no branch, since the processor could not predict it. Neither time may be negative.
func earlier(a, b alarm) alarm {
	_, borrow := bits.Sub64(uint64(b.slot), uint64(a.slot), 0)
	_, borrow = bits.Sub64(uint64(b.at), uint64(a.at), borrow)
	takeB := -Time(borrow)
	return alarm{a.at ^ (a.at^b.at)&takeB, a.slot ^ (a.slot^b.slot)&int32(takeB)}
}

func newAlarmQueue(actors int) alarmQueue {
	tree := make([]alarm, 2*actors)
	for slot := range actors {
		tree[actors+slot] = alarm{Never, int32(slot)}
	}
	for i := actors - 1; i > 0; i-- {
		tree[i] = earlier(tree[2*i], tree[2*i+1])
	}
	return alarmQueue{tree}
}

func (q *alarmQueue) first() alarm { return q.tree[1] }

// second returns the alarm that would be the first if the first were gone. Its time is Never if there is none.
func (q *alarmQueue) second() alarm {
	tree, best := q.tree, alarm{at: Never}
	for i := len(tree)/2 + int(q.first().slot); i > 1; i >>= 1 {
		best = earlier(best, tree[i^1])
	}
	return best
}

// prefetch asks for the low end of a slot's path. The rest is shared by so many slots that it stays in the cache.
func (q *alarmQueue) prefetch(slot int32) {
	const levels = 4
	for level := range levels {
		prefetch.Value(&q.tree[(len(q.tree)/2+int(slot))>>level])
	}
}

func (q *alarmQueue) set(slot int32, at Time) {
	tree, winner := q.tree, alarm{at, slot}
	for i := len(tree)/2 + int(slot); i > 1; i >>= 1 {
		tree[i] = winner
		winner = earlier(winner, tree[i^1])
	}
	tree[1] = winner
}
