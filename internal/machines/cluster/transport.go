package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster/frame"
)

const (
	// The remote packs frames into batches, and a batch above gRPC's limit is lost whole.
	maxFrame       = 256 << 10
	framesPerBatch = 8
	maxBatch       = 2 * framesPerBatch * maxFrame

	beatInterval = time.Second // between heartbeats
	missedBeats  = 10          // after which a peer is given up

	dispatcherName = "sessions"
)

// gRPC clears the whole of a buffer each time it reuses one, and by default has no size between 32 KiB and 1 MiB. It takes
// another pool only while the program starts.
func init() {
	experimental.SetDefaultBufferPool(mem.NewTieredBufferPool(256, 4<<10, 16<<10, 32<<10, 128<<10, 192<<10, 320<<10, 1<<20))
}

// A transport carries a member's sessions.
type transport struct {
	id      string // the member's
	address string
	setup   *Config
	system  *actor.ActorSystem
	remote  *remote.Remote
	done    chan struct{}
	opened  chan *Session // sessions that other members have begun

	mutex    sync.Mutex
	sessions map[uint64]*Session
	closing  bool
}

func newTransport(setup *Config, id string, host netip.Addr) (_ *transport, err error) {
	t := &transport{
		id:       id,
		setup:    setup,
		done:     make(chan struct{}),
		opened:   make(chan *Session, 4096),
		sessions: map[uint64]*Session{},
	}
	options, err := remoteOptions(setup)
	if err != nil {
		return nil, err
	}
	// The remote calls every lost connection an error. Sessions say which of them matter.
	log := slog.New(slog.DiscardHandler)
	if setup.Log.Core().Enabled(zap.DebugLevel) {
		log = slog.New(zapslog.NewHandler(setup.Log.Core(), zapslog.WithName("protoactor")))
	}
	t.system = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return log }))
	listen := netip.AddrPortFrom(host, setup.TransportPort).String()
	settings := remote.Configure(listen[:strings.LastIndexByte(listen, ':')], int(setup.TransportPort), options...)
	settings.MaxRetryCount = 1
	t.remote = remote.NewRemote(t.system, settings)
	defer func() {
		if cause := recover(); cause != nil { // which is how the remote says that it cannot listen
			err = config.Invalidf(listen, "cannot listen here (%s); check --listen and --transport-port",
				lastCause(fmt.Errorf("%v", cause)))
		}
	}()
	t.system.ProcessRegistry.Add(dispatcher{t}, dispatcherName)
	t.remote.Start()
	t.address = t.system.Address()
	t.system.EventStream.Subscribe(t.onEvent)
	go t.keepBeating()
	return t, nil
}

func remoteOptions(setup *Config) ([]remote.ConfigOption, error) {
	security := insecure.NewCredentials()
	if setup.Secret.exists() {
		settings, err := setup.Secret.tls()
		if err != nil {
			return nil, err
		}
		security = credentials.NewTLS(settings)
	}
	// With fixed flow-control windows gRPC sends no pings to size them, which would be two for every message.
	const window = 4 * maxBatch
	// With gRPC's small buffers, a batch of records would take many system calls, and wake the client for each.
	const buffer = maxFrame
	// Keepalive frees the connection to a frozen peer; its sessions have ended by then.
	const idle = 20 * time.Second
	return []remote.ConfigOption{
		remote.WithAdvertisedHost(setup.TransportAddress),
		remote.WithEndpointWriterBatchSize(framesPerBatch),
		remote.WithEndpointWriterQueueSize(64),
		remote.WithDialOptions(
			grpc.WithTransportCredentials(security),
			grpc.WithNoProxy(),
			grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: idle, Timeout: idle}),
			grpc.WithStaticStreamWindowSize(window),
			grpc.WithStaticConnWindowSize(window),
			grpc.WithWriteBufferSize(buffer),
		),
		remote.WithServerOptions(
			grpc.Creds(security),
			grpc.MaxRecvMsgSize(maxBatch),
			grpc.UnaryInterceptor(refuseCall),
			grpc.StreamInterceptor(recoverStream),
			grpc.KeepaliveParams(keepalive.ServerParameters{Time: idle, Timeout: idle}),
			grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: idle / 2}),
			grpc.StaticStreamWindowSize(window),
			grpc.StaticConnWindowSize(window),
			grpc.ReadBufferSize(buffer),
		),
	}, nil
}

// refuseCall keeps peers from the remote's diagnostic calls, which are stubs that panic.
func refuseCall(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
	return nil, status.Error(codes.Unimplemented, "only sessions are served")
}

// recoverStream ends a stream whose batch has an index out of range, which the remote does not check.
func recoverStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
	defer func() {
		if recover() != nil {
			err = status.Error(codes.InvalidArgument, "malformed batch")
		}
	}()
	return handle(server, framesOnly{stream})
}

// framesOnly keeps a peer from stopping or watching the remote's own actors.
type framesOnly struct{ grpc.ServerStream }

