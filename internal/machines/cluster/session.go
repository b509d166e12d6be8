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
	frameCost  = 64      // the credit that a frame uses beyond its payload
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
	_, closed := e.error.(closeReason)
	return target == ErrLost || target == ErrClosed && closed
}

// A closeReason is the text of a peer's CLOSE frame.
type closeReason string

func (r closeReason) Error() string { return string(r) }

// A Session carries messages of any size in both directions. They arrive whole and in order, or else the
// session fails within about ten seconds. One goroutine may send while another receives.
type Session struct {
	transport *transport
	id        uint64
	peer      *actor.PID

	ended context.Context // its cause says why
	end   context.CancelCauseFunc

	sending    sync.Mutex // keeps the frames in the order of their numbers
	framesSent uint64
	closed     bool // whether the CLOSE frame has been sent

	mutex          sync.Mutex
	changed        sync.Cond
	framesReceived uint64
	silentBeats    int // heartbeats since the last frame arrived
	inbox          []*frame.Frame

	// These count bytes of credit since the session began.
	sent      uint64 // sent to the peer
	confirmed uint64 // of those, what the peer has said that it has consumed
	arrived   uint64 // received from the peer
	consumed  uint64 // of those, what Receive has taken
	reported  uint64 // of those, what the peer has been told of
}

func newSession(t *transport, id uint64, address string) *Session {
	s := &Session{transport: t, id: id, peer: actor.NewPID(address, dispatcherName)}
	s.changed.L = &s.mutex
	s.ended, s.end = context.WithCancelCause(context.Background())
	return s
}

// Context is done when the session has ended.
func (s *Session) Context() context.Context { return s.ended }

// sendFrame numbers a frame and sends it. Every frame also tells the peer how much has been consumed.
func (s *Session) sendFrame(f *frame.Frame) {
	s.sending.Lock()
	defer s.sending.Unlock()
	if s.closed {
		return
	}
	s.mutex.Lock()
	f.Session = s.id
	f.Number = s.framesSent
	f.Consumed = s.consumed
	s.reported = s.consumed
	s.mutex.Unlock()
	s.framesSent++
	s.closed = f.Kind == frame.Frame_CLOSE
	s.transport.system.Root.Send(s.peer, f)
}

// Send waits while the peer is too far behind. The caller must not change the message afterwards.
func (s *Session) Send(message []byte) error {
	if uint64(len(message)) > maxMessage {
		return fmt.Errorf("a message of %d bytes is too large for another process; use more workers", len(message))
	}
	for kind := frame.Frame_PART; kind == frame.Frame_PART; {
		part := message[:min(len(message), maxFrame)]
		message = message[len(part):]
		if len(message) == 0 {
			kind = frame.Frame_LAST
		}
		s.mutex.Lock()
		s.sent += cost(part)
		for s.sent-s.confirmed > credit && s.ended.Err() == nil {
			s.changed.Wait()
		}
		s.mutex.Unlock()
		if s.ended.Err() != nil {
			return context.Cause(s.ended)
		}
		s.sendFrame(&frame.Frame{Kind: kind, Payload: part})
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
		parts = append(parts, f.Payload)
		size += cost(f.Payload)
		if f.Kind == frame.Frame_LAST {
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
	s.inbox = slices.Delete(s.inbox, 0, 1)
	s.consumed += cost(f.Payload)
	owed := s.consumed-s.reported > credit/4
	s.mutex.Unlock()
	if owed {
		s.sendFrame(&frame.Frame{Kind: frame.Frame_BEAT})
	}
	return f, nil
}

// take handles a frame from the peer. It must not wait, since other sessions share its goroutine.
func (s *Session) take(f *frame.Frame) {
	if f.Kind == frame.Frame_CLOSE {
		s.fail(closeReason(f.Payload))
		return
	}
	s.mutex.Lock()
	var fault error
	switch hasPayload := f.Kind == frame.Frame_PART || f.Kind == frame.Frame_LAST; {
	case s.ended.Err() != nil:
	case f.Number != s.framesReceived:
		fault = errors.New("messages were lost on the way")
	case f.Consumed > s.sent || hasPayload && s.arrived+cost(f.Payload)-s.consumed > credit:
		fault = errors.New("a process sent more than it was allowed")
	case hasPayload:
		s.inbox = append(s.inbox, f)
		s.arrived += cost(f.Payload)
		fallthrough
	default:
		s.framesReceived++
		s.silentBeats = 0
		s.confirmed = f.Consumed
	}
	s.mutex.Unlock()
	s.changed.Broadcast()
	if fault != nil {
		s.fail(fault)
	}
}

// countSilence counts a heartbeat, and returns how many have passed since the last frame.
func (s *Session) countSilence() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.silentBeats++
	return s.silentBeats
}

func (s *Session) answered() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.framesReceived > 0
}

// beat ends the session if its peer is lost, and otherwise sends a heartbeat. That is numbered like any
// frame, so the peer notices even if the session's last message was lost.
func (s *Session) beat(lost bool) {
	if lost {
		s.fail(fmt.Errorf("nothing came through for %v", missedBeats*beatInterval))
	} else {
		s.sendFrame(&frame.Frame{Kind: frame.Frame_BEAT})
	}
}

// Close ends the session, and tells the peer why.
func (s *Session) Close(reason string) {
	s.mutex.Lock()
	s.end(lostError{errors.New(reason)})
	s.mutex.Unlock()
	s.changed.Broadcast()
	s.sendFrame(&frame.Frame{Kind: frame.Frame_CLOSE, Payload: []byte(reason)})
}

// fail is like Close, but forgets the session at once, since no answer will come.
func (s *Session) fail(cause error) {
	s.transport.remove(s)
	s.mutex.Lock()
	s.end(lostError{cause})
	s.mutex.Unlock()
	s.changed.Broadcast()
	// This may be called from within sendFrame, which holds the lock that sending needs.
	go s.sendFrame(&frame.Frame{Kind: frame.Frame_CLOSE, Payload: []byte(cause.Error())})
}
