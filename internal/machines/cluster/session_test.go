//go:build !race

// Two remotes in one process race for gRPC's global logger. The command line's tests run the same
// code under the detector, in processes of their own.

package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/remote"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/gridweave/gridweave/internal/machines/cluster/frame"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func member(t *testing.T, slots int, secret Secret, build string) *Member {
	m := must(Join(t.Context(), Config{
		Listen: "127.0.0.1:0", Slots: slots, Secret: secret, Build: Build{Fingerprint: build}, Log: zap.NewNop(),
	}))
	t.Cleanup(m.Leave)
	return m
}

func pair(t *testing.T) (near, far *Session) {
	secret := must(ParseSecret(NewSecret()))
	worker := member(t, 1, secret, "")
	near = member(t, 0, secret, "").Open(worker.Self)
	return near, <-worker.Opened()
}

func expectLost(t *testing.T, s *Session, reason string) {
	t.Helper()
	if _, err := s.Receive(); !errors.Is(err, ErrLost) || !strings.Contains(err.Error(), reason) {
		t.Errorf("error %v, want %s", err, reason)
	}
}

func TestMessagesOfAnySizeComeWholeAndInOrderAndBeforeTheGoodbye(t *testing.T) {
	near, far := pair(t)
	sizes := []int{0, 1, maxFrame, maxFrame + 1, 3 * credit}
	for range 200 {
		sizes = append(sizes, 64<<10) // a burst that the remote alone would lose
	}
	message := func(i int) []byte { return bytes.Repeat([]byte{byte(i)}, sizes[i]) }
	go func() {
		for i := range sizes {
			_ = near.Send(message(i))
		}
		near.Close("done")
	}()
	for i := range sizes {
		if got, err := far.Receive(); err != nil || !bytes.Equal(got, message(i)) {
			t.Fatalf("message %d has %d bytes; error %v", i, len(got), err)
		}
	}
	expectLost(t, far, "done")
}

func TestASenderWaitsForItsReader(t *testing.T) {
	near, far := pair(t)
	sent := make(chan error)
	go func() { sent <- near.Send(make([]byte, 4*credit)) }()
	for held := uint64(0); held < credit-2*maxFrame; time.Sleep(time.Millisecond) {
		far.mutex.Lock()
		held = far.arrived
		far.mutex.Unlock()
	}
	far.Close("not reading")
	if err := <-sent; !errors.Is(err, ErrLost) || !strings.Contains(err.Error(), "not reading") || far.arrived > credit {
		t.Errorf("error %v, after %d bytes", err, far.arrived)
	}
}

func TestALostFrameEndsTheSessionEvenIfItWasTheLast(t *testing.T) {
	near, far := pair(t)
	near.sending.Lock()
	near.framesSent++
	near.sending.Unlock()
	expectLost(t, far, "lost on the way")
	expectLost(t, near, "lost on the way")
}

func TestABatchAboveTheLimitEndsTheSessionAndNotTheWorker(t *testing.T) {
	worker, client := member(t, 1, Secret{}, ""), member(t, 0, Secret{}, "")
	s := client.Open(worker.Self)
	<-worker.Opened()
	s.sendFrame(&frame.Frame{Kind: frame.Frame_LAST, Payload: make([]byte, maxBatch+1)})
	expectLost(t, s, "")
	member(t, 0, Secret{}, "").Open(worker.Self)
	<-worker.Opened()
}

func TestOnlyAWorkerOfTheSameBuildIsServed(t *testing.T) {
	client := member(t, 0, Secret{}, "ours")
	expectLost(t, client.Open(member(t, 1, Secret{}, "theirs").Self), "another build")
	expectLost(t, client.Open(member(t, 0, Secret{}, "ours").Self), "not a worker")
	restarted := member(t, 1, Secret{}, "ours").Self
	restarted.ID = "an earlier one"
	expectLost(t, client.Open(restarted), "taken its address")
}

// dial is a mock of a peer that speaks the remote's protocol by hand.
func dial(t *testing.T, m *Member, security credentials.TransportCredentials) remote.RemotingClient {
	connection := must(grpc.NewClient(m.Self.Transport, grpc.WithTransportCredentials(security), grpc.WithNoProxy()))
	t.Cleanup(func() { _ = connection.Close() })
	return remote.NewRemotingClient(connection)
}

func deliver(ctx context.Context, peer remote.RemotingClient, batch *remote.MessageBatch) error {
	stream, err := peer.Receive(ctx)
	if err != nil {
		return err
	}
	_ = stream.Send(&remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: batch}})
	_ = stream.CloseSend()
	_, err = stream.Recv()
	return err
}

func TestTheTransportServesOnlyFramesAndOnlyToThoseWithTheSecret(t *testing.T) {
	secret := must(ParseSecret(NewSecret()))
	worker := member(t, 1, secret, "")
	withSecret := func(s Secret) credentials.TransportCredentials {
		settings := must(s.tls())
		settings.InsecureSkipVerify = true // so that it is the worker that must refuse
		return credentials.NewTLS(settings)
	}
	strangers := map[string]credentials.TransportCredentials{
		"none":    insecure.NewCredentials(),
		"another": withSecret(must(ParseSecret(NewSecret()))),
	}
	for name, security := range strangers {
		if err := deliver(t.Context(), dial(t, worker, security), &remote.MessageBatch{}); errors.Is(err, io.EOF) {
			t.Errorf("a peer whose secret is %s is served", name)
		}
	}
	peer := dial(t, worker, withSecret(secret))
	_, err := peer.ListProcesses(t.Context(), &remote.ListProcessesRequest{})
	if !strings.Contains(fmt.Sprint(err), "only sessions") {
		t.Errorf("a diagnostic call gives %v", err)
	}
	for want, batch := range map[string]*remote.MessageBatch{
		"malformed": {Envelopes: []*remote.MessageEnvelope{{Target: 3}}},
		"only sessions": {
			TypeNames: []string{"actor.Stop"},
			Targets:   []string{"EndpointSupervisor"},
			Envelopes: []*remote.MessageEnvelope{{}},
		},
		"EOF": {},
	} {
		if err := deliver(t.Context(), peer, batch); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("error %v, want %s", err, want)
		}
	}
}

func TestWithoutASecretNoSessionLeavesTheMachine(t *testing.T) {
	// This is a name, so that nothing could be reached even if it were tried.
	expectLost(t, member(t, 1, Secret{}, "").Open(Peer{Transport: "no host:1"}), "needs a secret")
}
