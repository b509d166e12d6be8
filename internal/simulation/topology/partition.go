package topology

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/minheap"
)

// Partition divides the nodes among shards of about equal size, so that few and slow links cross.
// It returns each node's shard.
//
// The nodes are put in a line, which is cut into pieces. A ring, mesh or torus is in a good order
// already, and falls into bands. Any other graph is lined up by growing along the fastest links, and each
// cut may shift by a tenth of a piece to where the link is slowest.
func (g *Graph) Partition(shards int) []int {
	size := g.shape.size
	owners := make([]int, size)
	if shards == 1 || g.shape.full || g.shape.hops != nil && !g.shape.tree && len(g.extra) == 0 {
		for i := range owners {
			owners[i] = i * shards / size
		}
		return owners
	}
	line := g.primOrder()
	slack := size / shards / 10
	from := 0
	for shard := range shards {
		to := (shard + 1) * size / shards
		for even, shift := to, 1; even < size && shift <= slack; shift++ {
			for _, cut := range [...]int{even - shift, even + shift} {
				if line[cut].latency > line[to].latency {
					to = cut
				}
			}
		}
		for ; from < to; from++ {
			owners[line[from].node] = shard
		}
	}
	return owners
}

// A candidate is a vertex, with the latency of the link by which it would join those already lined up.
type candidate struct {
	node    clock.ActorID
	latency clock.Duration
	found   int // breaks ties: breadth first, but depth first on a tree, to keep its branches whole
}

// primOrder returns the nodes in the order in which Prim's algorithm adds them to a minimum spanning forest. Each has
// the latency of the slowest link that was added since the node before it, which may be a link to a relay.
func (g *Graph) primOrder() (line []candidate) {
	joined := make([]bool, g.size)
	found, step := 0, 1
	if g.shape.tree {
		step = -1
	}
	var slowest clock.Duration
	for root := range g.shape.size {
		open := minheap.Heap[candidate]{{clock.ActorID(root), clock.Forever, 0}}
		for len(open) > 0 {
			next := open.Pop()
			if joined[next.node] {
				continue
			}
			joined[next.node] = true
			slowest = max(slowest, next.latency)
			if !g.isRelay(next.node) {
				line = append(line, candidate{node: next.node, latency: slowest})
				slowest = 0
			}
			for to, link := range g.Links(next.node) {
				found += step
				if !joined[to] {
					open.Push(candidate{to, link.Latency, found})
				}
			}
		}
	}
	return line
}

func (c candidate) Before(o candidate) bool {
	return c.latency < o.latency || c.latency == o.latency && c.found < o.found
}
