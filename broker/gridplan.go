package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// gridPlan is a conservative plan of every node, in the nodes' own times.
//
// Searching the whole grid for every waiting job at every termination would be most of a run. But a
// node on which a job could not do better stays so until cores are given back there. The plan
// therefore logs where that happens, and a job looks only at the nodes logged since it last looked.
type gridPlan struct {
	grid    *nodes.Grid
	all     []clock.ActorID
	latency []clock.Duration // the [orderLatency] of each node
	free    []nodes.Forecast // what the plan leaves free on each node
	minGain *clock.Duration  // as in the settings

	home       homeRule
	booked     bookings
	nodeSearch *search
	unreached  unreachedNodes

	waiting waitingJobs
	started map[nodes.Key]*entry // the jobs whose start orders have been sent, until they are reported ended

	freed      []clock.ActorID // the latest part of the log of nodes on which cores were given back
	logged     int             // the length of the whole log, including the part that has been dropped
	lastLogged []int           // where in the whole log each node last stands
	candidates []clock.ActorID // a buffer that candidatesFor reuses
}

// An entry is a job's booking on the node that holds it, or to which it is in transit.
type entry struct {
	nodes.Booking
	atHome clock.Time // the finish that its node offered when it was new
	node   clock.ActorID
	looked int // the log's length when it last searched from this node, or unseen

	attempt int32 // as in an order
	waitingPlace

	ordered clock.Time // the start in its start order, if it has had one
	guessed bool       // whether its node, and not the plan, has the say on its start
}

func newEntry(s *submission) *entry {
	return &entry{Booking: nodes.Booking{Request: s.Job.Request}, node: s.Origin, attempt: s.Job.Recalls}
}

// unseen marks an entry that must search every node, whatever the log says.
const unseen = -1

func (e *entry) offer() nodes.Offer {
	return nodes.Offer{Node: e.node, Ready: e.Ready, Start: e.Start, Finish: e.Start.Add(e.Length), Held: e.Held}
}

// rest returns what is left of the booking.
func (e *entry) rest(now clock.Time) nodes.Offer {
	rest := e.offer()
	rest.Start = max(rest.Start, now)
	rest.Finish = max(rest.Finish, now)
	return rest
}

func newGridPlan(s CentralSettings, grid *nodes.Grid) *gridPlan {
	home := newHomeRule(s.HomeFirst, s.Fallback, grid)
	p := &gridPlan{
		grid: grid, all: allNodes(grid), home: home, unreached: unreachedNodes{},
		started: map[nodes.Key]*entry{}, minGain: s.MinGain,
	}
	if home.applies() {
		p.booked = make(bookings, len(grid.Specs))
	}
	for _, node := range p.all {
		p.free = append(p.free, grid.EmptyForecast(node))
		p.latency = append(p.latency, orderLatency(grid, node))
	}
	p.lastLogged = make([]int, len(grid.Specs))
	p.nodeSearch = newSearch(grid, func(id clock.ActorID) *nodes.Forecast { return &p.free[id] })
	return p
}

// orderLatency returns how long an order takes to reach a node and be taken in.
func orderLatency(grid *nodes.Grid, node clock.ActorID) clock.Duration {
	return grid.Latency(grid.Broker(), node) + grid.Costs.Message
}

func (p *gridPlan) view(node clock.ActorID) nodes.View { return p.grid.View(node, &p.free[node]) }

// end frees the unused tail of a job.
func (p *gridPlan) end(now clock.Time, key nodes.Key) {
	e := p.started[key]
	delete(p.started, key)
	p.free[e.node].Forget(now)
	p.release(now, e)
	if p.booked != nil {
		p.advanceDelayed(now, e.node)
	}
}

// cancel takes a job out of the plan, and reports whether it was there.
func (p *gridPlan) cancel(now clock.Time, key nodes.Key) bool {
	if p.started[key] != nil {
		p.end(now, key)
		return true
	}
	e := p.waiting.find(key)
	if e != nil {
		p.release(now, e)
		p.waiting.remove(e)
	}
	return e != nil
}

// take books the cores for what is left of an entry's time.
func (p *gridPlan) take(now clock.Time, e *entry) {
	p.view(e.node).Take(e.Key, new(e.rest(now)))
	p.booked.add(e)
	if e.waits {
		p.waiting.rebooked(e, p.orderTime(e))
	}
}

// release undoes take.
func (p *gridPlan) release(now clock.Time, e *entry) {
	p.booked.remove(e)
	if rest := e.rest(now); rest.Length() > 0 {
		p.view(e.node).Give(e.Key, rest.Start, rest.Length(), e.Held)
		p.log(e.node)
	}
}

func (p *gridPlan) log(node clock.ActorID) {
	// A job that has missed more of the log than there are nodes searches them all.
	if len(p.freed) == 2*len(p.all) {
		p.freed = slices.Delete(p.freed, 0, len(p.all))
	}
	p.freed = append(p.freed, node)
	p.lastLogged[node] = p.logged
	p.logged++
}

// clear takes out the waiting jobs, to be placed afresh by a broker that has been down and missed their times.
func (p *gridPlan) clear(now clock.Time) []*entry {
	waiting := p.waiting.takeDue(clock.Never)
	for _, e := range waiting {
		p.release(now, e)
	}
	return waiting
}

// readmit reports whether some silent node has answered again, and so has room to offer.
func (p *gridPlan) readmit(ctx *nodes.BrokerContext) (some bool) {
	for _, node := range ctx.Noticed() {
		if !ctx.Silent(node) {
			p.log(node)
			some = true
		}
	}
	return some
}

// noteUnreached takes in a node's report, and says whether that node can reach some other again.
func (p *gridPlan) noteUnreached(r *unreachedReport) (some bool) {
	for _, node := range p.unreached[r.Node] {
		if !slices.Contains(r.Unreached, node) {
			p.log(node)
			some = true
		}
	}
	p.unreached[r.Node] = r.Unreached
	return some
}

// orderTime returns when a start order must leave to reach the job's node at the planned start.
func (p *gridPlan) orderTime(e *entry) clock.Time { return e.Start.Add(-p.latency[e.node]) }

// dispatch sends the start orders that are due, which makes their jobs final, and returns when to
// look again.
func (p *gridPlan) dispatch(ctx *nodes.BrokerContext) clock.Time {
	for _, e := range p.waiting.takeDue(ctx.Now()) {
		ctx.Send(e.node, &startOrder{e.Key, e.Start, e.attempt})
		e.ordered = e.Start
		p.started[e.Key] = e
	}
	return p.waiting.nextOrder()
}
