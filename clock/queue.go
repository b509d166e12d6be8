package clock

import "slices"

// Both heaps are written out, because container/heap allocates for every element and compares
// through an interface, and these are the engine's hottest loops.

// eventQueue holds the messages in flight. Those sent in a row are mostly due at one instant, and
// none is sent for the present one. So they are kept unsorted in buckets, the heap orders only the
// buckets, and an instant's events are sorted once, when it comes.
type eventQueue struct {
	heap  []*bucket
	last  *bucket // the latest to be added to, if it is still in the heap
	spare []*bucket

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

func (q *eventQueue) push(e *Event) {
	b := q.bucketFor(e.At)
	b.events = append(b.events, *e)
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
		// Few large buckets are kept, or in time every recycled bucket would grow to the size of a burst.
		clear(b.events)
		if cap(b.events) <= burst || len(q.spare) < 4 {
			b.events = b.events[:0]
			q.spare = append(q.spare, b)
		}
		if b == q.last {
			q.last = nil
		}
	}
	if len(due) < burst {
		sortEvents(due)
		return due
	}
	return q.sortBurst(due)
}

// sortBurst is for an instant at which many actors get messages, such as after a tick. It does a
// counting sort by receiver first, and then sorts each receiver's events.
func (q *eventQueue) sortBurst(events []Event) []Event {
	low, high := events[0].To, events[0].To
	for i := range events {
		low = min(low, events[i].To)
		high = max(high, events[i].To)
	}
	if int(high-low) > 32*len(events) {
		sortEvents(events)
		return events
	}
	q.starts = append(q.starts[:0], make([]int32, high-low+2)...)
	for i := range events {
		q.starts[events[i].To-low+1]++
	}
	for i := 1; i < len(q.starts); i++ {
		q.starts[i] += q.starts[i-1]
	}
	sorted := slices.Grow(q.unsorted[:0], len(events))[:len(events)]
	for i := range events {
		next := &q.starts[events[i].To-low]
		sorted[*next] = events[i]
		*next++
	}
	from := int32(0)
	for _, to := range q.starts {
		sortEvents(sorted[from:to])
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

// alarmQueue is a heap that holds exactly one alarm for each actor of a shard. Moving an alarm in
// place leaves no cancelled timers behind. Each parent has four children, which share a cache line.
type alarmQueue struct {
	heap     []alarm
	position []int32 // by slot
}

type alarm struct {
	at   Time
	slot int32
}

func (a alarm) before(b alarm) bool { return a.at < b.at || a.at == b.at && a.slot < b.slot }

func newAlarmQueue(actors int) alarmQueue {
	const padding = 3 // before the root, so that siblings begin at a multiple of four
	q := alarmQueue{heap: make([]alarm, padding+actors)[padding:], position: make([]int32, actors)}
	for i := range actors {
		q.put(i, alarm{Never, int32(i)})
	}
	return q
}

func (q *alarmQueue) first() alarm { return q.heap[0] }

func (q *alarmQueue) set(slot int32, at Time) {
	i, moved := int(q.position[slot]), alarm{at, slot}
	for parent := (i - 1) / 4; i > 0 && moved.before(q.heap[parent]); parent = (i - 1) / 4 {
		q.put(i, q.heap[parent])
		i = parent
	}
	for first := 4*i + 1; first < len(q.heap); first = 4*i + 1 {
		least := first
		for child := first + 1; child < min(first+4, len(q.heap)); child++ {
			if q.heap[child].before(q.heap[least]) {
				least = child
			}
		}
		if !q.heap[least].before(moved) {
			break
		}
		q.put(i, q.heap[least])
		i = least
	}
	q.put(i, moved)
}

func (q *alarmQueue) put(i int, a alarm) {
	q.heap[i] = a
	q.position[a.slot] = int32(i)
}
