package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file keeps a job of a [Hierarchy] from being stranded at a broker that goes down. An acknowledgement does not
// show that the job is safe, since it may still be in that broker's queue.

// handled says that the oldest open referral from its receiver has been dealt with.
type handled struct{}

var handledKind = clock.Kind{Name: "handled", Phase: clock.Reply}

func (handled) Kind() *clock.Kind { return &handledKind }

// openReferrals are those that a broker has sent to one other, and that have not been handled.
type openReferrals struct {
	to        clock.ActorID
	jobs      []referral // as each came to this broker, the oldest first
	takenBack int        // how many before those have been decided again
	since     clock.Time // when the other broker was last known to make progress
	nextProbe clock.Time
}

func (h *treeBroker) openReferralsTo(broker clock.ActorID) *openReferrals {
	i := slices.IndexFunc(h.open, func(o *openReferrals) bool { return o.to == broker })
	if i < 0 {
		i = len(h.open)
		h.open = append(h.open, &openReferrals{to: broker})
	}
	return h.open[i]
}

func (o *openReferrals) restart(ctx *nodes.BrokerContext) {
	o.since = ctx.Now()
	o.nextProbe = ctx.Now().Add(ctx.Grid().ReplyTimeout(ctx.ID(), o.to))
}

// refer sends a referral. Received is the job as it came to this broker.
func (h *treeBroker) refer(ctx *nodes.BrokerContext, to clock.ActorID, r, received referral) {
	ctx.Send(to, &r)
	if h.grid.Failures == nil {
		return
	}
	o := h.openReferralsTo(to)
	if len(o.jobs) == 0 {
		o.restart(ctx)
	}
	o.jobs = append(o.jobs, received)
}

// confirm tells the sender of a referral that it has been dealt with.
func (h *treeBroker) confirm(ctx *nodes.BrokerContext, sender clock.ActorID) {
	if h.grid.Failures != nil {
		ctx.Send(sender, handled{})
	}
}

func (o *openReferrals) noteHandled(ctx *nodes.BrokerContext) {
	if o.takenBack > 0 {
		o.takenBack--
	} else {
		o.jobs = o.jobs[1:]
	}
	o.restart(ctx)
}

// takeBackFromSilent refers to this broker itself the jobs that it referred to one that has fallen silent. If that one
// comes back it places them too, and their origins decline the later order.
func (h *treeBroker) takeBackFromSilent(ctx *nodes.BrokerContext) {
	for _, o := range h.open {
		if !ctx.Silent(o.to) {
			continue
		}
		for i := range o.jobs {
			h.news.Add(clock.Event{From: ctx.ID(), Message: &o.jobs[i]})
		}
		o.takenBack += len(o.jobs)
		o.jobs = nil
	}
}

// probeSlow probes the brokers that are slow to handle a referral. Doubling the wait spares one that is only busy.
func (h *treeBroker) probeSlow(ctx *nodes.BrokerContext) {
	for _, o := range h.open {
		if len(o.jobs) == 0 {
			continue
		}
		if o.nextProbe <= ctx.Now() {
			ctx.Probe(o.to)
			o.nextProbe = ctx.Now().Add(ctx.Now().Sub(o.since))
		}
		ctx.SetTimer(o.nextProbe)
	}
}
