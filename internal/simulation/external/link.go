package external

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"

	"github.com/gridweave/gridweave/clock"
)

const (
	// startUp is how long a scheduler that was started with the run may take to listen.
	startUp = 10 * clock.Second
	redial  = 50 * time.Millisecond
)

// A link is a REQ socket with one peer. It uses the library's bare connection, since its sockets
// reconnect in silence, and their handshake cannot be interrupted.
type link struct {
	address string
	timeout clock.Duration

	tcp     net.Conn
	conn    *zmq4.Conn
	release func() bool // stops watching for the end of the context
}

func realTime(d clock.Duration) time.Duration { return time.Duration(d) * time.Microsecond }

// open connects. The link breaks when the context ends.
func (l *link) open(ctx context.Context) (err error) {
	if l.tcp, err = l.dial(ctx); err != nil {
		return err
	}
	l.release = context.AfterFunc(ctx, l.hangUp)
	return l.withTimeout(func() (err error) {
		if l.conn, err = zmq4.Open(l.tcp, null.Security(), zmq4.Req, nil, false, nil); err != nil {
			return fmt.Errorf("is no ZeroMQ REP socket (%w); check the endpoint", err)
		}
		return nil
	})
}

func (l *link) dial(ctx context.Context) (net.Conn, error) {
	limit := min(l.timeout, startUp)
	ctx, cancel := context.WithTimeout(ctx, realTime(limit))
	defer cancel()
	var cause error
	for {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.address)
		if err == nil {
			return conn, nil
		}
		if cause == nil {
			cause = err // the first error is kept, since the last says only that time ran out
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("could not be reached in %v (%w); start it before the run, and check the endpoint",
				limit, cause)
		case <-time.After(redial):
		}
	}
}

// ask sends a request and waits for its reply.
func (l *link) ask(request []byte) ([]byte, error) {
	var reply zmq4.Msg
	err := l.withTimeout(func() error {
		err := l.conn.SendMsg(zmq4.NewMsgFrom(nil, request)) // an empty frame begins every request and reply
		for err == nil {
			reply, err = l.conn.RecvMsg()
			if reply.Type != zmq4.CmdMsg { // a command is a heartbeat, which the library has answered
				break
			}
		}
		if err != nil {
			return errors.New("closed the connection without a reply; see its own output for the cause")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(reply.Frames) != 2 || len(reply.Frames[0]) > 0 {
		return nil, errors.New("sent a reply that is not one frame; send the JSON whole, from a REP socket")
	}
	return reply.Frames[1], nil
}

// withTimeout calls talk, and breaks the connection if that takes longer than the timeout.
func (l *link) withTimeout(talk func() error) error {
	watchdog := time.AfterFunc(realTime(l.timeout), l.hangUp)
	err := talk()
	if !watchdog.Stop() {
		return fmt.Errorf("did not answer in %v; see whether it is stuck, or raise the node's timeout", l.timeout)
	}
	return err
}

func (l *link) hangUp() { _ = l.tcp.Close() } // it may be closed already

func (l *link) close() {
	if l.tcp != nil {
		l.release()
		l.hangUp()
	}
}