func (s framesOnly) RecvMsg(into any) error {
	if err := s.ServerStream.RecvMsg(into); err != nil {
		return err
	}
	batch := into.(*remote.RemoteMessage).GetMessageBatch()
	frameName := string((*frame.Frame)(nil).ProtoReflect().Descriptor().FullName())
	if slices.ContainsFunc(batch.GetTypeNames(), func(name string) bool { return name != frameName }) ||
		slices.ContainsFunc(batch.GetTargets(), func(name string) bool { return name != dispatcherName }) {
		return status.Error(codes.InvalidArgument, "only sessions are served")
	}
	return nil
}

// dispatcher is the protoactor process that frames are sent to. It takes each on its connection's
// own goroutine, where an actor's mailbox would cost every window two more wake-ups.
type dispatcher struct{ *transport }

func (s dispatcher) SendUserMessage(_ *actor.PID, message any) {
	if f, ok := message.(*frame.Frame); ok {
		s.take(f)
	}
}

func (dispatcher) SendSystemMessage(*actor.PID, any) {}
func (dispatcher) Stop(*actor.PID)                   {}

func (t *transport) take(f *frame.Frame) {
	t.mutex.Lock()
	s := t.sessions[f.Session]
	t.mutex.Unlock()
	if s != nil {
		s.take(f)
		return
	}
	// Any other frame is of a session that has ended. Its sender will notice the silence.
	if f.Kind != frame.Frame_OPEN || !mayDial(f.ReplyTo, t.setup.Secret) {
		return
	}
	s = t.add(f.Session, f.ReplyTo)
	s.take(f)
	switch {
	case t.setup.Slots == 0:
		s.Close("it is not a worker")
	case string(f.Payload) != t.setup.Build.Fingerprint:
		s.Close(fmt.Sprintf("it is another build, %v", t.setup.Build))
	case f.Addressee != t.id: // Gossip lists a restarted member under its old ID too, for some seconds.
		s.Close("another process has taken its address")
	default:
		select {
		case t.opened <- s:
		default:
			s.Close("it has too many sessions")
		}
	}
}

func (t *transport) add(id uint64, address string) *Session {
	s := newSession(t, id, address)
	t.mutex.Lock()
	closing := t.closing
	t.sessions[id] = s
	t.mutex.Unlock()
	if closing {
		s.Close(ErrLeft.Error())
	}
	return s
}

func (t *transport) remove(s *Session) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	delete(t.sessions, s.id)
}

func (t *transport) all() []*Session {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Collect(maps.Values(t.sessions))
}

// Open begins a session. If the peer is not there, using the session fails.
func (t *transport) Open(peer Peer) *Session {
	if !mayDial(peer.Transport, t.setup.Secret) {
		s := newSession(t, 0, peer.Transport)
		s.closed = true // so that not even a CLOSE frame is sent
		s.end(lostError{errors.New("it is on another machine, which needs a secret")})
		return s
	}
	var id [8]byte
	_, _ = rand.Read(id[:]) // it never fails
	s := t.add(binary.LittleEndian.Uint64(id[:]), peer.Transport)
	s.sendFrame(&frame.Frame{
		Kind: frame.Frame_OPEN, Payload: []byte(t.setup.Build.Fingerprint), ReplyTo: t.address, Addressee: peer.ID,
	})
	return s
}

// Opened yields the sessions that others begin.
func (t *transport) Opened() <-chan *Session { return t.opened }

// onEvent fails the sessions with a peer whose connection has broken. Left alone, protoactor would make a new
// connection and carry on, without the frames that were on their way.
func (t *transport) onEvent(event any) {
	var address string
	switch e := event.(type) {
	case *remote.EndpointTerminatedEvent:
		address = e.Address
	case *actor.DeadLetterEvent:
		address = e.PID.GetAddress()
	default:
		return
	}
	for _, s := range t.all() {
		if s.peer.Address == address {
			s.fail(errors.New("the connection broke"))
		}
	}
}

func (t *transport) keepBeating() {
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	for {
		select {
		case <-t.done:
			return
		case <-ticker.C:
			t.beat()
		}
	}
}

// beat sends each session's heartbeat, or gives up its peer. Silence is counted in this process's own beats, so
// that a pause here is not held against a peer. A peer is judged by all of its sessions together, since the
// heartbeats of one can be queued behind the bulk data of another.
func (t *transport) beat() {
	sessions, ofPeer := t.all(), map[string]int{}
	own := make([]int, len(sessions))
	for i, s := range sessions {
		own[i] = s.countSilence()
		// A new session has heard nothing yet, and must not vouch for its peer.
		if !s.answered() {
			continue
		}
		ofPeer[s.peer.Address] = min(own[i], cmp.Or(ofPeer[s.peer.Address], own[i]))
	}
	for i, s := range sessions {
		peerSilence := min(own[i], cmp.Or(ofPeer[s.peer.Address], own[i]))
		s.beat(peerSilence > missedBeats || own[i] > 30*missedBeats)
	}
}

// close waits a moment for its CLOSE frames to be answered, since the remote does not flush. It avoids the
// remote's graceful shutdown, which can panic.
func (t *transport) close() {
	t.mutex.Lock()
	t.closing = true
	t.mutex.Unlock()
	for _, s := range t.all() {
		s.Close(ErrLeft.Error())
	}
	for deadline := time.Now().Add(beatInterval); len(t.all()) > 0 && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
	close(t.done)
	t.remote.Shutdown(false)
}
