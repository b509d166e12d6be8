package tasks

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A sampler draws workers at random for one node.
type sampler struct {
	random *clock.Stream // nil until the first draw, since most nodes of a large grid may never need it
}

func (s *sampler) intN(n *nodes.Node, limit int) int {
	if s.random == nil {
		s.random = clock.NewStream(n.Grid().Seed, n.NodeName(), "sampling workers")
	}
	return s.random.IntN(limit)
}

// anyWorker draws from all the nodes.
func (s *sampler) anyWorker(n *nodes.Node) clock.ActorID { return s.between(n, 0, n.Grid().Broker()) }

// between draws from the nodes that are numbered from first up to, but without, end.
func (s *sampler) between(n *nodes.Node, first, end clock.ActorID) clock.ActorID {
	return s.reachable(n, first+clock.ActorID(s.intN(n, int(end-first))))
}

// reachable returns the given worker or, if that is known not to answer, any other. The node itself always answers.
func (s *sampler) reachable(n *nodes.Node, worker clock.ActorID) clock.ActorID {
	for unreached := n.Unreached(); slices.Contains(unreached, worker); {
		worker = clock.ActorID(s.intN(n, len(n.Grid().Specs)))
	}
	return worker
}

// distinctWorkers draws as [sampler.distinct] does, from all the nodes.
func (s *sampler) distinctWorkers(n *nodes.Node, count int) []clock.ActorID {
	workers := make([]clock.ActorID, count)
	for i, drawn := range s.distinct(n, count, len(n.Grid().Specs)) {
		workers[i] = s.reachable(n, clock.ActorID(drawn))
	}
	return workers
}

// distinct draws so many different numbers below a limit, in random order. If they run out, it begins again with all.
func (s *sampler) distinct(n *nodes.Node, count, limit int) []int {
	drawn := make([]int, count)
	// This is the shuffle of Fisher and Yates. It keeps only the displaced numbers, as a draw is small and a grid is large.
	displaced := make(map[int]int, min(count, limit))
	at := func(place int) int {
		if number, ok := displaced[place]; ok {
			return number
		}
		return place
	}
	for i := range drawn {
		first := i % limit
		place := first + s.intN(n, limit-first)
		drawn[i] = at(place)
		displaced[place] = at(first)
		if first == limit-1 {
			clear(displaced)
		}
	}
	return drawn
}
