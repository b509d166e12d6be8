package nodes

import (
	"unsafe"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/prefetch"
)

// everyStepBytes is the size of the fields that every step reads, which come first in a node.
const everyStepBytes = unsafe.Offsetof(Node{}.Cluster) + unsafe.Offsetof(Cluster{}.power) + unsafe.Offsetof(powerState{}.meter)

// prefetchedEntries bounds the entries of the queue that are prefetched, since most steps read no long queue to its end.
const prefetchedEntries = 8

// A prefetcher is an agent or a source that can have its own state brought into the cache. The result is not used.
type prefetcher interface {
	Prefetch() int
}

// PrefetchStage implements [clock.StagedPrefetcher].
func (n *Node) PrefetchStage(stage int, alarm clock.Time) (more bool) {
	if alarm != clock.Never {
		return n.prefetchForAlarm(stage, alarm)
	}
	switch {
	case stage == 0:
		prefetch.Head(n, everyStepBytes)
		return true
	case n.small != nil:
		prefetch.Head(n.agent, 3*prefetch.Line)
		prefetch.Value(&n.hosts)
		prefetch.Value(n.small)
		return false
	case stage == 1:
		prefetch.Head(n.agent, prefetch.Line/2)
		n.prefetchSchedule()
		return n.queue.live > 0
	}
	n.prefetchEntries()
	return false
}

func (n *Node) prefetchForAlarm(stage int, at clock.Time) (more bool) {
	switch stage {
	case 0:
		prefetch.Value(n)
		return true
	case 1:
		n.prefetchParts(at)
		return true
	case 2:
		n.prefetchEntries()
		if n.power.meter != nil {
			n.power.meter.Prefetch()
		}
		if source, ok := n.source.(prefetcher); ok && n.nextSubmit == at {
			source.Prefetch()
		}
		e := n.finishingAt(at)
		if e != nil {
			prefetch.Head(e, unsafe.Sizeof(placedExecution{}))
		}
		return e != nil
	}
	if e := n.finishingAt(at); e != nil {
		prefetch.Value(e.job)
	}
	return false
}

// finishingAt returns the execution that finishes first if it does so at a given time, and otherwise nil.
func (c *Cluster) finishingAt(t clock.Time) *execution {
	if len(c.running) == 0 || c.running[0].at != t {
		return nil
	}
	return c.running[0].execution
}

// prefetchParts asks for all that the node itself points to, and that an alarm will need.
func (n *Node) prefetchParts(at clock.Time) {
	if agent, ok := n.agent.(prefetcher); ok {
		agent.Prefetch()
	}
	if n.small != nil {
		prefetch.Value(n.small)
	} else {
		n.prefetchSchedule()
		prefetch.Slice(n.running)
		prefetch.Slice(n.hosts.idle)
		prefetch.Slice(n.hosts.taken)
	}
	if n.power.meter != nil {
		prefetch.Value(n.power.meter)
	}
	if n.nextSubmit == at {
		prefetch.Value(n.upcoming)
		prefetch.Head(n.source, prefetch.Line)
	}
}

func (c *Cluster) prefetchSchedule() {
	prefetch.Slice(c.free)
	prefetch.Slice(c.queue.entries[c.queue.head:])
}

func (c *Cluster) prefetchEntries() {
	entries := c.queue.entries[c.queue.head:]
	for _, w := range entries[:min(len(entries), prefetchedEntries)] {
		prefetch.Value(w)
	}
}
