package actors

import (
	"context"
	"runtime"
	"strconv"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridweave/gridweave/clock"
)

// thinWindow is the number of events below which handing a shard to another thread cannot pay.
const thinWindow = 24

// coordinator is the root actor. It runs the whole simulation when it starts, then stops itself
// and so every other actor.
type coordinator struct {
	ctx          context.Context
	model        Model
	first, count int                    // the shards that this process runs
	drive        func(clock.Sink) error // grants the windows
	shards       []*shard
	crew         *crew
	governor     governor
	width        int // events in a recent window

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
	c.crew, c.governor = newCrew(c.shards, c.model.Sink), newGovernor(time.Now())
	func() {
		defer c.crew.stop()
		err = c.drive(c.crew.output.put)
	}()
	if err != nil {
		return err
	}
	return c.crew.output.flush()
}

// Run implements [clock.Host].
func (c *coordinator) Run(windows []*clock.Window) {
	helped := false
	if c.crew != nil && c.governor.sharing && len(windows) > 1 && c.width >= thinWindow {
		helped = c.crew.share(windows)
	} else {
		for _, w := range windows {
			c.shards[w.Shard-c.first].mailbox.post(w)
		}
	}
	if c.crew != nil {
		c.learn(windows, helped)
	}
}

func (c *coordinator) learn(windows []*clock.Window, helped bool) {
	events := 0
	for _, w := range windows {
		events += w.Report.Events
	}
	c.width += (events - c.width) / 4
	if helped {
		c.stats.ParallelEvents += int64(events)
	}
	if c.governor.count(events) {
		c.governor.review(time.Now())
	}
	if spin := c.governor.sharing && c.width >= thinWindow; spin != c.crew.spinning.Load() {
		c.crew.spinning.Store(spin)
	}
}
