package actors

import (
	"context"
	"strconv"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridweave/gridweave/clock"
)

// wideWindow is the number of events from which a window repays waking other threads.
const wideWindow = 512

// coordinator is the root actor. It runs the whole simulation when it starts, then stops itself
// and so every other actor.
type coordinator struct {
	ctx    context.Context
	model  Model
	shards []*shard
	width  int // events in the last window

	stats   clock.Stats
	err     error
	stopped chan struct{}
}

func (c *coordinator) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started:
		for i := range c.model.Layout.Shards() {
			s := &shard{index: i, model: &c.model, cancel: c.ctx.Done()}
			spawnInline(ctx, "shard-"+strconv.Itoa(i), s, &s.mailbox)
			c.shards = append(c.shards, s)
		}
		c.stats, c.err = clock.Coordinate(c.ctx, c.model.Layout, c, c.model.Sink)
		ctx.Stop(ctx.Self())
	case *actor.Stopped:
		close(c.stopped)
	}
}

// Run implements [clock.Host]. It expects a window to be as wide as the last, and runs a thin one
// on its own goroutine.
func (c *coordinator) Run(windows []*clock.Window) {
	if len(windows) > 1 && c.width >= wideWindow {
		var group sync.WaitGroup
		for _, w := range windows {
			group.Go(func() { c.shards[w.Shard].mailbox.post(w) })
		}
		group.Wait()
	} else {
		for _, w := range windows {
			c.shards[w.Shard].mailbox.post(w)
		}
	}
	c.width = 0
	for _, w := range windows {
		c.width += w.Report.Events
	}
}
