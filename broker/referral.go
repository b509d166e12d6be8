package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/gain"
	"github.com/gridweave/gridweave/nodes"
)

// This file is how the brokers of a [Hierarchy] place a job.

// A referral asks another broker to place a job. A job goes up the tree, then down, and at most once back to the
// broker of its own region.
type referral struct {
	Job       nodes.Job // a stand-in
	Origin    clock.ActorID
	Unreached []clock.ActorID // the nodes to which the origin cannot send
	Down      bool

	AtHome clock.Time    // the earliest finish in the job's own region, or Never
	Best   clock.Time    // the earliest finish that was found on the way up, or Never
	BestAt clock.ActorID // the broker that found it
}

var referralKind = clock.Kind{Name: "referral", Phase: clock.Query}

func (*referral) Kind() *clock.Kind { return &referralKind }

func (h *treeBroker) newReferral(s *submission) referral {
	return referral{Job: s.Job, Origin: s.Origin, Unreached: h.unreached[s.Origin]}
}

// work is that of one message. A job costs a broker once, although it may come by again on its way down.
func (h *treeBroker) work(ctx *nodes.BrokerContext, news []clock.Event) (d nodes.Decision) {
	var r referral
	switch m := news[0].Message.(type) {
	case *submission:
		r = h.newReferral(m)
	case *referral:
		r = *m
	default:
		return d
	}
	if !r.Down || ctx.ID() != r.BestAt && ctx.ID() != h.grid.BrokerOf(r.Origin) {
		d.Jobs = 1
		d.Bags = ctx.NoteBag(&r.Job)
	}
	for _, b := range h.branches {
		if h.isOpen(ctx, b, &r) {
			d.Candidates += len(b.views)
		}
	}
	return d
}

// isOpen reports whether a branch may get a job. The one that the job has come from knew better than its summary.
func (h *treeBroker) isOpen(ctx *nodes.BrokerContext, b branch, r *referral) bool {
	if h.isRegional() {
		return true
	}
	source := h.tree.ancestor(h.tree.position(h.grid.BrokerOf(r.Origin)), h.at.level-1)
	return b.child != h.tree.actor(source) && !ctx.Silent(b.child)
}

// A choice is the best offer among a broker's views, and the way to it.
type choice struct {
	nodes.Offer
	view  *view
	child clock.ActorID
}

func (h *treeBroker) choose(ctx *nodes.BrokerContext, r *referral) choice {
	best := choice{Offer: nodes.Offer{Start: clock.Never, Finish: clock.Never}}
	job, leaves := &r.Job.Request, ctx.Reaches(r.Origin)
	if ctx.ID() == h.grid.BrokerOf(r.Origin) && h.grid.Admits(r.Origin, &r.Job) {
		best.view = h.viewOf(r.Origin)
		best.Offer = h.grid.View(r.Origin, &best.view.forecast).Offer(job, leaves)
		if least := h.settings.MinGain; least != nil {
			best.Finish = gain.ToBeat(best.Finish, *least)
		}
	}
	for _, b := range h.branches {
		if !h.isOpen(ctx, b, r) {
			continue
		}
		for i := range b.views {
			v := &b.views[i]
			suits := v.node != r.Origin && h.grid.Admits(v.node, &r.Job) && !ctx.Silent(v.node) && !slices.Contains(r.Unreached, v.node)
			if suits && h.grid.View(v.node, &v.forecast).ImproveOrTie(&best.Offer, job, r.Origin, leaves) {
				best.view = v
				best.child = b.child
			}
		}
	}
	return best
}

// place orders a job to a node, or refers it to another broker.
func (h *treeBroker) place(ctx *nodes.BrokerContext, received referral) {
	r, best, home := received, h.choose(ctx, &received), h.grid.BrokerOf(received.Origin)
	if !r.Down {
		if next := h.ascend(ctx, &r, &best); next != ctx.ID() {
			h.refer(ctx, next, r, received)
			return
		}
	}
	switch {
	case best.Finish > r.AtHome && home != ctx.ID() && !ctx.Silent(home): // The summaries have promised too much.
		h.refer(ctx, home, r, received)
	case best.Finish == clock.Never:
		h.orderToLastResort(ctx, &r)
	case h.isRegional():
		h.assign(ctx, &r, &best)
	default:
		best.view.add(h.grid, assignment{&r.Job.Request, best.Ready})
		h.refer(ctx, best.child, r, received)
	}
}

// placeAlone orders a job that has been taken back from a silent broker. Referring it again could double it again,
// and outages that recur would then multiply the brokers' work without end.
func (h *treeBroker) placeAlone(ctx *nodes.BrokerContext, r *referral) {
	best := h.choose(ctx, r)
	if best.Finish == clock.Never || !h.isRegional() && best.Finish > r.AtHome {
		h.orderToLastResort(ctx, r)
	} else {
		h.assign(ctx, r, &best)
	}
}

// assign orders a job to the node of a broker's own choice.
func (h *treeBroker) assign(ctx *nodes.BrokerContext, r *referral, best *choice) {
	best.view.assign(h.grid, assignment{&r.Job.Request, best.Ready})
	h.noteChange(ctx)
	sendOrder(ctx, r.Origin, &order{Job: r.Job.Key, To: best.Node, Promised: best.Finish})
}

// ascend notes this broker's offer for a job on its way up, and returns the broker that is to deal with the job next.
// That is the parent, unless the job turns down here. Then it is the one that had the best offer.
func (h *treeBroker) ascend(ctx *nodes.BrokerContext, r *referral, own *choice) clock.ActorID {
	if h.isRegional() {
		r.AtHome = own.Finish
	}
	if h.isRegional() || own.Finish < r.Best {
		r.Best = own.Finish
		r.BestAt = ctx.ID()
	}
	soon := r.BestAt == ctx.ID() && own.Start.Sub(ctx.Reaches(r.Origin)) <= h.settings.Threshold
	if !soon && !h.tree.isRoot(h.at) && !ctx.Silent(h.parent()) {
		if h.isRegional() {
			h.referred++
		}
		return h.parent()
	}
	r.Down = true
	if r.Best == clock.Never || ctx.Silent(r.BestAt) {
		return ctx.ID()
	}
	return r.BestAt
}

func (h *treeBroker) orderToLastResort(ctx *nodes.BrokerContext, r *referral) {
	sendOrder(ctx, r.Origin, &order{Job: r.Job.Key, To: h.lastResort(r), Promised: clock.Never})
}

// lastResort returns the nearest node that admits a job for which no view has a place. It passes over those that the
// origin cannot reach, unless there is no other.
func (h *treeBroker) lastResort(r *referral) clock.ActorID {
	if h.grid.Admits(r.Origin, &r.Job) {
		return r.Origin
	}
	admits := func(id clock.ActorID) bool { return h.grid.Admits(id, &r.Job) }
	reached := func(id clock.ActorID) bool { return admits(id) && !slices.Contains(r.Unreached, id) }
	node, found := h.grid.NearestFor(r.Job.Key, r.Origin, reached)
	if !found {
		node, _ = h.grid.NearestFor(r.Job.Key, r.Origin, admits)
	}
	return node
}
