package remote

import (
	"testing"

	"github.com/gridweave/gridweave/internal/machines/cluster"
)

func TestCutsAreBlamedOnTheWorkerThatTheyHaveInCommon(t *testing.T) {
	// Each report is its witness and then the worker that it accuses.
	for want, reports := range map[string][]string{
		"bb":  {"ab", "ba"},
		"acc": {"ca", "cb", "cd"},
		"cc":  {"ac", "cb"},
	} {
		s, blamed := suspicion{}, ""
		for _, report := range reports {
			l := &loss{peer: cluster.Peer{ID: report[1:]}, witness: &cluster.Peer{ID: report[:1]}}
			s.blame(l)
			if l.peer == *l.witness {
				t.Errorf("%s is its own witness", l.peer.ID)
			}
			blamed += l.peer.ID
		}
		if blamed != want {
			t.Errorf("%v blames %s, want %s", reports, blamed, want)
		}
	}
}
