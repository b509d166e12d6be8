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
	return &broker{settings: s.of(grid.Names[home]), home: home, grid: grid}
}

type broker struct {
	settings Settings
	home     clock.ActorID
	grid     *nodes.Grid

	awaited   int         // quotes
	expires   clock.Time  // then it begins with those that it has
	resources []*resource // in order of node
	news      pace.Queue[clock.Event]

	unsent           []*job // in submit order
	outstanding      int
	deadline, budget float64 // +Inf if there is none
	termsFixed       bool
	account          account
}

func (b *broker) Act(d *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range inbox {
		switch m := e.Message.(type) {
		case *quote:
			if b.note(e.From, m); d.Now() > b.expires {
				b.news.Add(e)
			}
		case *submission:
			if b.account.jobs == 0 {
				b.discover(d, m.Jobs[0].Submit)
			}
			b.account.jobs += int64(len(m.Jobs))
			b.news.Add(e)
		default:
			b.news.Add(e)
		}
	}
	if b.awaited > 0 && (d.Now() < b.expires || len(b.resources) == 0) {
		if d.Now() < b.expires {
			d.SetTimer(b.expires)
		}
		return
	}
	if len(d.Noticed()) > 0 {
		b.news.Add(clock.Event{})
	}
	if news := b.news.Decided(d.Now(), b.grid.DecisionTime); len(news) > 0 {
		b.schedule(d, news)
	}
	d.SetTimer(b.news.Next())
}

func (b *broker) discover(d *nodes.BrokerContext, began clock.Time) {
	b.awaited, b.account.began = len(b.grid.Specs), began
	for node := range clock.ActorID(b.awaited) {
		d.Send(node, enquiry{})
		b.expires = max(b.expires, d.Now().Add(b.grid.ReplyTimeout(b.grid.BrokerOf(b.home), node)))
	}
}

func (b *broker) note(node clock.ActorID, q *quote) {
	if spec := b.grid.Specs[node]; q.Price != nil {
		i, _ := b.search(node)
		b.resources = slices.Insert(b.resources, i, &resource{
			node: node, spec: spec, rate: spec.Speed / float64(b.settings.JobsPerCore), unit: float64(*q.Price) / spec.Speed, width: spec.Capacity() * b.settings.JobsPerCore,
		})
	}
	b.awaited--
}

func (b *broker) search(node clock.ActorID) (int, bool) {
	return slices.BinarySearchFunc(b.resources, node, func(r *resource, node clock.ActorID) int { return cmp.Compare(r.node, node) })
}

// schedule is one scheduling event: it books what has come, plans afresh, and sends what there is room for.
func (b *broker) schedule(d *nodes.BrokerContext, news []clock.Event) {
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
		}
	}
	slices.SortStableFunc(returns, func(x, y clock.Event) int {
		return cmp.Or(cmp.Compare(x.At, y.At), x.Message.(*receipt).Job.Compare(y.Message.(*receipt).Job))
	})
	for _, e := range returns {
		b.book(e)
	}
	money := b.budget - float64(b.account.spent)
	for _, r := range b.resources {
		for _, j := range r.sent {
			money -= float64(j.work * r.unit)
		}
	}
	answering := b.resources
	if b.grid.Failures != nil {
		answering = slices.DeleteFunc(slices.Clone(answering), func(r *resource) bool { return d.Silent(r.node) })
	}
	plan := func() {
		newPlanner(b.settings.Strategy, answering, d.Now().Seconds(), money).plan(b.unsent)
		b.dispatch(d)
	}
	if plan(); b.outstanding == 0 && len(b.unsent) > 0 {
		b.forgetRates() // one short job's rate must not make it give up the others
		plan()
	}
	settled := b.outstanding+b.awaited == 0 && len(answering) == len(b.resources)
	b.unsent = slices.DeleteFunc(b.unsent, func(j *job) bool { return j.on == nil && b.giveUp(d, j, settled) })
	b.reportLedgers(d)
}

