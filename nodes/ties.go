package nodes

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// TieRank orders the nodes that are equally good for a job: the lowest rank wins. No two nodes have the same.
//
// The rank is the node's number, unless the grid has RandomTies. Then it is a hash of the seed, the job and the node.
// Each job thus has its own order of the nodes, whoever asks, and however often.
func (g *Grid) TieRank(job Key, node clock.ActorID) uint64 {
	if !g.RandomTies {
		return uint64(node)
	}
	return hashRank(g.Seed, job, node)
}

// NearestFor is [Network.Nearest] for a job: of the suitable nodes that are equally near, it returns the one of the
// lowest [Grid.TieRank].
func (g *Grid) NearestFor(job Key, from clock.ActorID, suitable func(clock.ActorID) bool) (clock.ActorID, bool) {
	best, found := g.Nearest(from, suitable)
	if !found || !g.RandomTies {
		return best, found
	}
	least := g.Route(from, best).Latency
	g.Nearest(from, func(id clock.ActorID) bool {
		farther := g.Route(from, id).Latency > least
		if !farther && g.TieRank(job, id) < g.TieRank(job, best) && suitable(id) {
			best = id
		}
		return farther
	})
	return best, true
}

// shuffleSenders puts the nodes whose messages reach an actor at one instant in a random order. In the clock's order
// the lowest-numbered would always be served first. The phases keep their order, as do the messages of one sender, and
// brokers still come after nodes.
func (g *Grid) shuffleSenders(arrived []clock.Event) {
	scratch := g.ensureScratch()
	ranked := scratch.ranked[:0]
	for i := range arrived {
		e := &arrived[i]
		r := rankedEvent{rank: math.MaxUint64, index: int32(i), phase: e.Phase}
		if g.isNode(e.From) {
			// No job has a negative workload, so this order is unrelated to that of any job.
			r.rank = hashRank(g.Seed, Key{Submit: e.At, Workload: -1, Position: int64(e.To)}, e.From)
		}
		ranked = append(ranked, r)
	}
	slices.SortFunc(ranked, rankedEvent.compare)
	scratch.ranked = ranked
	scratch.unshuffled = append(scratch.unshuffled[:0], arrived...)
	for i, r := range ranked {
		arrived[i] = scratch.unshuffled[r.index]
	}
}

// A rankedEvent stands for a message while those of an instant are sorted, so that its rank is worked out only once.
type rankedEvent struct {
	rank  uint64
	index int32
	phase clock.Phase
}

func (a rankedEvent) compare(b rankedEvent) int {
	switch {
	case a.phase != b.phase:
		return cmp.Compare(a.phase, b.phase)
	case a.rank != b.rank:
		return cmp.Compare(a.rank, b.rank)
	}
	return cmp.Compare(a.index, b.index)
}

func hashRank(seed uint64, job Key, node clock.ActorID) uint64 {
	const golden = 0x9e3779b97f4a7c15
	h := mix(seed*golden + uint64(job.Submit))
	h = mix(h + uint64(job.Position)*golden + uint64(job.Workload)<<40)
	return mix(h + uint64(node)*golden)
}

// mix is the finaliser of SplitMix64 (Steele, Lea and Flood, 2014). It gives different results for different inputs.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
