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
			if j.holder != b.home && b.grid.Severed(ctx.ID(), j.holder) <= now {
				continue // Its order may never arrive, so no receipt is awaited.
			}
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

// maxSlowdown bounds how many times its own length a broker waits for a job before it probes. The rate that a very short
// job shows is mostly latency, so the planned finish of a later job can be years away.
const maxSlowdown = 10

// receiptDue returns when the receipt for a job that is sent now, with a promised finish, is overdue.
func (b *broker) receiptDue(ctx *nodes.BrokerContext, j *job, r *resource, promised clock.Time) clock.Time {
	if b.grid.Failures == nil {
		return clock.Never
	}
	finish := promised
	if length := r.spec.Length(&j.Request); length < promised.Sub(ctx.Now())/maxSlowdown {
		finish = ctx.Now().Add(maxSlowdown * length)
	}
	if r.node != j.holder {
		finish = finish.Add(b.grid.TransitOf(&j.Request, j.holder, r.node))
	}
	return finish.Add(b.grid.ReplyTimeout(ctx.ID(), r.node))
}
