package cluster

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/config"
)

// defaultPort is the port for gossip of a member that gives none to --advertise or to --listen.
const defaultPort = 7946

// gossipAddresses is where a member listens for gossip, and where it tells others to send that.
type gossipAddresses struct {
	listen, advertised netip.AddrPort
}

// planAddresses works out the addresses for gossip, and fills in those of the transport.
func (c *Config) planAddresses(ctx context.Context, seeds []netip.AddrPort) (a gossipAddresses, err error) {
	if c.TransportAddress != "" {
		forwarded, err := c.resolve(ctx, "--transport-address", c.TransportAddress)
		if err != nil {
			return a, err
		}
		c.TransportAddress = forwarded.String()
	}
	if c.Advertise == "" {
		a.listen, err = c.directAddress(ctx, seeds)
		a.advertised = a.listen
	} else {
		a, err = c.forwardedAddresses(ctx)
	}
	if err != nil {
		return a, err
	}
	for _, seed := range seeds {
		if err := c.checkReachable(a, seed); err != nil {
			return a, err
		}
	}
	return a, nil
}

// directAddress returns the address of a member that others reach where it listens. If --listen has no host, it is
// that of the interface that leads to the seeds.
func (c *Config) directAddress(ctx context.Context, seeds []netip.AddrPort) (netip.AddrPort, error) {
	host, port, err := splitAddress("--listen", cmp.Or(c.Listen, ":0"))
	switch {
	case err != nil:
		return netip.AddrPort{}, err
	case host != "":
		return c.resolve(ctx, "--listen", c.Listen)
	case len(seeds) == 0:
		return netip.AddrPort{}, config.Invalidf("--listen "+c.Listen,
			"the host can be left out only with --join or --advertise; write a host and a port, as in 127.0.0.1:7946")
	}
	// A seed on loopback may be this machine's own name, which says nothing of its network.
	remote := slices.IndexFunc(seeds, func(seed netip.AddrPort) bool { return !seed.Addr().IsLoopback() })
	if remote < 0 {
		return netip.AddrPortFrom(seeds[0].Addr(), port), nil
	}
	own, err := localAddressTowards(ctx, seeds[remote])
	return netip.AddrPortFrom(own, port), err
}

// forwardedAddresses returns the addresses of a member that has --advertise. Its transport is reached at the same host.
// A port must be known beforehand to be forwarded, so the transport's is by default the one after that for gossip.
func (c *Config) forwardedAddresses(ctx context.Context) (a gossipAddresses, err error) {
	listenHost, listenPort, err := splitAddress("--listen", cmp.Or(c.Listen, ":0"))
	if err != nil {
		return a, err
	}
	if c.Listen != "" && listenPort == 0 {
		return a, config.Invalidf("--listen "+c.Listen, "--advertise needs a port that is known beforehand; give one above 0")
	}
	if a.advertised, err = c.resolve(ctx, "--advertise", withPort(c.Advertise, cmp.Or(listenPort, defaultPort))); err != nil {
		return a, err
	}
	if a.advertised.Port() == 0 {
		return a, config.Invalidf("--advertise "+c.Advertise, "others cannot reach port 0; give the port that is forwarded")
	}
	listenPort = cmp.Or(listenPort, a.advertised.Port())
	listen := net.JoinHostPort(cmp.Or(listenHost, "0.0.0.0"), strconv.Itoa(int(listenPort)))
	if a.listen, err = c.find(ctx, "--listen", listen); err != nil {
		return a, err
	}
	if err := c.checkSecret("--listen", listen, a.listen); err != nil {
		return a, err
	}
	if c.TransportPort == 0 && listenPort == math.MaxUint16 {
		return a, config.Invalidf("--listen "+listen, "there is no next port for the transport; give --transport-port")
	}
	c.TransportPort = cmp.Or(c.TransportPort, listenPort+1)
	c.TransportAddress = cmp.Or(c.TransportAddress, netip.AddrPortFrom(a.advertised.Addr(), c.TransportPort).String())
	return a, nil
}

