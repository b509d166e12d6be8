package remote

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/machines/wire"
)

// output decodes the released records and feeds them to the sink while the workers run the next
// window. If it falls behind, the coordinator waits, and so do the workers.
type output struct {
	filling []clock.Entry
	batches chan []clock.Entry
	spare   chan []clock.Entry
	done    chan struct{}
}

func newOutput(codec *wire.Codec, sink clock.Sink, fail func(error)) *output {
	const depth = 16
	o := &output{
		batches: make(chan []clock.Entry, depth),
		spare:   make(chan []clock.Entry, depth+2),
		done:    make(chan struct{}),
	}
	go func() {
		defer close(o.done)
		var err error
		for batch := range o.batches {
			if err == nil {
				if err = feed(codec, sink, batch); err != nil {
					fail(err)
				}
			}
			clear(batch)
			o.spare <- batch[:0]
		}
	}()
	return o
}

func feed(codec *wire.Codec, sink clock.Sink, batch []clock.Entry) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("writing the results panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	for i := 0; i < len(batch) && err == nil; i++ {
		if i%32 == 0 {
			runtime.Gosched() // on one core, the grants must get out first
		}
		if batch[i].Record, err = codec.Open(batch[i].Record.(*wire.Parcel)); err == nil {
			err = sink(&batch[i])
		}
	}
	return err
}

// put takes one record from the coordinator. It stands in for the real sink.
func (o *output) put(e *clock.Entry) error {
	o.filling = append(o.filling, *e)
	return nil
}

// offer passes the records gathered so far to the goroutine that feeds the sink.
func (o *output) offer() {
	if len(o.filling) == 0 {
		return
	}
	o.batches <- o.filling
	select {
	case o.filling = <-o.spare:
	default:
		o.filling = nil
	}
}

// close returns once the sink has had everything.
func (o *output) close() {
	o.offer()
	close(o.batches)
	<-o.done
}
