package nodes

import "github.com/gridweave/gridweave/nodes/profile"

// A promptStarter is an agent of which many messages start a job in the very step that takes them in. If its node is
// small, all that a start needs is kept together, and is prefetched for every message.
type promptStarter interface {
	StartsJobsAtOnce()
}

// smallCores is the most cores that such a node has.
const smallCores = 4

// smallParts is the first memory of the lists that a start reads and writes. Each would otherwise lie in a page of its own,
// and on a large grid finding the pages costs as much as reading them.
type smallParts struct {
	steps   [smallCores + 2]profile.Step
	bitsets [3]uint64
	taken   [smallCores]int32
	entries [3]*Waiting
	running [smallCores]completion
}

// keepPartsTogether moves the lists of a new node into one allocation, and returns that.
func (c *Cluster) keepPartsTogether() *smallParts {
	h, parts := &c.hosts, new(smallParts)
	c.free = append(parts.steps[:0], c.free...)
	c.queue.entries = parts.entries[:0]
	c.running = parts.running[:0]
	h.idle = append(parts.bitsets[0:0:1], h.idle...)
	h.empty = append(parts.bitsets[1:1:2], h.empty...)
	h.partial = append(parts.bitsets[2:2:3], h.partial...)
	h.taken = append(parts.taken[:0], h.taken...)
	return parts
}
