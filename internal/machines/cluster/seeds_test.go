//go:build !race

package cluster

import (
	"net"
	"slices"
	"strings"
	"testing"

	"go.uber.org/zap"
)

func TestANameThatIsUnknownAtFirstIsJoinedOnceItIsFound(t *testing.T) {
	first, late := member(t, 1, Secret{}, ""), member(t, 1, Secret{}, "")
	_, port, _ := net.SplitHostPort(late.Self.Address)
	hosts, notices := new(hostTable), make(chan string, 8)
	m := must(Join(t.Context(), Config{
		Join: []string{"late:" + port, first.Self.Address}, Log: zap.NewNop(),
		Notice: func(text string) { notices <- text }, lookUp: hosts.lookUp,
	}))
	t.Cleanup(m.Leave)
	expect := func(notice string, knowsLate bool) {
		t.Helper()
		if got := <-notices; !strings.Contains(got, "--join late:"+port+": "+notice) {
			t.Errorf("the notice is %q, want %s", got, notice)
		}
		if peers := m.Peers(); !slices.Contains(peers, first.Self) || slices.Contains(peers, late.Self) != knowsLate {
			t.Errorf("after %q the members are %v", notice, peers)
		}
	}
	expect("cannot find the host", false)

	// An address that would have been refused at the start is not used later either.
	hosts.Store("late", "0.0.0.0")
	m.rejoin(t.Context())
	if found := m.seeds.found(); len(found) != 1 {
		t.Errorf("the seeds are %v", found)
	}

	hosts.Store("late", "127.0.0.1")
	m.rejoin(t.Context())
	expect("found it at "+late.Self.Address, true)
}
