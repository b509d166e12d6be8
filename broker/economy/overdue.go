package economy

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// probeOverdue probes the resources whose receipts are overdue while other jobs wait. Otherwise the broker would not
// notice that a full resource has gone down, and would keep those jobs for it.
func (b *broker) probeOverdue(ctx *nodes.BrokerContext) {
	now := ctx.Now()
	if b.grid.Failures == nil || len(b.unsent) == 0 || b.grid.Severed(ctx.ID(), b.home) <= now {
		return
	}
	for _, r := range b.resources {
		if ctx.Silent(r.node) {
			continue
		}
		overdue := false
		for _, j := range r.sent {
			if j.overdue <= now {
				overdue = true
				// Doubling the wait keeps the probes few when a job has merely been queued for long.
				j.overdue = now.Add(now.Sub(j.sentAt))
			}
			ctx.SetTimer(j.overdue)
		}
		if overdue {
			ctx.Probe(r.node)
		}
	}
}

// receiptDue returns when the receipt for a job that has been promised to finish at some time is overdue.
func (b *broker) receiptDue(ctx *nodes.BrokerContext, node clock.ActorID, promised clock.Time) clock.Time {
	if b.grid.Failures == nil {
		return clock.Never
	}
	if node != b.home {
		promised = promised.Add(b.grid.Transit(b.home, node))
	}
	return promised.Add(b.grid.ReplyTimeout(ctx.ID(), node))
}
