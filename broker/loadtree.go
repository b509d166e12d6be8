package broker

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A loadTree finds the least loaded node without a pass over all. Its second half has the loads of the nodes, and each
// entry i before that has the lesser of the entries 2i and 2i+1.
type loadTree []float64

func newLoadTree(size int) loadTree {
	return slices.Repeat(loadTree{math.Inf(1)}, 2<<bits.Len(uint(size-1)))
}

// set notes a node's load. A nil tree ignores it.
func (t loadTree) set(node clock.ActorID, load float64) {
	if t == nil {
		return
	}
	i := len(t)/2 + int(node)
	t[i] = load
	for i /= 2; i > 0; i /= 2 {
		t[i] = min(t[2*i], t[2*i+1])
	}
}

// least returns the least loaded of the nodes that suit. A tie goes to the origin, and else to the lowest rank, or
// to the lowest number if rank is nil.
func (t loadTree) least(origin clock.ActorID, suits func(clock.ActorID) bool, rank func(clock.ActorID) uint64) clock.ActorID {
	leaves := len(t) / 2
	best, least := origin, math.Inf(1)
	if suits(origin) {
		least = t[leaves+int(origin)]
	}
	var lowest uint64 // the rank of the best
	// This goes through the tree from left to right, and passes by each branch in which no node can win.
	for i := 1; i > 0; {
		wins := t[i] < least
		ties := t[i] == least && rank != nil && best != origin
		if (wins || ties) && i < leaves {
			i *= 2
			continue
		}
		if node := clock.ActorID(i - leaves); (wins || ties && rank(node) < lowest) && suits(node) {
			best, least = node, t[i]
			if rank != nil {
				lowest = rank(node)
			}
		}
		i >>= bits.TrailingZeros(^uint(i)) // up from every right branch
		if i > 0 {
			i++
		}
	}
	return best
}
