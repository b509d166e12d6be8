package actors

import (
	"context"
	"runtime"
	"strconv"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridweave/gridweave/clock"
)

// minParallelEvents is the number of events in a window below which handing a shard to another thread cannot pay.
const minParallelEvents = 24

// coordinator is the root actor. It runs the whole simulation when it starts, then stops itself
// and so every other actor.
type coordinator struct {
	ctx          context.Context
	model        Model
	first, count int                    // the shards that this process runs
	drive        func(clock.Sink) error // grants the windows
	shards       []*shard
	pool         *threadPool // nil if there is only one shard or one processor
	tuner        parallelismTuner
	meanEvents   int // a moving average of the events in a window

	stats   Stats
	err     error
	stopped chan struct{}
}

func (c *coordinator) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started:
		for i := c.first; i < c.first+c.count; i++ {
			s := &shard{index: i, model: &c.model, cancel: c.ctx.Done()}
			newSpawner(ctx).spawn("shard-"+strconv.Itoa(i), s, &s.mailbox)
			c.shards = append(c.shards, s)
		}
		c.err = c.simulate()
		ctx.Stop(ctx.Self())
	case *actor.Stopped:
		close(c.stopped)
	}
}

func (c *coordinator) simulate() (err error) {
	if len(c.shards) == 1 || runtime.GOMAXPROCS(0) == 1 {
		return c.drive(c.model.Sink)
	}
	c.pool = newThreadPool(c.shards, c.model.Sink)
	c.tuner = newParallelismTuner(time.Now())
	func() {
		defer c.pool.stop()
		err = c.drive(c.pool.output.put)
	}()
	if err != nil {
		return err
	}
	return c.pool.output.flush()
}

// Run implements [clock.Host].
func (c *coordinator) Run(windows []*clock.Window) {
	helped := false
	if c.pool != nil && c.tuner.parallel && len(windows) > 1 && c.meanEvents >= minParallelEvents {
		helped = c.pool.runParallel(windows)
	} else {
		for _, w := range windows {
			c.shards[w.Shard-c.first].mailbox.post(w)
		}
	}
	if c.pool != nil {
		c.observe(windows, helped)
	}
}

// observe notes the size of a finished window, and so decides whether the next runs in parallel.
func (c *coordinator) observe(windows []*clock.Window, helped bool) {
	events := 0
	for _, w := range windows {
		events += w.Report.Events
	}
	c.meanEvents += (events - c.meanEvents) / 4
	if helped {
		c.stats.ParallelEvents += int64(events)
	}
	if c.tuner.count(events) {
		c.tuner.endPeriod(time.Now())
	}
	spin := c.tuner.parallel && c.meanEvents >= minParallelEvents
	if spin != c.pool.spinning.Load() {
		c.pool.spinning.Store(spin)
	}
}
