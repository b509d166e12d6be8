package actors

import (
	"strconv"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sys/cpu"

	"github.com/gridweave/gridweave/clock"
)

// shard is the actor around a [clock.Shard], and the parent of that shard's model actors.
type shard struct {
	mailbox inlineMailbox
	index   int
	model   *Model
	cancel  <-chan struct{}
	engine  *clock.Shard
	call    call             // reused, since one actor runs at a time
	_       cpu.CacheLinePad // shards run on different cores
}

func (s *shard) Receive(ctx actor.Context) {
	switch message := ctx.Message().(type) {
	case *actor.Started:
		ids := s.model.Layout.Actors(s.index)
		actors := s.model.Build(ids)
		hosts := make([]hosted, len(ids))
		children := newSpawner(ctx)
		for i, a := range actors {
			h := &hosts[i]
			h.actor = a
			h.call = &s.call
			h.prefetcher = noPrefetch{}
			if p, ok := a.(clock.Prefetcher); ok {
				h.prefetcher = p
			}
			children.spawn(strconv.Itoa(int(ids[i])), h, &h.mailbox)
			actors[i] = h
		}
		s.engine = clock.NewShard(s.model.Layout, s.index, actors)
	case *clock.Window:
		s.engine.Run(message, s.cancel)
	}
}

// call is the message by which a shard activates one of its actors.
type call struct {
	method  method
	context *clock.Context
	inbox   []clock.Event
	final   clock.Time
}

type method uint8

const (
	open method = iota
	step
	finish
)

// hosted is the protoactor actor around a model actor. To the engine it stands in for that actor,
// and turns each call into a message.
type hosted struct {
	mailbox    inlineMailbox
	actor      clock.Actor
	prefetcher clock.Prefetcher
	context    actor.Context
	call       *call
}

func (h *hosted) Name() string { return h.actor.Name() }

func (h *hosted) Prefetch(depth int) (sum int) {
	if depth == 0 {
		sum = h.prefetchContext()
	}
	return sum + h.prefetcher.Prefetch(depth)
}

func (h *hosted) PrefetchForAlarm(at clock.Time) int {
	return h.prefetchContext() + h.prefetcher.PrefetchForAlarm(at)
}

// prefetchContext reads protoactor's own state for this actor into the processor's cache.
func (h *hosted) prefetchContext() int {
	if h.context.ActorSystem() == nil {
		return 0
	}
	return int(h.context.ReceiveTimeout())
}

// noPrefetch stands in for an actor that is not a [clock.Prefetcher].
type noPrefetch struct{}

func (noPrefetch) Prefetch(int) int                { return 0 }
func (noPrefetch) PrefetchForAlarm(clock.Time) int { return 0 }

func (h *hosted) Open(c *clock.Context) {
	*h.call = call{method: open, context: c}
	h.mailbox.post(h.call)
}

func (h *hosted) Step(c *clock.Context, inbox []clock.Event) {
	// Three statements would keep this hot method from being inlined.
	h.call.method, h.call.context, h.call.inbox = step, c, inbox
	h.mailbox.post(h.call)
}

func (h *hosted) Close(c *clock.Context, final clock.Time) {
	*h.call = call{method: finish, context: c, final: final}
	h.mailbox.post(h.call)
}

func (h *hosted) Receive(ctx actor.Context) {
	c, ok := ctx.Message().(*call)
	if !ok {
		h.context = ctx // a lifecycle message
		return
	}
	switch c.method {
	case open:
		h.actor.Open(c.context)
	case step:
		h.actor.Step(c.context, c.inbox)
	case finish:
		h.actor.Close(c.context, c.final)
	}
}
