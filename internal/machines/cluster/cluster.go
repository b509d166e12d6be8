// Package cluster lets processes find each other and hold sessions. It knows nothing of simulations.
//
// Members are found by memberlist's gossip. That is only a hint: whether a member is alive is judged by its
// sessions. Sessions run over protoactor's remote package, which may lose messages unannounced, buffers without
// bound and trusts everyone. So every frame is numbered, a sender waits for credit, a silent peer is given up, and
// every connection but a loopback one is under mutual TLS. A session delivers everything in order, or fails.
//
// The remote package sets gRPC's global logger, so a process should hold only one member.
package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/memberlist"
	"go.uber.org/zap"

	"github.com/gridweave/gridweave/internal/input/config"
)

// Config describes a member.
type Config struct {
	Listen string   // HOST:PORT for gossip; if empty, any port on the interface that reaches the first of Join
	Join   []string // addresses of members that are running, or soon will be
	Secret Secret

	TransportPort    uint16 // for sessions; 0 for any
	TransportAddress string // HOST:PORT by which others reach that port, if it is forwarded

	Slots        int           // how many whole runs it takes at a time; 0 for a client, which accepts no session
	Build        Build         // only members of one build hold sessions
	ReplyTimeout time.Duration // how long to wait for the first member to answer
	Log          *zap.Logger
}

// A Build is a program's identity.
type Build struct {
	Version     string `json:"version"`
	Fingerprint string `json:"fingerprint"`
}

func (b Build) String() string { return fmt.Sprintf("%s (%.12s)", b.Version, b.Fingerprint) }

// A Peer is what a member says of itself.
type Peer struct {
	ID        string `json:"id"`      // new with each start
	Address   string `json:"address"` // for gossip, and its name in messages
	Transport string `json:"transport"`
	Slots     int    `json:"slots"`
	Build     Build  `json:"build"`
}

// A Member is this process in a cluster.
type Member struct {
	*transport
	Self Peer

	list  *memberlist.Memberlist
	table *memberTable
	seeds []string
	stop  context.CancelFunc
}

// Join listens, and finds the others.
func Join(ctx context.Context, setup Config) (_ *Member, err error) {
	m := &Member{Self: Peer{ID: rand.Text(), Slots: setup.Slots, Build: setup.Build}}
	listen, err := m.addresses(ctx, &setup)
	if err != nil {
		return nil, err
	}
	if m.transport, err = newTransport(&setup, listen.Addr()); err != nil {
		return nil, err
	}
	m.Self.Transport = m.address
	if err := m.startGossip(&setup, listen); err != nil {
		m.close()
		return nil, err
	}
	var lasting context.Context
	lasting, m.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err := m.joinSeed(ctx, setup.ReplyTimeout); err != nil {
		m.Leave()
		return nil, err
	}
	go m.keepRejoining(lasting)
	return m, nil
}

// addresses resolves the addresses in the setup, notes the seeds, and returns the address to listen on.
func (m *Member) addresses(ctx context.Context, setup *Config) (listen netip.AddrPort, _ error) {
	for _, address := range setup.Join {
		seed, err := resolve(ctx, "--join", address, setup.Secret)
		if err != nil {
			return listen, err
		}
		m.seeds = append(m.seeds, seed.String())
	}
	if setup.TransportAddress != "" {
		forwarded, err := resolve(ctx, "--transport-address", setup.TransportAddress, setup.Secret)
		if err != nil {
			return listen, err
		}
		setup.TransportAddress = forwarded.String()
	}
	if setup.Listen == "" {
		own, err := localAddressTowards(ctx, netip.MustParseAddrPort(m.seeds[0]))
		return netip.AddrPortFrom(own, 0), err
	}
	listen, err := resolve(ctx, "--listen", setup.Listen, setup.Secret)
	isRemote := func(seed string) bool { return !mayDial(seed, Secret{}) }
	// This mistake is easy to make, since Debian gives a machine's own name a loopback address.
	if err == nil && listen.Addr().IsLoopback() && slices.ContainsFunc(m.seeds, isRemote) {
		err = config.Invalidf("--listen "+setup.Listen,
			"this is %v, which the other machines cannot reach; give this machine's address on their network", listen.Addr())
	}
	return listen, err
}

