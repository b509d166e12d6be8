package economy

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// place plans the jobs that have not been sent, sends those for which there is room, and gives up the hopeless ones.
func (b *broker) place(ctx *nodes.BrokerContext) {
	money := b.budget - float64(b.account.spent)
	for _, r := range b.resources {
		for _, j := range r.sent {
			money -= float64(j.work * r.unitPrice)
		}
	}
	answering := b.resources
	unusable := func(r *resource) bool { return ctx.Silent(r.node) || !b.grid.Present(r.node) }
	if b.grid.Failures != nil || b.grid.Churns {
		answering = slices.DeleteFunc(slices.Clone(answering), unusable)
	}
	planned := b.dispatch(ctx, b.planner(answering, ctx.Now().Seconds(), money))
	if b.outstanding == 0 && len(b.unsent) > 0 {
		// Latency makes a short job show a low rate, which must not make the broker give up the other jobs.
		b.forgetRates()
		planned = b.dispatch(ctx, b.planner(answering, ctx.Now().Seconds(), money))
	}
	mayBecomeUsable := func(r *resource) bool { return unusable(r) && !b.grid.HasLeft(r.node) }
	settled := b.outstanding+b.awaited == 0 && !slices.ContainsFunc(b.resources, mayBecomeUsable)
	b.dropUnsent(planned, func(j *job) bool { return j.on == nil && b.giveUp(ctx, j, settled) })
}

// awaitedJoin returns when the next resource joins the grid, or Never if no job is waiting for that.
func (b *broker) awaitedJoin(now clock.Time) clock.Time {
	next := clock.Never
	if !b.grid.Churns || len(b.unsent) == 0 {
		return next
	}
	for _, r := range b.resources {
		if p := r.spec.Presence; p != nil && p.Joins > now {
			next = min(next, p.Joins)
		}
	}
	return next
}

// dispatch makes a plan, and sends the committed jobs for which lanes are free. It goes in the order of the plan, so no
// job overtakes a wider one on its resource. It returns how many of the jobs that remain have been planned.
func (b *broker) dispatch(ctx *nodes.BrokerContext, p *planner) int {
	b.clearCommitted()
	outlook := b.beginPlan(p)
	open, planned := outlook.contenders, 0
	for _, j := range b.unsent {
		for len(open) > 0 && !open[0].isOpen() {
			open = open[1:]
		}
		// A job can be given up only if it is late or no job is on a node, and then it must be planned first.
		if outlook.mayStop && len(open) == 0 && b.outstanding > 0 && !j.isLate(ctx.Now()) {
			break
		}
		p.commit(j)
		planned++
		b.backlog.unaffordable = b.backlog.unaffordable || j.unaffordable
		j.sent = false // A job that an outage has returned was sent before.
		if r := j.on; r != nil {
			r.ledger.committed++
			r.blocked = r.blocked || r.taken+r.lanesFor(j) > r.width
			if !r.blocked {
				b.send(ctx, j, r)
			}
		}
	}
	if planned < len(b.unsent) && outlook.marksJobs {
		b.suspended = p.suspend(b.unsent[planned:])
		b.backlog.unaffordable = true
	}
	b.countPlan(ctx, planned)
	return b.dropUnsent(planned, func(j *job) bool { return j.sent })
}

// clearCommitted leaves only the jobs that were sent in the counts of committed jobs.
func (b *broker) clearCommitted() {
	for _, r := range b.resources {
		r.ledger.committed = int64(len(r.sent))
	}
}

// beginPlan readies a planner, and returns how far its plan has to go.
func (b *broker) beginPlan(p *planner) (o outlook) {
	if b.settings.shortPlans() {
		o = p.outlook(&b.backlog, b.unsent[0].deadline)
	}
	if o.inTime {
		b.suspended = suspendedPlan{} // This plan marks every job afresh.
	}
	b.suspended.finish()
	if o.mayStop {
		p.begin(b.backlog.work.value)
	} else {
		p.begin(workOf(b.unsent))
	}
	return o
}
