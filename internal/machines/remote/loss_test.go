package remote

import (
	"testing"

	"github.com/gridweave/gridweave/internal/machines/cluster"
)

func TestCutsAreBlamedOnTheWorkerThatTheyHaveInCommon(t *testing.T) {
	// Each report is its reporter and then the worker that it accuses.
	for want, reports := range map[string][]string{
		"bb":  {"ab", "ba"},
		"acc": {"ca", "cb", "cd"},
		"cc":  {"ac", "cb"},
	} {
		s, blamed := cutCounts{}, ""
		for _, report := range reports {
			l := &loss{peer: cluster.Peer{ID: report[1:]}, reporter: &cluster.Peer{ID: report[:1]}}
			s.blame(l, []cluster.Peer{l.peer, *l.reporter})
			if l.peer == *l.reporter {
				t.Errorf("%s is its own reporter", l.peer.ID)
			}
			blamed += l.peer.ID
		}
		if blamed != want {
			t.Errorf("%v blames %s, want %s", reports, blamed, want)
		}
	}
}

func TestAnEndThatDoesNotAnswerIsLostAndThereWasNoCut(t *testing.T) {
	a, b := cluster.Peer{ID: "a"}, cluster.Peer{ID: "b"}
	for frozen, healthy := range map[cluster.Peer]cluster.Peer{a: b, b: a} {
		counts, l := cutCounts{}, &loss{peer: a, reporter: &b}
		counts.blame(l, []cluster.Peer{healthy})
		if l.peer != frozen || l.reporter != nil || len(counts) > 0 {
			t.Errorf("with %s frozen, the loss is %+v and the counts are %v", frozen.ID, l, counts)
		}
	}
}
