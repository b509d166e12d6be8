// Package economy gives each user a broker that buys time on the nodes, within a deadline and a budget.
//
// It is after the GridBroker of GridSim and the Nimrod-G algorithms (Buyya and Murshed, 2002), but is a
// reconstruction: the loop, its tolerances and the bounds of the factors are our own. A user is an
// origin node. Brokers know nothing of each other, and feel competition only in how late their jobs return.
package economy

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// Broker returns the broker of the user at a node.
func Broker(s Settings, home clock.ActorID, grid *nodes.Grid) nodes.Broker {
	b := &broker{settings: s.of(grid.Names[home]), home: home, grid: grid, nextJoin: clock.Never}
	b.news = pace.Merged(b.work)
	return b
}

type broker struct {
	settings Settings
	home     clock.ActorID
	grid     *nodes.Grid

	awaited   int                                           // how many quotes have yet to come
	expires   clock.Time                                    // when the broker begins with the quotes that it has
	resources []*resource                                   // the nodes that have quoted a price, in ascending order
	nextJoin  clock.Time                                    // when a resource next joins the grid, if jobs are unsent; else Never
	news      pace.Queue[*nodes.BrokerContext, clock.Event] // what awaits the next decision

	unsent           []*job  // the jobs that are parked at their holders, in submit order
	backlog          backlog // a summary of those
	outstanding      int     // how many jobs have been sent and have not come back
	deadline, budget float64 // each is +Inf if there is none
	termsFixed       bool    // whether the deadline and the budget have been worked out
	account          account

	suspended suspendedPlan

	spell nodes.Key // the first job that came since the broker last had none
}

// KeepsJobsBack says, for a job's story, that a job waits here until a node has cores for it.
func (*broker) KeepsJobsBack() {}

func (b *broker) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		switch m := e.Message.(type) {
		case *quote:
			b.note(e.From, m)
			if ctx.Now() > b.expires { // A late quote may change the plan.
				b.news.Add(e)
			}
		case *submission:
			if b.account.jobs == 0 {
				b.discover(ctx, m.Jobs[0].Submit)
			}
			b.account.jobs += int64(len(m.Jobs))
			b.news.Add(e)
		default:
			b.news.Add(e)
		}
	}
	if b.awaited > 0 && (ctx.Now() < b.expires || len(b.resources) == 0) {
		if ctx.Now() < b.expires {
			ctx.SetTimer(b.expires)
		}
		return
	}
	if len(ctx.Noticed()) > 0 || b.nextJoin <= ctx.Now() {
		b.nextJoin = clock.Never
		// A node has joined, fallen silent or answered again. An empty event is enough to bring about a decision.
		b.news.Add(clock.Event{})
	}
	if news := b.news.Decided(ctx); len(news) > 0 {
		b.schedule(ctx, news)
	}
	b.probeOverdue(ctx)
	ctx.SetTimer(min(b.news.Next(ctx), b.nextJoin))
}

// work is that of one scheduling event, which plans every job that has not been sent on every resource.
func (b *broker) work(_ *nodes.BrokerContext, news []clock.Event) (d nodes.Decision) {
	for _, e := range news {
		if s, ok := e.Message.(*submission); ok {
			d.Jobs += len(s.Jobs)
			d.Bags += s.Bags
		}
	}
	d.Candidates = (d.Jobs + len(b.unsent)) * len(b.resources)
	return d
}

// discover asks every node for its price.
func (b *broker) discover(ctx *nodes.BrokerContext, began clock.Time) {
	b.account.began = began
	b.awaited = len(b.grid.Specs)
	for node := range clock.ActorID(b.awaited) {
		ctx.Send(node, enquiry{})
		b.expires = max(b.expires, ctx.Now().Add(b.grid.ReplyTimeout(b.grid.BrokerOf(b.home), node)))
	}
}

func (b *broker) note(node clock.ActorID, q *quote) {
	if q.Price != nil {
		i, _ := b.search(node)
		r := newResource(b.grid, b.home, node, *q.Price, b.settings.JobsPerCore)
		for _, j := range b.unsent {
			r.expect(j)
		}
		b.resources = slices.Insert(b.resources, i, r)
	}
	b.awaited--
}

func (b *broker) search(node clock.ActorID) (int, bool) {
	return slices.BinarySearchFunc(b.resources, node, func(r *resource, node clock.ActorID) int {
		return cmp.Compare(r.node, node)
	})
}

// schedule is one scheduling event: it books what has come, plans afresh, and sends what there is room for.
func (b *broker) schedule(ctx *nodes.BrokerContext, news []clock.Event) {
	if b.outstanding == 0 {
		// What an earlier spell of jobs showed is out of date, and no job would go to correct it.
		b.forgetRates()
	}
	var returns []clock.Event
	for _, e := range news {
		switch m := e.Message.(type) {
		case *submission:
			b.accept(m.Jobs)
		case *receipt:
			returns = append(returns, e)
		case *resubmission:
			r, j := b.takeBack(m.From, m.Job)
			j.holder = e.From
			r.ledger.expenses += m.Charge
			b.account.spent += m.Charge
			i, _ := slices.BinarySearchFunc(b.unsent, j, func(x, y *job) int { return x.Compare(y.Key) })
			b.suspended.finish() // It shares the list of jobs.
			b.enter(j)
			b.unsent = slices.Insert(b.unsent, i, j)
		}
	}
	slices.SortStableFunc(returns, func(x, y clock.Event) int {
		return cmp.Or(cmp.Compare(x.At, y.At), x.Message.(*receipt).Job.Compare(y.Message.(*receipt).Job))
	})
	for _, e := range returns {
		b.book(e)
	}
	b.clearCommitted()
	if len(b.unsent) > 0 {
		b.place(ctx)
	}
	b.nextJoin = b.awaitedJoin(ctx.Now())
	b.reportLedgers(ctx)
}

