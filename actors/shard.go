package actors

import (
	"strconv"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sys/cpu"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/prefetch"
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
			h.prefetcher, _ = clock.PrefetcherOf(a)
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
	prefetcher clock.StagedPrefetcher // nil if the actor is not one
	call       *call
	_          [8]byte // fills the cache line
}

func (h *hosted) Name() string { return h.actor.Name() }

// contextBytes is the size of protoactor's own state for an actor, which every message reads.
const contextBytes = 80

func (h *hosted) PrefetchStage(stage int, alarm clock.Time) (more bool) {
	if stage == 0 {
		prefetch.Head(h.mailbox.invoker, contextBytes)
	}
	return h.prefetcher != nil && h.prefetcher.PrefetchStage(stage, alarm)
}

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
	// The actor can now be freed, which makes room for the last records and the summary.
	h.actor = nil
	h.prefetcher = nil
}

func (h *hosted) Receive(ctx actor.Context) {
	c, ok := ctx.Message().(*call)
	if !ok {
		return // It is a lifecycle message.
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
