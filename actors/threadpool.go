package actors

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gridweave/gridweave/clock"
)

// spins is how many times an idle thread looks for work before it sleeps, which takes some tens of microseconds.
// Waking a sleeping thread takes longer than running a typical window.
const spins = 20_000

// A threadPool is the coordinator's goroutine and some helper goroutines. Together they run the shards of a
// window and feed the sink.
//
// Work is claimed, never assigned. Each thread tries its own shards first, for the sake of its
// cache, and then takes any other. A helper that is asleep, or has lost its core to another program,
// therefore holds the others up only by what it has already taken.
type threadPool struct {
	shards  []*shard
	output  *output
	threads []thread // the coordinator is the first
	group   sync.WaitGroup

	offered  []atomic.Pointer[clock.Window] // by shard; nil once a thread has claimed the window
	pending  atomic.Int32                   // windows not yet reported
	spinning atomic.Bool                    // whether more windows are likely soon, so that idle threads should spin
	stopped  atomic.Bool
}

type thread struct {
	asleep atomic.Bool
	wakeup chan struct{}
}

func newThreadPool(shards []*shard, sink clock.Sink) *threadPool {
	p := &threadPool{
		shards:  shards,
		offered: make([]atomic.Pointer[clock.Window], len(shards)),
		threads: make([]thread, min(len(shards), runtime.GOMAXPROCS(0))),
	}
	for i := range p.threads {
		p.threads[i].wakeup = make(chan struct{}, 1)
	}
	p.output = &output{sink: sink, ready: p.threads[1].wake}
	for i := 1; i < len(p.threads); i++ {
		p.group.Go(func() { p.help(i) })
	}
	return p
}

func (p *threadPool) stop() {
	p.stopped.Store(true)
	p.wakeHelpers()
	p.group.Wait()
}

// runParallel offers the windows to every thread, and returns when all are reported.
// It reports whether a helper took any.
func (p *threadPool) runParallel(windows []*clock.Window) (helped bool) {
	p.pending.Store(int32(len(windows)))
	for _, w := range windows {
		p.offered[w.Shard-p.shards[0].index].Store(w)
	}
	p.wakeHelpers()
	own := 0
	for p.claim(0) {
		own++
	}
	done := func() bool { return p.pending.Load() == 0 }
	for !done() {
		if !p.output.feedSome() {
			p.await(0, done)
		}
	}
	return own < len(windows)
}

// help is the loop of a helper thread.
func (p *threadPool) help(self int) {
	// Only one thread can feed the sink at a time. If every helper tried, the rest would spin while they waited.
	writes := self == 1
	wanted := func() bool { return p.hasOffers() || writes && p.output.waiting.Load() > 0 || p.stopped.Load() }
	for !p.stopped.Load() {
		switch {
		case writes && p.output.feedIfBehind():
		case p.claim(self):
		case writes && p.output.feedSome():
		default:
			p.await(self, wanted)
		}
	}
}

// claim runs one window that nobody has taken, if there is one.
func (p *threadPool) claim(self int) bool {
	first := self * len(p.shards) / len(p.threads)
	for k := range p.shards {
		i := (first + k) % len(p.shards)
		if p.offered[i].Load() == nil {
			continue
		}
		if w := p.offered[i].Swap(nil); w != nil {
			p.shards[i].mailbox.post(w)
			if p.pending.Add(-1) == 0 {
				p.threads[0].wake()
			}
			return true
		}
	}
	return false
}

func (p *threadPool) hasOffers() bool {
	for i := range p.offered {
		if p.offered[i].Load() != nil {
			return true
		}
	}
	return false
}

// await spins and then sleeps until the condition holds. It may return early, so the caller must check again.
func (p *threadPool) await(self int, condition func() bool) {
	for i := 0; i < spins && p.spinning.Load(); i++ {
		if condition() {
			return
		}
	}
	t := &p.threads[self]
	t.asleep.Store(true)
	if !condition() {
		<-t.wakeup
	}
	t.asleep.Store(false)
}

func (p *threadPool) wakeHelpers() {
	for i := 1; i < len(p.threads); i++ {
		p.threads[i].wake()
	}
}

func (t *thread) wake() {
	if t.asleep.Load() {
		select {
		case t.wakeup <- struct{}{}:
		default:
		}
	}
}