func (m *Member) startGossip(setup *Config, listen netip.AddrPort) (err error) {
	m.table = newMemberTable(setup.Secret)
	if m.table.self, err = json.Marshal(m.Self); err != nil {
		return err
	}
	c := memberlist.DefaultLANConfig()
	c.Name = m.Self.ID
	c.SecretKey = setup.Secret.derive("gossip")
	c.GossipInterval = 50 * time.Millisecond
	c.TCPTimeout = 5 * time.Second
	c.BindAddr = listen.Addr().String()
	c.BindPort = int(listen.Port())
	c.AdvertiseAddr, c.AdvertisePort = c.BindAddr, c.BindPort
	c.Delegate = m.table
	c.Events = m.table
	c.Alive = m.table
	// Memberlist's errors are about strangers and about members that have gone. Sessions report the latter.
	if c.Logger, err = zap.NewStdLogAt(setup.Log.Named("memberlist"), zap.DebugLevel); err != nil {
		return err
	}
	if m.list, err = memberlist.Create(c); err != nil {
		return config.Invalidf("--listen "+listen.String(),
			"cannot listen here (%s); give a free port on an address of this machine", lastCause(err))
	}
	m.Self.Address = m.list.LocalNode().Address()
	return nil
}

// lastCause returns the end of a long chain of errors.
func lastCause(err error) string {
	text := strings.TrimSpace(err.Error())
	return strings.TrimSpace(text[strings.LastIndex(text, ": ")+1:])
}

var unanswered = regexp.MustCompile(`timeout|EOF|reset|refused|broken pipe`)

// joinSeed joins a seed. It waits for one to listen, since a batch system starts its processes in any order.
func (m *Member) joinSeed(ctx context.Context, timeout time.Duration) error {
	deadline := time.Now().Add(timeout)
	for len(m.seeds) > 0 {
		listening := slices.DeleteFunc(slices.Clone(m.seeds), func(seed string) bool {
			probe, err := (&net.Dialer{Timeout: 2 * time.Second}).DialContext(ctx, "tcp", seed)
			return err != nil || probe.Close() != nil
		})
		if len(listening) > 0 {
			_, err := m.list.Join(listening)
			if err == nil {
				return nil
			}
			// A seed that is slow or crowded does not answer, and is tried again. One with another secret refuses.
			if cause := lastCause(err); !unanswered.MatchString(cause) || time.Now().After(deadline) {
				return config.Invalidf("--join "+listening[0], "it did not let this process in (%s); "+
					"check that it is a worker's --listen address, and that both have the same secret, or both none", cause)
			}
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("no worker has answered at %s for %v; "+
				"start one with \"gridweave worker --listen\", or check the address and the firewall",
				strings.Join(m.seeds, " or "), timeout)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
	return nil
}

// keepRejoining joins a seed again if it has gone, so that parts of a cluster find each other once it is back.
func (m *Member) keepRejoining(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
		peers := m.Peers()
		for _, seed := range m.seeds {
			if !slices.ContainsFunc(peers, func(p Peer) bool { return p.Address == seed }) {
				_, _ = m.list.Join([]string{seed}) // the seed may still be gone
			}
		}
	}
}

// Peers returns the members that seem to be alive, this one too, in order of address.
func (m *Member) Peers() []Peer {
	peers := m.table.peers()
	slices.SortFunc(peers, func(a, b Peer) int { return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.ID, b.ID)) })
	return peers
}

// ErrLeft ends the sessions of a member that leaves.
var ErrLeft = errors.New("it was stopped")

// Leave ends all sessions, and tells the others. It takes two seconds at most.
func (m *Member) Leave() {
	m.stop()
	m.close()
	_ = m.list.Leave(300 * time.Millisecond) // the others would find out anyway
	_ = m.list.Shutdown()
}
