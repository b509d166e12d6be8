package cluster

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"github.com/gridweave/gridweave/internal/input/config"
)

// resolve reads the HOST:PORT of a flag. Without a secret it must be a loopback address.
func resolve(ctx context.Context, flag, address string, secret Secret) (netip.AddrPort, error) {
	refuse := func(format string, args ...any) (netip.AddrPort, error) {
		return netip.AddrPort{}, config.Invalidf(flag+" "+address, format, args...)
	}
	host, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || host == "" {
		return refuse("write a host and a port, as in 127.0.0.1:7946")
	}
	found, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return refuse("cannot find the host: %v; check its name, or give its address", err)
	}
	ip := found[max(slices.IndexFunc(found, func(ip netip.Addr) bool { return ip.Unmap().Is4() }), 0)].Unmap()
	switch {
	case ip.IsUnspecified():
		return refuse("others cannot reach that; give one address of the machine")
	case !ip.IsLoopback() && !secret.exists():
		return refuse("any address but loopback needs a secret; make one with \"gridweave secret\", " +
			"and give it to every process with --secret-file or GRIDWEAVE_SECRET")
	}
	return netip.AddrPortFrom(ip, uint16(port)), nil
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
