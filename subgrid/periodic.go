package subgrid

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/prefetch"
	"github.com/gridweave/gridweave/internal/simulation/forwarding"
	"github.com/gridweave/gridweave/nodes"
)

// periodic is distributed backfilling whose rounds open only at multiples of a period, on all nodes
// at once. Between ticks a node is on its own.
type periodic struct {
	dirty bool // whether a job was submitted or has ended since the last round opened
	agent
	period    clock.Duration
	oversized []*nodes.Job // the jobs that no member takes, and that leave at the next tick
}

func (p *periodic) Act(n *nodes.Node, due nodes.Instant) {
	if due.Returned {
		p.resume(n, &due)
		p.dirty = p.dirty || p.fullRoundDue || n.Waiting() > 0
	}
	if due.Returned || due.Reconnected || due.Joined {
		p.offerDue = !p.alone
	}
	if len(due.Ended) > 0 {
		compress(n)
	}
	for i := range due.Inbox {
		p.receive(n, &due.Inbox[i])
	}
	for _, u := range due.Undelivered {
		p.oversized = append(p.oversized, u.Job)
	}
	for _, j := range n.Evicted() {
		p.submit(n, j)
	}
	for _, j := range due.Submitted {
		p.submit(n, j)
	}
	p.advanceRound(n)
	news := len(due.Ended) + len(due.Submitted) + len(due.Undelivered) + len(n.Evicted())
	p.dirty = p.dirty || news > 0 || !p.open && len(p.unplaced) > 0
	if p.dirty || p.offerDue {
		p.awaitTick(n)
	}
	if n.Grid().Forecasts {
		leaveToPolicy(n)
	}
}

// awaitTick opens a round if this is a tick. One that finds a round open is put off to the next.
func (p *periodic) awaitTick(n *nodes.Node) {
	ticks := n.Now().RoundUp(p.period) == n.Now() && !p.open
	nextTick := n.Now().Add(clock.Microsecond).RoundUp(p.period)
	switch {
	case ticks && p.dirty:
		p.tick(n)
	case ticks:
		p.offerItself(n)
	case p.dirty:
		n.SetTimer(nextTick)
	default:
		n.SetBackgroundTimer(nextTick)
	}
}

// submit has a new job wait here if it may, and otherwise keeps it for the next tick.
func (p *periodic) submit(n *nodes.Node, j *nodes.Job) {
	switch {
	case forwarding.MayStay(n, j) && (p.alone || n.Grid().Objective == nil):
		if !startsAtOnce(n, j) {
			p.owe(n, j) // It waits, so a round will look for a better place for it.
		}
		n.Keep(j, n.Now())
	case p.hasPlaceFor(n, j):
		p.unplaced = append(p.unplaced, j)
		p.owe(n, j)
	default:
		if _, found := forwarding.NearestBeyond(n, j, nil); found {
			p.oversized = append(p.oversized, j)
		} else {
			forwarding.Forward(n, j) // With nowhere to send it, this rejects the job, or queues it until the node joins.
		}
	}
}

// Prefetch asks for the agent to be brought into the cache: see [clock.StagedPrefetcher].
func (p *periodic) Prefetch() int {
	prefetch.Value(p)
	return 0
}

func (p *periodic) tick(n *nodes.Node) {
	for _, j := range p.oversized {
		forwarding.Forward(n, j)
	}
	p.oversized = nil
	p.dirty = false
	if !p.alone {
		p.fullRoundDue = true
		p.openRound(n, false)
	}
}
