package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
)

// hostTable stands in for the system's resolver, so that no test asks a name server.
type hostTable struct{ sync.Map }

func (h *hostTable) lookUp(_ context.Context, _, host string) ([]netip.Addr, error) {
	if address, ok := h.Load(host); ok {
		host = address.(string)
	}
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return nil, errors.New("no such host")
	}
	return []netip.Addr{ip}, nil
}

// Planning opens no socket here, so the addresses of other machines are only text.
func TestTheAddressesThatFlagsComeTo(t *testing.T) {
	secret, err := ParseSecret(NewSecret())
	if err != nil {
		t.Fatal(err)
	}
	hosts := new(hostTable)
	hosts.Store("gateway", "192.0.2.1")
	hosts.Store("own-name", "127.0.1.1")
	for _, c := range []struct {
		Config
		noSecret bool
		want     string // where gossip listens and is advertised, and then the transport; or a part of the error
	}{
		{Config: Config{Listen: "192.0.2.1:7"}, want: "192.0.2.1:7 as 192.0.2.1:7, 0 as ."},
		{Config: Config{Advertise: "gateway"}, want: "0.0.0.0:7946 as 192.0.2.1:7946, 7947 as 192.0.2.1:7947."},
		{Config: Config{Advertise: "gateway:80"}, want: "0.0.0.0:80 as 192.0.2.1:80, 81 as 192.0.2.1:81."},
		{Config: Config{Advertise: "gateway", Listen: ":80"}, want: "0.0.0.0:80 as 192.0.2.1:80, 81 as 192.0.2.1:81."},
		{Config: Config{Advertise: "::1", Listen: "[::]:80"}, want: "[::]:80 as [::1]:80, 81 as [::1]:81."},
		{Config: Config{Advertise: "[2001:db8::1]:80"}, want: "0.0.0.0:80 as [2001:db8::1]:80, 81 as [2001:db8::1]:81."},
		{
			Config: Config{Advertise: "gateway:90", Listen: "0.0.0.0:80", TransportPort: 5},
			want:   "0.0.0.0:80 as 192.0.2.1:90, 5 as 192.0.2.1:5.",
		},
		{
			Config: Config{Advertise: "gateway:90", Listen: "192.0.2.9:80", TransportAddress: "gateway:91"},
			want:   "192.0.2.9:80 as 192.0.2.1:90, 81 as 192.0.2.1:91.",
		},
		{Config: Config{Listen: ":80", Join: []string{"own-name:80"}}, want: "127.0.1.1:80 as 127.0.1.1:80, 0 as ."},

		{Config: Config{Listen: ":80"}, want: "only with --join or --advertise"},
		{Config: Config{Listen: "0.0.0.0:80"}, want: "here or with --advertise"},
		{Config: Config{Advertise: "0.0.0.0"}, want: "--advertise 0.0.0.0:7946: others cannot reach that"},
		{Config: Config{Advertise: "gateway:0"}, want: "cannot reach port 0"},
		{Config: Config{Advertise: "gateway:x"}, want: "write a host and a port"},
		{Config: Config{Advertise: "gateway:65535"}, want: "give --transport-port"},
		{Config: Config{Advertise: "gateway", Listen: ":0"}, want: "known beforehand"},
		{Config: Config{Advertise: "nowhere"}, want: "--advertise nowhere:7946: cannot find the host"},
		{Config: Config{Advertise: "own-name", Join: []string{"gateway:80"}}, want: "--advertise own-name: this is 127.0.1.1"},
		{Config: Config{Listen: "own-name:80", Join: []string{"gateway:80"}}, want: "--listen own-name:80: this is 127.0.1.1"},
		{Config: Config{Join: []string{"nowhere:1", "lost:1"}}, want: "give its address\n--join lost:1: cannot find the host"},
		{Config: Config{Join: []string{"own-name:1", "portless"}}, want: "--join portless: write a host and a port"},

		{Config: Config{Advertise: "gateway", Listen: "127.0.0.1:80"}, noSecret: true, want: "gateway:80: any address but"},
		{Config: Config{Advertise: "127.0.0.1"}, noSecret: true, want: "--listen 0.0.0.0:7946: any address but loopback"},
		{Config: Config{Join: []string{"own-name:1", "gateway:1"}}, noSecret: true, want: "gateway:1: any address but loopback"},
	} {
		setup := c.Config
		setup.lookUp = hosts.lookUp
		if !c.noSecret {
			setup.Secret = secret
		}
		var a gossipAddresses
		seeds, err := findSeeds(t.Context(), &setup)
		if err == nil {
			a, err = setup.planAddresses(t.Context(), seeds.found())
		}
		got := fmt.Sprintf("%v as %v, %d as %s.", a.listen, a.advertised, setup.TransportPort, setup.TransportAddress)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) || err != nil && !errors.Is(err, config.ErrInvalid) {
			t.Errorf("--listen %q --advertise %q --join %q gives %s, want %s", c.Listen, c.Advertise, c.Join, got, c.want)
		}
	}
}
