package subgrid

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/prefetch"
	"github.com/gridweave/gridweave/nodes"
)

// periodic is distributed backfilling whose rounds open only at multiples of a period, on all nodes
// at once. Between ticks a node is plain conservative backfilling.
type periodic struct {
	dirty bool // whether a job was submitted or has ended since the last round opened
	agent
	period    clock.Duration
	oversized []*nodes.Job // the jobs that are too large for the subgrid, and leave at the next tick
}

func (p *periodic) Act(n *nodes.Node, due nodes.Instant) {
	if due.Returned {
		p.resume(n, &due)
		p.dirty = p.dirty || p.fullRoundDue || n.Waiting() > 0
	}
	if due.Returned || due.Reconnected {
		p.offerDue = !p.alone
	}
	if len(due.Ended) > 0 {
		n.Compress()
	}
	for i := range due.Inbox {
		p.receive(n, &due.Inbox[i])
	}
	for _, u := range due.Undelivered {
		p.oversized = append(p.oversized, u.Job)
	}
	for _, j := range due.Submitted {
		p.submit(n, j)
	}
	p.advanceRound(n)
	p.dirty = p.dirty || len(due.Ended)+len(due.Submitted)+len(due.Undelivered) > 0 || !p.open && len(p.unplaced) > 0
	if !p.dirty && !p.offerDue {
		return
	}
	// A tick that finds a round open is put off to the next.
	ticks := n.Now().RoundUp(p.period) == n.Now() && !p.open
	nextTick := n.Now().Add(clock.Microsecond).RoundUp(p.period)
	switch {
	case ticks && p.dirty:
		p.tick(n)
	case ticks:
		p.offerAfterOutage(n)
	case p.dirty:
		n.SetTimer(nextTick)
	default:
		n.SetBackgroundTimer(nextTick)
	}
}

// submit gives a new job a reservation here if it may have one, and otherwise keeps it for the next tick.
func (p *periodic) submit(n *nodes.Node, j *nodes.Job) {
	switch {
	case n.Spec().CanHold(&j.Request) && (p.alone || n.Grid().Objective == nil):
		if n.Place(j, n.Now()).Booking().Start > n.Now() {
			p.unpaid++ // It waits, so a round will look for a better place for it.
		}
	case p.canHold(n, &j.Request):
		p.unplaced = append(p.unplaced, j)
		p.unpaid++
	default:
		if _, ok := n.Grid().NearestHolder(n.ID(), &j.Request); ok {
			p.oversized = append(p.oversized, j)
		} else {
			n.RejectAsTooLarge(j)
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
		forward(n, j)
	}
	p.oversized = nil
	p.dirty = false
	if !p.alone {
		p.fullRoundDue = true
		p.openRound(n, false)
	}
}
