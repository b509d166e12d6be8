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
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/memberlist"
	"go.uber.org/zap"

	"github.com/gridweave/gridweave/internal/input/config"
)

// Config describes a member.
type Config struct {
	// Listen is the HOST:PORT for gossip. Without a host it is on the interface that leads to Join, and if empty it is also
	// on any port. With Advertise, those defaults are every interface and the advertised port.
	Listen    string
	Advertise string   // HOST or HOST:PORT by which others reach Listen, if that is forwarded
	Join      []string // addresses of members that are running, or soon will be
	Secret    Secret

	TransportPort    uint16 // for sessions; 0 for any, or with Advertise for the one after Listen's
	TransportAddress string // HOST:PORT by which others reach that port, if it is forwarded

	Slots        int           // how many whole runs it takes at a time; 0 for a client, which accepts no session
	Build        Build         // only members of one build hold sessions
	ReplyTimeout time.Duration // how long to wait for the first member to answer
	Log          *zap.Logger
	Notice       func(text string) // told of names in Join that cannot be found; may be called from any goroutine

	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error) // nil for the system's resolver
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

	list   *memberlist.Memberlist
	table  *memberTable
	seeds  *seedList
	gossip gossipAddresses
	stop   context.CancelFunc
}

// Join listens, and finds the others.
func Join(ctx context.Context, setup Config) (_ *Member, err error) {
	m := &Member{Self: Peer{ID: rand.Text(), Slots: setup.Slots, Build: setup.Build}}
	if m.seeds, err = findSeeds(ctx, &setup); err != nil {
		return nil, err
	}
	if m.gossip, err = setup.planAddresses(ctx, m.seeds.found()); err != nil {
		return nil, err
	}
	if m.transport, err = newTransport(&setup, m.Self.ID, m.gossip.listen.Addr()); err != nil {
		return nil, err
	}
	m.Self.Transport = m.address
	if err := m.startGossip(&setup); err != nil {
		m.close()
		return nil, err
	}
	var lasting context.Context
	lasting, m.stop = context.WithCancel(context.WithoutCancel(ctx))
	go m.keepRejoining(lasting)
	if err := m.joinSeed(ctx, setup.ReplyTimeout); err != nil {
		m.Leave()
		return nil, err
	}
	return m, nil
}

func (m *Member) startGossip(setup *Config) (err error) {
	listen, advertised := m.gossip.listen, m.gossip.advertised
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
	c.AdvertiseAddr = advertised.Addr().String()
	c.AdvertisePort = int(advertised.Port())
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
