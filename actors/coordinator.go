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
	ctx      context.Context
	model    Model
	shards   []*shard
	crew     *crew
	governor governor
	width    int // events in a recent window

	stats   Stats
	err     error
	stopped chan struct{}
}

func (c *coordinator) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started:
		for i := range c.model.Layout.Shards() {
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
		c.stats.Stats, err = clock.Coordinate(c.ctx, c.model.Layout, c, c.model.Sink)
		return err
	}
	c.crew, c.governor = newCrew(c.shards, c.model.Sink), newGovernor(time.Now())
	func() {
		defer c.crew.stop()
		c.stats.Stats, err = clock.Coordinate(c.ctx, c.model.Layout, c, c.crew.output.put)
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
			c.shards[w.Shard].mailbox.post(w)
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
