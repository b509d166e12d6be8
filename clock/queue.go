package clock

// Both heaps are written out, because container/heap allocates for every element and compares
// through an interface, and these are the engine's hottest loops.

// eventQueue is a binary heap of messages in flight.
type eventQueue []Event

func (q eventQueue) next() Time {
	if len(q) == 0 {
		return Never
	}
	return q[0].At
}

func (q *eventQueue) push(e *Event) {
	h := append(*q, Event{})
	*q = h
	i := len(h) - 1
	for parent := (i - 1) / 2; i > 0 && e.before(&h[parent]); parent = (i - 1) / 2 {
		h[i], i = h[parent], parent
	}
	h[i] = *e
}

// drop removes the first event.
func (q *eventQueue) drop() {
	h := *q
	n := len(h) - 1
	last, i := &h[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && h[child+1].before(&h[child]) {
			child++
		}
		if !h[child].before(last) {
			break
		}
		h[i], i = h[child], child
	}
	h[i] = *last
	last.Message = nil
	*q = h[:n]
}

// alarmQueue is a binary heap that holds exactly one alarm for each actor of a shard. Moving an
// alarm in place leaves no cancelled timers behind.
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
	q := alarmQueue{heap: make([]alarm, actors), position: make([]int32, actors)}
	for i := range actors {
		q.put(i, alarm{Never, int32(i)})
	}
	return q
}

func (q *alarmQueue) first() alarm { return q.heap[0] }

func (q *alarmQueue) set(slot int32, at Time) {
	i := int(q.position[slot])
	if q.heap[i].at == at {
		return
	}
	moved := alarm{at, slot}
	for parent := (i - 1) / 2; i > 0 && moved.before(q.heap[parent]); parent = (i - 1) / 2 {
		q.put(i, q.heap[parent])
		i = parent
	}
	for child := 2*i + 1; child < len(q.heap); child = 2*i + 1 {
		if child+1 < len(q.heap) && q.heap[child+1].before(q.heap[child]) {
			child++
		}
		if !q.heap[child].before(moved) {
			break
		}
		q.put(i, q.heap[child])
		i = child
	}
	q.put(i, moved)
}

func (q *alarmQueue) put(i int, a alarm) {
	q.heap[i] = a
	q.position[a.slot] = int32(i)
}
