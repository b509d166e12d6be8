package external

import (
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// maxCores keeps the first message, which lists every core, to about 100 MB.
const maxCores = 1 << 20

// Settings are the policy's keys in a node's entry.
type Settings struct {
	Endpoint     string         `key:"endpoint" required:"yes"`
	Timeout      clock.Duration `key:"timeout" default:"1m" min:"1ms" max:"30d"` // in real time
	MaxIdleCalls int            `key:"max_idle_calls" default:"100000" min:"1"`
}

// Check refuses a node that the protocol cannot describe.
func (*Settings) Check(spec *nodes.Spec) error {
	if spec.Capacity() > maxCores {
		return fmt.Errorf("an external scheduler is told of every core, and can have at most %d; "+
			"split the node into several", maxCores)
	}
	return nil
}

// address returns where the scheduler of a group's k-th node listens.
func (s *Settings) address(k int) (string, error) {
	rest, tcp := strings.CutPrefix(s.Endpoint, "tcp://")
	host, digits, _ := net.SplitHostPort(rest) // both are empty if it fails
	port, err := strconv.ParseUint(digits, 10, 16)
	if !tcp || err != nil || port == 0 || host == "" || host == "*" {
		return "", fmt.Errorf("%q is no address to connect to; name a host and a port, as in tcp://127.0.0.1:28000", s.Endpoint)
	}
	if int(port)+k > math.MaxUint16 {
		return "", fmt.Errorf("the group's nodes take the ports from %d on, and there are too few; begin lower", port)
	}
	return net.JoinHostPort(host, strconv.Itoa(int(port)+k)), nil
}
