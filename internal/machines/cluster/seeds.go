package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gridweave/gridweave/internal/input/config"
)

// rejoinInterval is how often a seed that is not a member is looked up and tried again.
const rejoinInterval = 2 * time.Second

// A seedList has the latest address of each name in [Config.Join].
type seedList struct {
	mutex     sync.Mutex
	addresses []netip.AddrPort // by name; not valid for one that has yet to be found
}

// findSeeds looks up the names to join. One that is unknown only gets a notice, unless they all are: a container's name
// may exist only once it has started.
func findSeeds(ctx context.Context, setup *Config) (*seedList, error) {
	seeds := &seedList{addresses: make([]netip.AddrPort, len(setup.Join))}
	mistakes := make([]error, len(setup.Join))
	var lookups sync.WaitGroup // side by side, since a name that is unknown can take seconds
	for i, name := range setup.Join {
		lookups.Go(func() {
			var address netip.AddrPort
			if address, mistakes[i] = setup.resolve(ctx, "--join", name); mistakes[i] == nil {
				seeds.set(i, address)
			}
		})
	}
	lookups.Wait()
	for _, err := range mistakes {
		if err != nil && !isUnknownHost(err) {
			return nil, err
		}
	}
	if len(seeds.found()) == 0 {
		return seeds, errors.Join(mistakes...)
	}
	for i, err := range mistakes {
		if err != nil {
			setup.Notice(fmt.Sprintf("--join %s: cannot find the host; going on with the others, and looking for it meanwhile",
				setup.Join[i]))
		}
	}
	return seeds, nil
}

func (s *seedList) get(i int) netip.AddrPort {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.addresses[i]
}

func (s *seedList) set(i int, address netip.AddrPort) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.addresses[i] = address
}

// found returns the addresses that are known, in the order of their names.
func (s *seedList) found() []netip.AddrPort {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.addresses), func(a netip.AddrPort) bool { return !a.IsValid() })
}

var unanswered = regexp.MustCompile(`timeout|EOF|reset|refused|broken pipe`)

// joinSeed joins a seed. It waits for one to listen, since a batch system starts its processes in any order.
func (m *Member) joinSeed(ctx context.Context, timeout time.Duration) error {
	deadline := time.Now().Add(timeout)
	for len(m.setup.Join) > 0 {
		seeds := m.seeds.found()
		listening := m.listening(ctx, seeds)
		var err error
		if len(listening) > 0 {
			if _, err = m.list.Join(listening); err == nil {
				return nil
			}
		}
		if slices.ContainsFunc(seeds, m.isSelf) {
			return nil // the others will come to this member
		}
		// A seed that is slow or crowded does not answer, and is tried again. One with another secret refuses.
		if err != nil && (!unanswered.MatchString(lastCause(err)) || time.Now().After(deadline)) {
			return config.Invalidf("--join "+listening[0], "it did not let this process in (%s); "+
				"check that it is a worker's --listen address, and that both have the same secret, or both none", lastCause(err))
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("no worker has answered at %s for %v; "+
				"start one with \"gridweave worker --listen\", or check the address and the firewall",
				strings.Join(m.setup.Join, " or "), timeout)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
	return nil
}

func (m *Member) isSelf(seed netip.AddrPort) bool { return seed.String() == m.Self.Address }

// listening returns the seeds that take a connection. It leaves out this member, which behind NAT may be unable to
// reach its own advertised address.
func (m *Member) listening(ctx context.Context, seeds []netip.AddrPort) (addresses []string) {
	for _, seed := range seeds {
		if m.isSelf(seed) {
			continue
		}
		probe, err := (&net.Dialer{Timeout: 2 * time.Second}).DialContext(ctx, "tcp", seed.String())
		if err == nil && probe.Close() == nil {
			addresses = append(addresses, seed.String())
		}
	}
	return addresses
}

// keepRejoining tries the seeds that are not members, so that the parts of a cluster find each other once one is there.
func (m *Member) keepRejoining(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rejoinInterval):
		}
		m.rejoin(ctx)
	}
}

// rejoin looks each absent seed up afresh, since a name may be new, or may have come back at another address.
func (m *Member) rejoin(ctx context.Context) {
	for i, name := range m.setup.Join {
		seed := m.seeds.get(i)
		if slices.ContainsFunc(m.Peers(), func(p Peer) bool { return p.Address == seed.String() }) {
			continue
		}
		if fresh, err := m.setup.resolve(ctx, "--join", name); err == nil && m.setup.checkReachable(m.gossip, fresh) == nil {
			if !seed.IsValid() {
				m.setup.Notice(fmt.Sprintf("--join %s: found it at %v", name, fresh))
			}
			seed = fresh
			m.seeds.set(i, fresh)
		}
		if seed.IsValid() && ctx.Err() == nil {
			_, _ = m.list.Join([]string{seed.String()}) // the seed may still be gone
		}
	}
}
