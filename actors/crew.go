package actors

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gridweave/gridweave/clock"
)

// spins is how often an idle worker looks for work before it sleeps: some tens of microseconds.
// Waking a sleeper costs more than many windows hold.
const spins = 20_000

// A crew is the coordinator's goroutine and some helpers, which run a window's shards and feed the
// sink between them.
//
// Work is claimed, never assigned. Each worker tries its own shards first, for the sake of its
// cache, and then takes any other. A helper that is asleep, or has lost its core to another program,
// therefore holds the others up only by what it has already taken.
type crew struct {
	shards  []*shard
	output  *output
	workers []worker // the coordinator is the first
	group   sync.WaitGroup

	offered  []atomic.Pointer[clock.Window] // by shard
	pending  atomic.Int32                   // windows not yet reported
	spinning atomic.Bool                    // further windows are likely soon
	stopped  atomic.Bool
}

type worker struct {
	asleep atomic.Bool
	bell   chan struct{}
}

func newCrew(shards []*shard, sink clock.Sink) *crew {
	c := &crew{
		shards: shards, offered: make([]atomic.Pointer[clock.Window], len(shards)),
		workers: make([]worker, min(len(shards), runtime.GOMAXPROCS(0))),
	}
	for i := range c.workers {
		c.workers[i].bell = make(chan struct{}, 1)
	}
	c.output = &output{sink: sink, ready: c.workers[1].wake}
	for i := 1; i < len(c.workers); i++ {
		c.group.Go(func() { c.help(i) })
	}
	return c
}

func (c *crew) stop() {
	c.stopped.Store(true)
	c.wakeHelpers()
	c.group.Wait()
}

// share offers the windows to everyone, and returns when all are reported. It says whether a helper took any.
func (c *crew) share(windows []*clock.Window) (helped bool) {
	c.pending.Store(int32(len(windows)))
	for _, w := range windows {
		c.offered[w.Shard-c.shards[0].index].Store(w)
	}
	c.wakeHelpers()
	own := 0
	for c.claim(0) {
		own++
	}
	for done := func() bool { return c.pending.Load() == 0 }; !done(); {
		if !c.output.feedSome() {
			c.await(0, done)
		}
	}
	return own < len(windows)
}

func (c *crew) help(self int) {
	writes := self == 1 // only one can feed the sink at a time, and the rest would spin for their turn
	wanted := func() bool { return c.hasOffers() || writes && c.output.waiting.Load() > 0 || c.stopped.Load() }
	for !c.stopped.Load() {
		switch {
		case writes && c.output.feedIfBehind():
		case c.claim(self):
		case writes && c.output.feedSome():
		default:
			c.await(self, wanted)
		}
	}
}

// claim runs one window that nobody has taken, if there is one.
func (c *crew) claim(self int) bool {
	first := self * len(c.shards) / len(c.workers)
	for k := range c.shards {
		i := (first + k) % len(c.shards)
		if c.offered[i].Load() == nil {
			continue
		}
		if w := c.offered[i].Swap(nil); w != nil {
			c.shards[i].mailbox.post(w)
			if c.pending.Add(-1) == 0 {
				c.workers[0].wake()
			}
			return true
		}
	}
	return false
}

func (c *crew) hasOffers() bool {
	for i := range c.offered {
		if c.offered[i].Load() != nil {
			return true
		}
	}
	return false
}

// await returns when the condition holds, or may hold.
func (c *crew) await(self int, condition func() bool) {
	for i := 0; i < spins && c.spinning.Load(); i++ {
		if condition() {
			return
		}
	}
	w := &c.workers[self]
	w.asleep.Store(true)
	if !condition() {
		<-w.bell
	}
	w.asleep.Store(false)
}

func (c *crew) wakeHelpers() {
	for i := 1; i < len(c.workers); i++ {
		c.workers[i].wake()
	}
}

func (w *worker) wake() {
	if w.asleep.Load() {
		select {
		case w.bell <- struct{}{}:
		default:
		}
	}
}
