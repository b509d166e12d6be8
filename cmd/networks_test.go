//go:build unix

package cmd

import (
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// A forwarder passes TCP and UDP from one port on loopback to another, as NAT does. It carries no answers over UDP,
// since gossip sends those to the advertised address of the one who asked.
type forwarder struct {
	outer, inner string
	connections  atomic.Int32
}

func newForwarder(t *testing.T) *forwarder {
	tcp, udp := listenOnBoth(t)
	t.Cleanup(func() { _, _ = tcp.Close(), udp.Close() })
	vacantTCP, vacantUDP := listenOnBoth(t)
	f := &forwarder{outer: tcp.Addr().String(), inner: vacantTCP.Addr().String()}
	must(0, vacantTCP.Close())
	must(0, vacantUDP.Close())
	go func() {
		for in, err := tcp.Accept(); err == nil; in, err = tcp.Accept() {
			f.connections.Add(1)
			go f.pass(t, in)
		}
	}()
	go func() {
		packet := make([]byte, 1<<16)
		for n, _, err := udp.ReadFrom(packet); err == nil; n, _, err = udp.ReadFrom(packet) {
			_, _ = udp.WriteTo(packet[:n], vacantUDP.LocalAddr())
		}
	}()
	return f
}

func (f *forwarder) pass(t *testing.T, in net.Conn) {
	defer func() { _ = in.Close() }()
	out, err := new(net.Dialer).DialContext(t.Context(), "tcp", f.inner)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(out, in)
		_ = out.Close()
	}()
	_, _ = io.Copy(in, out)
}

// listenOnBoth finds a port that is free for both TCP and UDP.
func listenOnBoth(t *testing.T) (net.Listener, net.PacketConn) {
	for {
		tcp := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
		if udp, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", tcp.Addr().String()); err == nil {
			return tcp, udp
		}
		must(0, tcp.Close())
	}
}

func TestAWorkerIsReachedAtTheAddressesThatItAdvertises(t *testing.T) {
	s := newTestBed(t, map[string]string{"s.yaml": tenNodes})
	s.addWorker("")
	gossip, transport := newForwarder(t), newForwarder(t)
	_, port, _ := net.SplitHostPort(transport.inner)
	w := s.addWorker(fmt.Sprintf("--listen %s --advertise %s --transport-port %s --transport-address %s",
		gossip.inner, gossip.outer, port, transport.outer))
	if w.address != gossip.outer {
		t.Errorf("the worker serves at %s, want %s", w.address, gossip.outer)
	}
	if printed := w.says(`reach its sessions at (\S+)\.\n`); printed != transport.outer {
		t.Errorf("the worker prints the transport address %s, want %s", printed, transport.outer)
	}
	s.start("members"+s.join()).exits(0, gossip.outer+" +worker +1 +"+transport.outer)
	s.start("run s.yaml -o out --workers 2 --join "+gossip.outer+quietly).exits(0, "of 2 workers")
	if transport.connections.Load() == 0 {
		t.Error("the work did not go through the advertised address")
	}
}

// A name with an empty label fails without a name server being asked.
func TestAnUnknownNameIsFatalOnlyIfThereIsNoOtherToJoin(t *testing.T) {
	s := newTestBed(t, nil)
	w := s.addWorker("")
	s.start("members --join no..such:7946,"+w.address).
		exits(0, `notice: --join no\.\.such:7946: cannot find the host`, w.address+" +worker")
	s.start("members --join no..such:7946").exits(2, `error: --join no\.\.such:7946: cannot find the host`)
}
