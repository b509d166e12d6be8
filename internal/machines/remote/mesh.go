package remote

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/machines/gvt"
	"github.com/gridweave/gridweave/internal/machines/wire"
)

// A mesh is a worker's sessions with the other workers of a partitioned run. It opens one to each when it first has
// something to say, and listens on those that the others open. They all last as long as its session with the client, so
// that a worker which has met trouble does not look lost to the rest.
type mesh struct {
	member *cluster.Member
	part   *part
	codec  *wire.Codec     // set once the model is known
	client context.Context // done when the session with the client has ended

	ctx  context.Context // also done when a session with another worker has failed
	fail context.CancelCauseFunc

	outgoing map[int]*link
	inbox    chan []byte
	stopped  chan struct{} // closed when the worker has stopped simulating its part
}

func newMesh(member *cluster.Member, client *link, p *part) *mesh {
	m := &mesh{member: member, part: p, client: client.Context(), outgoing: map[int]*link{}, stopped: make(chan struct{})}
	m.ctx, m.fail = context.WithCancelCause(m.client)
	// No worker is more than a round ahead, and in a round it sends each shard one mail, and a grant or a report. With
	// room for all of that, two workers can never be waiting to send to each other.
	m.inbox = make(chan []byte, 2*len(p.Workers)*(p.division().ShardsOf(p.Number).Len()+1))
	return m
}

// adopt ties a session with another worker to the run.
func (m *mesh) adopt(l *link, other int) {
	context.AfterFunc(m.client, func() { l.Close("it has dropped the run") })
	context.AfterFunc(l.Context(), func() { m.lose(l, other) })
}

func (m *mesh) lose(l *link, other int) { m.fail(&cut{other, context.Cause(l.Context()).Error()}) }

// listen takes in what another worker sends, until its session ends.
func (m *mesh) listen(l *link, from int) {
	m.adopt(l, from)
	for bytes, err := l.Receive(); err == nil; bytes, err = l.Receive() {
		select {
		case m.inbox <- bytes:
		case <-m.ctx.Done():
		}
	}
}

// Send implements [gvt.Links].
func (m *mesh) Send(to int, message gvt.Message) error {
	l := m.outgoing[to]
	if l == nil {
		l = &link{Session: m.member.Open(m.part.Workers[to]), codec: m.codec}
		m.outgoing[to] = l
		m.adopt(l, to)
		_ = l.send(&greeting{m.part.Run, m.part.Number}) // a failure shows in the next message
	}
	err := l.send(message)
	if errors.Is(err, cluster.ErrLost) {
		m.lose(l, to)
		return context.Cause(m.ctx)
	}
	return err
}

// Yield implements [gvt.Links]. A message passes through protoactor's writer and then gRPC's, which yields once before it
// writes. On one core, neither would have its turn until this worker next waited.
func (*mesh) Yield() {
	const turns = 3
	for range turns {
		runtime.Gosched()
	}
}

// Receive implements [gvt.Links].
func (m *mesh) Receive() (gvt.Message, error) {
	select {
	case <-m.ctx.Done():
		return nil, context.Cause(m.ctx)
	case bytes := <-m.inbox:
		decoded, err := m.codec.Decode(bytes)
		message, ok := decoded.(gvt.Message)
		if err == nil && !ok {
			err = fmt.Errorf("another worker sent a %T", decoded)
		}
		return message, err
	}
}