// checkReachable refuses addresses on loopback if the seed is another machine. That mistake is easy to make, since Debian
// gives a machine's own name a loopback address.
func (c *Config) checkReachable(a gossipAddresses, seed netip.AddrPort) error {
	const text = "this is %v, which the other machines cannot reach; give this machine's address on their network"
	switch {
	case seed.Addr().IsLoopback():
	case a.listen.Addr().IsLoopback():
		return config.Invalidf(strings.TrimSpace("--listen "+c.Listen), text, a.listen.Addr())
	case a.advertised.Addr().IsLoopback():
		return config.Invalidf("--advertise "+c.Advertise, text, a.advertised.Addr())
	}
	return nil
}

// withPort adds a port to an address that is only a host.
func withPort(address string, port uint16) string {
	host := strings.Trim(address, "[]")
	if _, err := netip.ParseAddr(host); err != nil && strings.Contains(address, ":") {
		return address
	}
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}

// resolve reads the HOST:PORT of a flag, as an address that can be dialled.
func (c *Config) resolve(ctx context.Context, flag, address string) (netip.AddrPort, error) {
	found, err := c.find(ctx, flag, address)
	if err != nil {
		return found, err
	}
	if found.Addr().IsUnspecified() {
		remedy := "give one address of the machine"
		if flag == "--listen" {
			remedy += ", here or with --advertise"
		}
		return found, config.Invalidf(flag+" "+address, "others cannot reach that; %s", remedy)
	}
	return found, c.checkSecret(flag, address, found)
}

// An unknownHost is the error of a name that has no address at present.
type unknownHost struct{ error }

func (e unknownHost) Unwrap() error { return e.error }

func isUnknownHost(err error) bool { return errors.As(err, new(unknownHost)) }

// find looks up the HOST:PORT of a flag. It prefers IPv4.
func (c *Config) find(ctx context.Context, flag, address string) (netip.AddrPort, error) {
	host, port, err := splitAddress(flag, address)
	if err != nil || host == "" {
		return netip.AddrPort{}, malformed(flag, address)
	}
	lookUp := net.DefaultResolver.LookupNetIP
	if c.lookUp != nil {
		lookUp = c.lookUp
	}
	found, err := lookUp(ctx, "ip", host)
	if err != nil {
		return netip.AddrPort{}, cmp.Or[error](ctx.Err(), unknownHost{
			config.Invalidf(flag+" "+address, "cannot find the host: %v; check its name, or give its address", err),
		})
	}
	ip := found[max(slices.IndexFunc(found, func(ip netip.Addr) bool { return ip.Unmap().Is4() }), 0)].Unmap()
	return netip.AddrPortFrom(ip, port), nil
}

func splitAddress(flag, address string) (host string, port uint16, _ error) {
	host, portText, err := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return "", 0, malformed(flag, address)
	}
	return host, uint16(number), nil
}

func malformed(flag, address string) error {
	return config.Invalidf(flag+" "+address, "write a host and a port, as in 127.0.0.1:7946")
}

// checkSecret refuses any address but loopback to a process that has no secret.
func (c *Config) checkSecret(flag, address string, found netip.AddrPort) error {
	if found.Addr().IsLoopback() || c.Secret.exists() {
		return nil
	}
	return config.Invalidf(flag+" "+address, "any address but loopback needs a secret; make one with \"gridweave secret\", "+
		"and give it to every process with --secret-file or GRIDWEAVE_SECRET")
}

// localAddressTowards returns the address that this machine would use to reach another. It sends nothing.
func localAddressTowards(ctx context.Context, other netip.AddrPort) (netip.Addr, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "udp", other.String())
	if err != nil {
		return netip.Addr{}, err
	}
	return socket.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap(), socket.Close()
}

// mayDial keeps a process with no secret from being sent to another machine by a peer.
func mayDial(address string, secret Secret) bool {
	parsed, err := netip.ParseAddrPort(address)
	return err == nil && (secret.exists() || parsed.Addr().IsLoopback())
}
