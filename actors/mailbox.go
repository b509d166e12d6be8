package actors

import (
	"fmt"

	"github.com/asynkron/protoactor-go/actor"
)

// inlineMailbox has no queue: it delivers on the caller's goroutine. Only the actor's parent may
// post, and it does so directly, since going through the PID costs several cache misses.
type inlineMailbox struct {
	invoker actor.MessageInvoker
}

// A spawner makes children with inline mailboxes. They share one Props, which protoactor reads
// at every message: separate Props would cost a cache miss for each child.
type spawner struct {
	parent  actor.Context
	props   *actor.Props
	child   actor.Actor
	mailbox *inlineMailbox
}

func newSpawner(parent actor.Context) *spawner {
	s := &spawner{parent: parent}
	s.props = actor.PropsFromProducer(
		func() actor.Actor { return s.child },
		actor.WithMailbox(func() actor.Mailbox { return s.mailbox }),
	)
	return s
}

func (s *spawner) spawn(name string, child actor.Actor, mailbox *inlineMailbox) {
	s.child = child
	s.mailbox = mailbox
	if _, err := s.parent.SpawnNamed(s.props, name); err != nil {
		panic(fmt.Errorf("spawning actor %s: %w", name, err))
	}
}

func (m *inlineMailbox) post(message any) { m.invoker.InvokeUserMessage(message) }

// PostUserMessage is reached only through the PID, and so outside virtual time.
func (m *inlineMailbox) PostUserMessage(message any) {
	panic(fmt.Errorf("a %T was sent to a simulated actor's PID; such messages must go through the clock", message))
}

func (m *inlineMailbox) PostSystemMessage(message any) {
	switch message.(type) {
	case *actor.SuspendMailbox, *actor.ResumeMailbox:
	default:
		m.invoker.InvokeSystemMessage(message)
	}
}

func (m *inlineMailbox) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	m.invoker = invoker
}

func (m *inlineMailbox) Start() {}

func (m *inlineMailbox) UserMessageCount() int { return 0 }
