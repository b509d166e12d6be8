package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gridweave/gridweave/internal/machines/cluster/frame"
)

const (
	credit     = 8 << 20 // bytes that may be sent and not yet consumed
	frameCost  = 64      // what a frame takes of that beyond its payload
	maxMessage = 1 << 31
)

var (
	// ErrLost matches the error of a session that has ended.
	ErrLost = errors.New("the session has ended")
	// ErrClosed also matches it if the peer has said why.
	ErrClosed = errors.New("the peer has closed the session")
)

type lostError struct{ error }

func (e lostError) Is(target error) bool {
	_, closed := e.error.(goodbye)
	return target == ErrLost || target == ErrClosed && closed
}

type goodbye string

func (g goodbye) Error() string { return string(g) }

// A Session is messages of any size both ways, in order and whole, or else an error within about
// ten seconds. One goroutine may send while another receives.
type Session struct {
	transport *transport
	id        uint64
	peer      *actor.PID

	ended context.Context // its cause says why
	end   context.CancelCauseFunc

	posting sync.Mutex // keeps the frames in the order of their numbers
	posted  uint64
	closed  bool // its goodbye is posted

	mutex           sync.Mutex
	changed         sync.Cond
	taken           uint64 // frames
	silent          int    // beats since the last
	inbox           []*frame.Frame
	sent, confirmed uint64 // bytes
	arrived         uint64
	consumed, told  uint64
}

func newSession(t *transport, id uint64, address string) *Session {
	s := &Session{transport: t, id: id, peer: actor.NewPID(address, switchboardName)}
	s.changed.L = &s.mutex
	s.ended, s.end = context.WithCancelCause(context.Background())
	return s
}

// Context is done when the session has ended.
func (s *Session) Context() context.Context { return s.ended }

func (s *Session) post(f *frame.Frame) {
	s.posting.Lock()
	defer s.posting.Unlock()
	if s.closed {
		return
	}
	s.mutex.Lock()
	f.Session, f.Number, f.Consumed, s.told = s.id, s.posted, s.consumed, s.consumed
	s.mutex.Unlock()
	s.posted, s.closed = s.posted+1, f.Kind == frame.Frame_CLOSE
	s.transport.system.Root.Send(s.peer, f)
}

// Send waits while the peer is too far behind. It keeps the message.
func (s *Session) Send(message []byte) error {
	if uint64(len(message)) > maxMessage {
		return fmt.Errorf("a message of %d bytes is too large for another process; use more workers", len(message))
	}
	for kind := frame.Frame_PART; kind == frame.Frame_PART; {
		part := message[:min(len(message), maxFrame)]
		if message = message[len(part):]; len(message) == 0 {
			kind = frame.Frame_LAST
		}
		s.mutex.Lock()
		for s.sent += cost(part); s.sent-s.confirmed > credit && s.ended.Err() == nil; {
			s.changed.Wait()
		}
		s.mutex.Unlock()
		if s.ended.Err() != nil {
			return context.Cause(s.ended)
		}
		s.post(&frame.Frame{Kind: kind, Payload: part})
	}
	return nil
}

func cost(payload []byte) uint64 { return uint64(len(payload)) + frameCost }

// Receive returns the next message. Those that came whole before the session ended are not lost.
func (s *Session) Receive() ([]byte, error) {
	var parts [][]byte
	for size := uint64(0); size <= maxMessage; {
		f, err := s.next()
		if err != nil {
			return nil, err
		}
		if f.Kind == frame.Frame_LAST && parts == nil {
			return f.Payload, nil
		}
		if parts, size = append(parts, f.Payload), size+cost(f.Payload); f.Kind == frame.Frame_LAST {
			return slices.Concat(parts...), nil
		}
	}
	s.Close("a message is too large")
	return nil, context.Cause(s.ended)
}

func (s *Session) next() (*frame.Frame, error) {
	s.mutex.Lock()
	for len(s.inbox) == 0 && s.ended.Err() == nil {
		s.changed.Wait()
	}
	if len(s.inbox) == 0 {
		s.mutex.Unlock()
		return nil, context.Cause(s.ended)
	}
	f := s.inbox[0]
	s.inbox, s.consumed = slices.Delete(s.inbox, 0, 1), s.consumed+cost(f.Payload)
	owed := s.consumed-s.told > credit/4
	s.mutex.Unlock()
	if owed {
		s.post(&frame.Frame{Kind: frame.Frame_BEAT})
	}
	return f, nil
}

// take must not wait, since other sessions share its goroutine.
func (s *Session) take(f *frame.Frame) {
	if f.Kind == frame.Frame_CLOSE {
		s.fail(goodbye(f.Payload))
		return
	}
	s.mutex.Lock()
	var fault error
	switch hasPayload := f.Kind == frame.Frame_PART || f.Kind == frame.Frame_LAST; {
	case s.ended.Err() != nil:
	case f.Number != s.taken:
		fault = errors.New("messages were lost on the way")
	case f.Consumed > s.sent || hasPayload && s.arrived+cost(f.Payload)-s.consumed > credit:
		fault = errors.New("a process sent more than it was allowed")
	case hasPayload:
		s.inbox, s.arrived = append(s.inbox, f), s.arrived+cost(f.Payload)
		fallthrough
	default:
		s.taken, s.silent, s.confirmed = s.taken+1, 0, f.Consumed
	}
	s.mutex.Unlock()
	if s.changed.Broadcast(); fault != nil {
		s.fail(fault)
	}
}

// quiet counts a beat, and returns how many have passed since the last frame.
func (s *Session) quiet() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.silent++
	return s.silent
}

func (s *Session) answered() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.taken > 0
}

// beat is numbered like any frame, which shows the loss of a session's last message.
func (s *Session) beat(lost bool) {
	if lost {
		s.fail(fmt.Errorf("nothing came through for %v", missedBeats*beat))
	} else {
		s.post(&frame.Frame{Kind: frame.Frame_BEAT})
	}
}

// Close ends the session, and tells the peer why.
func (s *Session) Close(reason string) {
	s.mutex.Lock()
	s.end(lostError{errors.New(reason)})
	s.mutex.Unlock()
	s.changed.Broadcast()
	s.post(&frame.Frame{Kind: frame.Frame_CLOSE, Payload: []byte(reason)})
}

// fail is Close with no answer to wait for.
func (s *Session) fail(cause error) {
	s.transport.remove(s)
	s.mutex.Lock()
	s.end(lostError{cause})
	s.mutex.Unlock()
	s.changed.Broadcast()
	// A failure may be announced from within a post.
	go s.post(&frame.Frame{Kind: frame.Frame_CLOSE, Payload: []byte(cause.Error())})
}
