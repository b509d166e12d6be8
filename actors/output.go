package actors

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/gridweave/gridweave/clock"
)

const (
	batchEntries = 512
	someEntries  = 16 // what an idle thread writes at once: a few microseconds' worth, so that no window waits long

	helperBacklog = 16 // with this many batches waiting, a helper leaves the shards and writes them
	maxBacklog    = 64 // with this many, the coordinator stops to write too
)

// output carries the released records to the sink, so that whichever thread is idle can write them.
// One thread feeds the sink at a time, and in order.
type output struct {
	sink  clock.Sink
	ready func() // called when a batch has been queued

	filling []clock.Entry // the batch being filled, which only the coordinator touches
	_       cpu.CacheLinePad
	waiting atomic.Int32 // batches not yet fed to their end
	failure atomic.Pointer[error]

	_ cpu.CacheLinePad

	queueing      sync.Mutex
	queued, spare [][]clock.Entry

	_ cpu.CacheLinePad

	feeding sync.Mutex
	current []clock.Entry
	fed     int // how many entries of the current batch the sink has had
}

// put takes one record from the coordinator. It stands in for the real sink.
func (o *output) put(e *clock.Entry) error {
	o.filling = append(o.filling, *e)
	if len(o.filling) < batchEntries {
		return nil
	}
	o.queue()
	if o.waiting.Load() >= maxBacklog {
		o.feeding.Lock()
		defer o.feeding.Unlock()
		o.feed(batchEntries)
	}
	return o.err()
}

func (o *output) queue() {
	o.queueing.Lock()
	o.queued = append(o.queued, o.filling)
	o.filling = nil
	if n := len(o.spare) - 1; n >= 0 {
		o.filling, o.spare = o.spare[n], o.spare[:n]
	}
	o.queueing.Unlock()
	o.waiting.Add(1)
	o.ready()
}

// flush feeds the sink all that is left. The helpers must have stopped.
func (o *output) flush() error {
	o.queue()
	for o.waiting.Load() > 0 {
		o.feed(batchEntries)
	}
	return o.err()
}

func (o *output) err() error {
	if failure := o.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// feedSome feeds the sink a few entries, unless another thread is doing so.
// It reports whether it found anything to do.
func (o *output) feedSome() bool {
	if o.waiting.Load() == 0 || !o.feeding.TryLock() {
		return false
	}
	defer o.feeding.Unlock()
	o.feed(someEntries)
	return true
}

// feedIfBehind feeds the sink the whole backlog if that has grown long, and reports whether it did.
func (o *output) feedIfBehind() bool {
	if o.waiting.Load() < helperBacklog || !o.feeding.TryLock() {
		return false
	}
	defer o.feeding.Unlock()
	for o.waiting.Load() > 0 {
		o.feed(batchEntries)
	}
	return true
}

// feed gives the sink at most limit entries of one batch. After a failure it discards them.
func (o *output) feed(limit int) {
	if o.waiting.Load() == 0 {
		return
	}
	if o.fed == 0 {
		o.queueing.Lock()
		o.current, o.queued = o.queued[0], o.queued[1:]
		o.queueing.Unlock()
	}
	entries := o.current[o.fed:min(o.fed+limit, len(o.current))]
	if o.err() == nil {
		if err := o.deliver(entries); err != nil {
			o.failure.Store(new(err))
		}
	}
	o.fed += len(entries)
	if o.fed == len(o.current) {
		clear(o.current)
		o.queueing.Lock()
		o.spare = append(o.spare, o.current[:0])
		o.fed = 0
		o.queueing.Unlock()
		o.waiting.Add(-1)
	}
}

// deliver turns a panic of the sink into an error, because it may run
// on a helper's goroutine, where no guardian would catch a panic.
func (o *output) deliver(entries []clock.Entry) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("writing the results panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	for i := 0; i < len(entries) && err == nil; i++ {
		err = o.sink(&entries[i])
	}
	return err
}
