package remote

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// batchOutput formats a worker's records, and sends them to the client. It is a [gvt.Output].
type batchOutput struct {
	client   *link
	batchers []*results.Batcher // by shard
}

// recordsPerThread is the number of a shard's records from which formatting them repays a goroutine.
const recordsPerThread = 128

func (o *batchOutput) Write(byShard [][]clock.Entry) error {
	var threads errgroup.Group
	for i, entries := range byShard {
		if len(entries) >= recordsPerThread && i < len(byShard)-1 && runtime.GOMAXPROCS(0) > 1 {
			threads.Go(func() error { return addAll(o.batchers[i], entries) })
		} else if err := addAll(o.batchers[i], entries); err != nil {
			_ = threads.Wait() // the first error is enough
			return err
		}
	}
	return threads.Wait()
}

func addAll(batcher *results.Batcher, entries []clock.Entry) (err error) {
	defer catchWriting(&err)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = batcher.Add(&entries[i])
	}
	return err
}

// catchWriting turns a panic into an error, as it would be in a run in one process.
func catchWriting(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("writing the results panicked: %v\n%s", cause, debug.Stack())
	}
}

func (o *batchOutput) Flush(last *clock.Stats) error {
	message := &batches{Last: last}
	for _, batcher := range o.batchers {
		message.ByShard = append(message.ByShard, batcher.End())
	}
	return o.client.send(message)
}