func (b *broker) forgetRates() {
	for _, r := range b.resources {
		r.rate = r.spec.Speed / float64(b.settings.JobsPerCore)
	}
}

func (b *broker) accept(requests []nodes.Request) {
	jobs := make([]*job, len(requests))
	for i, r := range requests {
		length := max(r.Estimate, clock.Microsecond).Seconds()
		jobs[i] = &job{Request: r, length: length, work: float64(length * float64(r.Cores))}
	}
	b.account.bag = !b.termsFixed
	if !b.termsFixed {
		b.fixTerms(jobs)
	}
	b.unsent = append(b.unsent, withDeadline(jobs, requests[0].Submit.Seconds()+b.deadline)...)
}

// fixTerms works out the deadline and the budget, from the first jobs if they are given by factors.
func (b *broker) fixTerms(jobs []*job) {
	s := &b.settings
	b.termsFixed = true
	b.deadline, b.budget = math.Inf(1), math.Inf(1)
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
			idle[i] = &resource{spec: r.spec, unit: r.unit, width: r.spec.Capacity(), rate: r.spec.Speed}
		}
		if s.DFactor != nil {
			b.deadline = timeBounds(jobs, idle).at(*s.DFactor)
		}
		if s.BFactor != nil {
			b.budget = costBounds(jobs, idle, b.deadline).at(*s.BFactor)
		}
	}
}

func (b *broker) book(e clock.Event) {
	m := e.Message.(*receipt)
	i, _ := b.search(e.From)
	r := b.resources[i]
	k := slices.IndexFunc(r.sent, func(j *job) bool { return j.Key == m.Job })
	j := r.sent[k]
	r.sent, r.taken, r.rate = slices.Delete(r.sent, k, k+1), r.taken-r.spec.Held(&j.Request), j.length/(e.At.Seconds()-j.sentAt)
	r.ledger.finished, r.ledger.expenses = r.ledger.finished+1, r.ledger.expenses+m.Charge
	b.outstanding--
	b.account.returned, b.account.spent, b.account.lastReturn = b.account.returned+1, b.account.spent+m.Charge, e.At
	if e.At.Seconds() > j.deadline+timeTolerance {
		b.account.late++
	}
}

// dispatch goes in the order of the plan, so no job overtakes a wider one on its resource.
func (b *broker) dispatch(d *nodes.BrokerContext) {
	for _, r := range b.resources {
		r.blocked, r.ledger.committed = false, int64(len(r.sent))
	}
	b.unsent = slices.DeleteFunc(b.unsent, func(j *job) bool {
		r := j.on
		if r == nil {
			return false
		}
		r.ledger.committed++
		if r.blocked = r.blocked || r.taken+r.spec.Held(&j.Request) > r.width; r.blocked {
			return false
		}
		j.sentAt, r.sent, r.taken = d.Now().Seconds(), append(r.sent, j), r.taken+r.spec.Held(&j.Request)
		b.outstanding++
		d.Send(b.home, &dispatch{j.Key, r.node, clock.Time(min(math.Round(j.finish*1e6), float64(clock.Never/2)))})
		d.Probe(r.node)
		return true
	})
	for _, r := range b.resources {
		r.ledger.onResource = int64(len(r.sent))
	}
}

// giveUp does so for a job that is not committed, if it is past its deadline or nothing is left that
// could change the plan.
func (b *broker) giveUp(d *nodes.BrokerContext, j *job, settled bool) bool {
	if !settled && d.Now().Seconds() <= j.deadline+timeTolerance {
		return false
	}
	reason := "out of time: no node was forecast to finish it by its deadline"
	if j.unaffordable {
		reason = "out of money: the nodes that could finish it in time cost more than was left"
	} else if b.awaited == 0 && !slices.ContainsFunc(b.resources, func(r *resource) bool { return r.spec.CanHold(&j.Request) }) {
		reason = "not for sale: no node that can hold it has a price"
	}
	b.account.givenUp++
	d.Send(b.home, &surrender{j.Key, reason})
	return true
}
