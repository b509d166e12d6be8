package subgrid

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A neighbourhood is the members of a subgrid other than its centre, in ascending order. One that spans the grid
// keeps no list, since such a list at every node would take memory in the square of the grid's size.
type neighbourhood struct {
	listed []clock.ActorID // nil if it spans the grid
	centre clock.ActorID
	size   int
}

func newNeighbourhood(grid *nodes.Grid, centre clock.ActorID, radius int) neighbourhood {
	if spansGrid(grid, radius) {
		return wholeGrid(grid, centre)
	}
	listed := grid.Within(centre, radius)
	return neighbourhood{listed, centre, len(listed)}
}

func wholeGrid(grid *nodes.Grid, centre clock.ActorID) neighbourhood {
	return neighbourhood{centre: centre, size: len(grid.Specs) - 1}
}

// A hopBounder is a network that knows a number of hops within which every node is of every other, as the built-in ones do.
type hopBounder interface{ MostHops() int }

// spansGrid reports whether every subgrid of a radius is known to hold all nodes.
func spansGrid(grid *nodes.Grid, radius int) bool {
	network, ok := grid.Network.(hopBounder)
	return ok && radius >= network.MostHops()
}

// at returns the member with an index.
func (h *neighbourhood) at(i int) clock.ActorID {
	switch {
	case h.listed != nil:
		return h.listed[i]
	case i < int(h.centre):
		return clock.ActorID(i)
	}
	return clock.ActorID(i + 1)
}

// index returns the index of a member.
func (h *neighbourhood) index(member clock.ActorID) int {
	switch {
	case h.listed != nil:
		i, _ := slices.BinarySearch(h.listed, member)
		return i
	case member < h.centre:
		return int(member)
	}
	return int(member - 1)
}

// list returns the members in a new slice.
func (h *neighbourhood) list() []clock.ActorID {
	members := make([]clock.ActorID, h.size)
	for i := range members {
		members[i] = h.at(i)
	}
	return members
}

// present returns the members that are in the grid now.
func (h *neighbourhood) present(grid *nodes.Grid) *neighbourhood {
	listed := slices.DeleteFunc(h.list(), func(id clock.ActorID) bool { return !grid.Present(id) })
	return &neighbourhood{listed, h.centre, len(listed)}
}
