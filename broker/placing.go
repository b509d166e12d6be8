package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is how [Central] finds each job its place in the plan.

// place places the submitted jobs, which are in submit order, and if again is set every waiting
// job in its turn among them.
func (p *gridPlan) place(ctx *nodes.BrokerContext, submitted []*entry, again bool) {
	var placed []*entry
	placeNext := func() {
		p.placeNew(ctx, submitted[0])
		placed = append(placed, submitted[0])
		submitted = submitted[1:]
	}
	if again {
		ctx.Visited(len(p.waiting.movable), &walkingBacklog)
	}
	for i := 0; again && i < len(p.waiting.movable); i++ {
		for len(submitted) > 0 && submitted[0].Compare(p.waiting.movable[i].Key) < 0 {
			placeNext()
		}
		p.placeAgain(ctx, p.waiting.movable[i])
	}
	for len(submitted) > 0 {
		placeNext()
	}
	for _, e := range placed {
		p.waiting.add(e, p.orderTime(e))
	}
}

// placeNew books a job that has no place in the plan.
func (p *gridPlan) placeNew(ctx *nodes.BrokerContext, e *entry) {
	orderArrives := ctx.Now().Add(p.latency[e.node])
	best := p.view(e.node).Offer(&e.Request, max(orderArrives, e.Ready))
	e.atHome = best.Finish
	e.looked = unseen
	e.Start = clock.Never
	if e.Ready <= orderArrives { // A job in transit cannot be sent on.
		p.improve(ctx, &best, e, orderArrives, avoidSilent)
	}
	for c := avoidUnreached; c >= avoidNone && best.Finish == clock.Never; c-- {
		e.looked = unseen
		p.improve(ctx, &best, e, orderArrives, c)
	}
	stays := best.Node == e.node
	p.accept(ctx, e, &best)
	if stays && p.home.first && e.Start > orderArrives { // Its node must leave room for it.
		sendOrder(ctx, e.node, &order{e.Key, e.node, best.Finish, e.attempt})
	}
}

// waitingPairs counts the pairs of a waiting job and a node that placing all again examines, shortcuts aside.
func (p *gridPlan) waitingPairs(now clock.Time) (pairs int) {
	for _, e := range p.waiting.all {
		if inTransit := e.Ready > now.Add(p.latency[e.node]); inTransit {
			pairs++
		} else {
			pairs += len(p.all)
		}
	}
	return pairs
}

// placeAgain moves a waiting job to where it completes first. A job in transit, or on a silent node,
// can only move earlier on that node.
func (p *gridPlan) placeAgain(ctx *nodes.BrokerContext, e *entry) {
	orderArrives := ctx.Now().Add(p.latency[e.node])
	if e.Start <= orderArrives || e.Start == e.Ready {
		return // The job's start order is due, or it starts as it arrives.
	}
	best := e.offer()
	if missed, known := p.missedBy(e); !known || slices.Contains(missed, e.node) {
		best = p.view(e.node).OfferAgain(&e.Booking, orderArrives)
	}
	if inTransit := e.Ready > orderArrives; !inTransit && !ctx.Silent(e.node) {
		p.improve(ctx, &best, e, orderArrives, avoidSilent)
	}
	if best.Node != e.node || best.Start != e.Start {
		p.release(ctx.Now(), e)
		p.accept(ctx, e, &best)
	}
}

// missedBy returns the part of the log that a job has not seen. That is not known if the job must search
// every node, or has missed more entries than there are nodes.
func (p *gridPlan) missedBy(e *entry) (_ []clock.ActorID, known bool) {
	missed := p.logged - e.looked
	if e.looked == unseen || missed > len(p.all) {
		return nil, false
	}
	return p.freed[len(p.freed)-missed:], true
}

// candidatesFor returns the nodes on which a job may do better than when it last looked, each once.
func (p *gridPlan) candidatesFor(e *entry) []clock.ActorID {
	missed, known := p.missedBy(e)
	if !known {
		return p.all
	}
	p.candidates = p.candidates[:0]
	for i, node := range missed {
		if p.lastLogged[node] == e.looked+i {
			p.candidates = append(p.candidates, node)
		}
	}
	return p.candidates
}

// improve replaces the offer of a job's node by the best of the others, if that is better.
func (p *gridPlan) improve(ctx *nodes.BrokerContext, best *nodes.Offer, e *entry, leaves clock.Time, c caution) {
	q := query{
		job: &e.Request, holder: e.node, leaves: leaves, excluded: p.unreached.exclusion(ctx, e.node, c),
		placed: e.Start != clock.Never, minGain: p.minGain,
	}
	*best = p.nodeSearch.choose(*best, q, p.candidatesFor(e))
	// Under an objective, what suits a job also changes with time. The job therefore stays unseen, and
	// always searches every node.
	if p.grid.Objective == nil {
		e.looked = p.logged
	}
}

// accept books an offer, and orders the job to move if the offer is from another node.
func (p *gridPlan) accept(ctx *nodes.BrokerContext, e *entry, o *nodes.Offer) {
	if o.Node != e.node {
		sendOrder(ctx, e.node, &order{e.Key, o.Node, o.Finish, e.attempt})
		e.node = o.Node
		e.looked = unseen
	}
	e.Ready = o.Ready
	e.Start = o.Start
	e.Length = o.Length()
	e.Held = o.Held
	p.take(ctx.Now(), e)
}
