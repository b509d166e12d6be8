package nodes

import "github.com/gridweave/gridweave/clock"

// A node's state is spread over some thirty cache lines, and on a large grid none is cached when its
// turn comes. These methods read one word of each, level by level: see [clock.Prefetcher].

// A prefetcher is an agent or a source that can do the same.
type prefetcher interface {
	Prefetch() int
}

// Prefetch implements [clock.Prefetcher].
func (n *Node) Prefetch(depth int) (sum int) {
	if depth == 0 {
		return int(n.nextSubmit) + len(n.queue.entries) + int(n.timer)
	}
	if w, ok := n.agent.(prefetcher); ok {
		sum = w.Prefetch()
	}
	if entries := n.queue.entries; len(entries) > 0 {
		sum += int(entries[len(entries)-1].booking.Start)
	}
	return sum + n.free[0].Free + n.free[len(n.free)/2].Free + n.free[len(n.free)-1].Free
}

// PrefetchForAlarm implements [clock.Prefetcher].
func (n *Node) PrefetchForAlarm(at clock.Time) int {
	sum := n.Prefetch(0) + int(n.power.nextRetune) + n.demand + n.hosts.free + len(n.hosts.taken) + int(n.submissions)
	if min(n.nextFinish, n.nextSubmit, n.nextStart) != at {
		return sum + n.Prefetch(1)
	}
	sum += int(n.hosts.idle[0]) + int(n.hosts.taken[0])
	if n.power.meter != nil {
		sum += n.power.meter.Prefetch()
	}
	var last *execution
	if len(n.running) > 0 {
		last = n.running[0].execution
		sum += int(n.running[len(n.running)/2].at) + int(n.running[len(n.running)-1].at)
	}
	if n.nextSubmit == at {
		sum += int(n.upcoming.Submit) + int(n.upcoming.RunTime.runTime)
		if w, ok := n.parts.Source.(prefetcher); ok {
			sum += w.Prefetch()
		}
	}
	sum += n.Prefetch(1)
	if n.nextFinish == at && len(last.placement.cores) > 0 {
		sum += len(last.placement.lease.Shares) + int(last.placement.cores[0].First)
		sum += int(last.job.Submit) + int(last.job.RunTime.runTime)
	}
	return sum
}