// forgetRates takes every resource to be as fast as it would be with no other users.
func (b *broker) forgetRates() {
	for _, r := range b.resources {
		r.rate = r.spec.Speed / float64(b.settings.JobsPerCore)
	}
}

// accept adds the jobs of one submission to those that are to be planned.
func (b *broker) accept(requests []nodes.Request) {
	jobs := make([]*job, len(requests))
	for i, r := range requests {
		length := max(r.Estimate, clock.Microsecond).Seconds()
		jobs[i] = &job{Request: r, holder: b.home, length: length, work: float64(length * float64(r.Cores))}
	}
	if b.outstanding+len(b.unsent) == 0 {
		b.spell = requests[0].Key
	}
	b.account.bag = !b.termsFixed
	if !b.termsFixed {
		b.fixTerms(jobs)
	}
	for _, j := range jobs {
		b.enter(j)
	}
	if last := len(b.unsent) - 1; last >= 0 && b.unsent[last].Submit > requests[0].Submit {
		b.backlog.disordered = true
	}
	b.unsent = append(b.unsent, withDeadline(jobs, requests[0].Submit.Seconds()+b.deadline)...)
}

// fixTerms works out the deadline and the budget, from the first jobs if they are given by factors.
func (b *broker) fixTerms(jobs []*job) {
	s := &b.settings
	b.termsFixed = true
	b.deadline = math.Inf(1)
	b.budget = math.Inf(1)
	if s.Deadline != nil {
		b.deadline = s.Deadline.Seconds()
	}
	if s.Budget != nil {
		b.budget = float64(*s.Budget)
	}
	if s.DFactor != nil || s.BFactor != nil {
		// The bounds are those of idle resources, with a job to a core.
		idle := make([]*resource, len(b.resources))
		for i, r := range b.resources {
			idle[i] = newResource(b.grid, b.home, r.node, *r.spec.Price, 1)
		}
		if s.DFactor != nil {
			b.deadline = timeBounds(jobs, idle).at(*s.DFactor)
		}
		if s.BFactor != nil {
			b.budget = costBounds(jobs, idle, b.deadline).at(*s.BFactor)
		}
	}
}

// takeBack removes a job from those that were sent to a node.
func (b *broker) takeBack(node clock.ActorID, key nodes.Key) (*resource, *job) {
	i, _ := b.search(node)
	r := b.resources[i]
	k := slices.IndexFunc(r.sent, func(j *job) bool { return j.Key == key })
	j := r.sent[k]
	r.sent = slices.Delete(r.sent, k, k+1)
	r.taken -= r.lanesFor(j)
	b.outstanding--
	return r, j
}

// book enters a receipt in the accounts, and takes the resource's rate from how long its job was away.
func (b *broker) book(e clock.Event) {
	m := e.Message.(*receipt)
	r, j := b.takeBack(e.From, m.Job)
	r.rate = j.length / (e.At.Seconds() - j.sentAt.Seconds())
	r.ledger.finished++
	r.ledger.expenses += m.Charge
	b.account.returned++
	b.account.spent += m.Charge
	b.account.lastReturn = e.At
	if j.isLate(e.At) {
		b.account.late++
	}
}

func (b *broker) send(ctx *nodes.BrokerContext, j *job, r *resource) {
	j.sent = true
	j.sentAt = ctx.Now()
	r.sent = append(r.sent, j)
	r.taken += r.lanesFor(j)
	b.outstanding++
	promised := clock.Time(min(math.Round(j.finish*1e6), float64(clock.Never/2)))
	j.overdue = b.receiptDue(ctx, j, r, promised)
	ctx.Send(j.holder, &dispatch{j.Key, r.node, promised})
	ctx.Probe(r.node)
}

// giveUp gives up a job that the plan has left out, and reports whether it did. It does so if the job is past
// its deadline, or if things are settled: nothing is left that could change the plan.
func (b *broker) giveUp(ctx *nodes.BrokerContext, j *job, settled bool) bool {
	if !settled && !j.isLate(ctx.Now()) {
		return false
	}
	canHold := func(r *resource) bool { return r.spec.CanHold(&j.Request) }
	takes := func(r *resource) bool { return r.lanesFor(j) <= r.cores && !b.grid.HasLeft(r.node) }
	reason := "out of time: no node was forecast to finish it by its deadline"
	switch {
	case j.unaffordable:
		reason = "out of money: the nodes that could finish it in time cost more than was left"
	case b.awaited == 0 && !slices.ContainsFunc(b.resources, canHold):
		reason = "not for sale: no node that can hold it has a price"
	case b.awaited == 0 && !slices.ContainsFunc(b.resources, takes):
		reason = "not for sale: the nodes that have a price have left the grid, or do not take such a guest"
	}
	b.account.givenUp++
	ctx.Send(j.holder, &surrender{j.Key, reason})
	return true
}
