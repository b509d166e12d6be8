package broker

import (
	"container/heap"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// waitingJobs are the jobs of a plan whose start orders have not been sent. There are as many as the grid is large,
// so neither a termination nor a start order may cost a pass over them all.
type waitingJobs struct {
	all     []*entry // in submit order
	movable []*entry // the same without most that start as they arrive, which nothing can better
	orders  orderHeap
}

// waitingPlace is what waitingJobs keeps in an entry.
type waitingPlace struct {
	waits    bool
	movable  bool       // whether it is in that list
	index    int32      // in the heap
	orderDue clock.Time // when its start order must leave
}

func findEntry(entries []*entry, key nodes.Key) (int, bool) {
	return slices.BinarySearchFunc(entries, key, func(e *entry, key nodes.Key) int { return e.Compare(key) })
}

func insertEntry(entries []*entry, e *entry) []*entry {
	i, _ := findEntry(entries, e.Key)
	return slices.Insert(entries, i, e)
}

func deleteEntry(entries []*entry, e *entry) []*entry {
	i, _ := findEntry(entries, e.Key)
	// Closing the gap from the nearer end keeps a long queue cheap, since the oldest jobs mostly go first.
	if i < len(entries)/2 {
		copy(entries[1:], entries[:i])
		entries[0] = nil
		return entries[1:]
	}
	return slices.Delete(entries, i, i+1)
}

// find returns a job's entry, or nil.
func (w *waitingJobs) find(key nodes.Key) *entry {
	if i, found := findEntry(w.all, key); found {
		return w.all[i]
	}
	return nil
}

func (w *waitingJobs) add(e *entry, orderDue clock.Time) {
	e.waitingPlace = waitingPlace{waits: true, orderDue: orderDue}
	w.all = insertEntry(w.all, e)
	heap.Push(&w.orders, e)
	w.rebooked(e, orderDue)
}

// rebooked notes that a waiting job has a new start.
func (w *waitingJobs) rebooked(e *entry, orderDue clock.Time) {
	e.orderDue = orderDue
	heap.Fix(&w.orders, int(e.index))
	if !e.movable && e.Start != e.Ready {
		e.movable = true
		w.movable = insertEntry(w.movable, e)
	}
}

func (w *waitingJobs) remove(e *entry) {
	heap.Remove(&w.orders, int(e.index))
	w.all = deleteEntry(w.all, e)
	if e.movable {
		w.movable = deleteEntry(w.movable, e)
	}
	e.waitingPlace = waitingPlace{}
}

// nextOrder returns when the next start order is due, or Never.
func (w *waitingJobs) nextOrder() clock.Time {
	if len(w.orders) == 0 {
		return clock.Never
	}
	return w.orders[0].orderDue
}

// takeDue removes the jobs whose start orders are due by a time, and returns them in submit order.
func (w *waitingJobs) takeDue(by clock.Time) (due []*entry) {
	for len(w.orders) > 0 && w.nextOrder() <= by {
		due = append(due, w.orders[0])
		w.remove(w.orders[0])
	}
	slices.SortFunc(due, func(a, b *entry) int { return a.Compare(b.Key) })
	return due
}

// An orderHeap has the job whose start order is due first at its top. It is for container/heap.
type orderHeap []*entry

func (h orderHeap) Len() int           { return len(h) }
func (h orderHeap) Less(i, k int) bool { return h[i].orderDue < h[k].orderDue }

func (h orderHeap) Swap(i, k int) {
	h[i], h[k] = h[k], h[i]
	h[i].index, h[k].index = int32(i), int32(k)
}

func (h *orderHeap) Push(item any) {
	e := item.(*entry)
	e.index = int32(len(*h))
	*h = append(*h, e)
}

func (h *orderHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = slices.Delete(*h, len(*h)-1, len(*h))
	return last
}
