package subgrid

import (
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// fullyLinked answers only what a neighbourhood may ask of a network that it spans. Asking for a list panics.
type fullyLinked struct{ nodes.Network }

func (fullyLinked) MostHops() int { return 1 }

func idleGrid(size int) *nodes.Grid {
	spec := &nodes.Spec{Hosts: 1, Cores: 1, Speed: 1}
	return &nodes.Grid{
		Network: fullyLinked{}, Kinds: []*nodes.Spec{spec}, Specs: slices.Repeat([]*nodes.Spec{spec}, size),
		Names: make([]string, size),
	}
}

func TestANeighbourhoodThatSpansTheGridAgreesWithItsList(t *testing.T) {
	all := []clock.ActorID{0, 1, 2, 3, 4}
	for _, centre := range all {
		want := slices.DeleteFunc(slices.Clone(all), func(id clock.ActorID) bool { return id == centre })
		for _, h := range []neighbourhood{newNeighbourhood(idleGrid(len(all)), centre, 1), {want, centre, len(want)}} {
			if got := h.list(); !slices.Equal(got, want) {
				t.Errorf("node %d has the members %v, want %v", centre, got, want)
			}
			for i, member := range want {
				if got := h.index(member); got != i {
					t.Errorf("node %d gives member %d the index %d, want %d", centre, member, got, i)
				}
			}
		}
	}
}

func TestNoAgentListsAGridThatItsSubgridSpans(t *testing.T) {
	grid := idleGrid(100)
	listed := len(Backfill(Settings{Radius: 1}, 7, grid).(*agent).members) +
		len(Stealing(StealingSettings{Radius: 1}, 7, grid).(*thief).victims.listed) +
		len(newPoller(1, 7, grid).members.listed)
	if listed != 0 {
		t.Errorf("the agents list %d members before any job has come", listed)
	}
}
