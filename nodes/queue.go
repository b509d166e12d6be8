package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A Booking is a waiting job's claim on one node.
type Booking struct {
	Request
	Held   int            // the cores that it would hold on this node
	Length clock.Duration // its estimate at this node's speed
	Ready  clock.Time     // the job is in transit until then; Never if it is late
	Start  clock.Time     // its reservation, or Never
	Hold   bool           // whether it only keeps a place for a job that is expected
}

// Waiting is an entry in a node's queue.
type Waiting struct {
	booking Booking
	job     *Job   // nil for a hold
	decided uint64 // orders the starts by when they were last decided
	gone    bool   // whether it has left the queue
	// tentative marks a stand-in for a job that another node owns.
	tentative bool
	regretted bool // whether its move has counted as a regret
}

func (w *Waiting) reserved() bool { return !w.gone && w.booking.Start != clock.Never }

func (w *Waiting) owned() bool { return w.job != nil && !w.tentative }

// Booking returns the entry's claim. It is for reading: change it through the [Cluster].
func (w *Waiting) Booking() *Booking { return &w.booking }

// Job returns the job, or nil for a hold.
func (w *Waiting) Job() *Job { return w.job }

// Queued reports whether the entry is still in the queue.
func (w *Waiting) Queued() bool { return !w.gone }

// queue keeps entries in submit order. Removal only marks an entry, so that a policy may start
// jobs while it walks the queue, and starting the head of a long queue moves nothing.
type queue struct {
	entries []*Waiting
	head    int // all entries before it are gone
	live    int
}

func (q *queue) insert(w *Waiting) {
	i := len(q.entries)
	if i > q.head && q.entries[i-1].booking.Compare(w.booking.Key) > 0 {
		i = q.search(w.booking.Key)
	}
	q.entries = slices.Insert(q.entries, i, w)
	q.live++
}

// search returns the place of the first entry that was not submitted before the job.
func (q *queue) search(key Key) int {
	i, _ := slices.BinarySearchFunc(q.entries[q.head:], key, func(w *Waiting, key Key) int {
		return w.booking.Compare(key)
	})
	return q.head + i
}

func (q *queue) remove(w *Waiting) {
	w.gone = true
	q.live--
	for q.head < len(q.entries) && q.entries[q.head].gone {
		q.head++
	}
}

// compact drops the removed entries once they are a quarter of the slice. No walk may be under way.
func (q *queue) compact() {
	if 4*(len(q.entries)-q.live) > len(q.entries) {
		q.entries = slices.DeleteFunc(q.entries, func(w *Waiting) bool { return w.gone })
		q.head = 0
	}
}
