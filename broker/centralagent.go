package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// CentralAgent is [CentralAgentWith] the default settings.
func CentralAgent(grid *nodes.Grid) nodes.Agent { return CentralAgentWith(CentralSettings{}, 0, grid) }

// CentralAgentWith returns a node's side of [CentralWith].
func CentralAgentWith(s CentralSettings, _ clock.ActorID, grid *nodes.Grid) nodes.Agent {
	home := newHomeRule(s.HomeFirst, s.Fallback, grid)
	if onlyMoves(grid) {
		return &forecastAgent{home: home, period: s.ReportPeriod, due: clock.Never}
	}
	if !grid.MayBeLate() && !home.first && s.ReportPeriod == 0 {
		return punctualAgent{}
	}
	return &centralAgent{
		home: home, deferred: map[nodes.Key][]clock.Message{},
		reporter:   centralReporter{period: s.ReportPeriod, due: clock.Never, hasStarts: home.applies()},
		startsLate: grid.Costs.Message > 0 || home.applies(),
	}
}

// punctualAgent is a node's side of [Central] where every order comes on time, and finds its job and its cores.
// It decides nothing.
type punctualAgent struct{}

func (punctualAgent) Act(n *nodes.Node, due nodes.Instant) {
	if len(due.Ended) > 0 {
		report := new(termination)
		for _, j := range due.Ended {
			report.Jobs = append(report.Jobs, j.Key)
		}
		n.Send(n.Grid().Broker(), report)
	}
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			n.Expect(m)
		case *order:
			parkArrivals(n)
			n.Migrate(n.Unpark(m.Job), m.To, m.Promised)
		case *startOrder:
			parkArrivals(n)
			n.Start(n.Enqueue(n.Unpark(m.Job)))
		}
	}
	parkArrivals(n)
	for _, j := range due.Submitted {
		submit(n, j)
	}
}

// parkArrivals parks the jobs that have migrated here. An order finds only parked jobs, so an order that
// comes before its job stops the run.
func parkArrivals(n *nodes.Node) {
	for j := range n.Arrivals() {
		n.Park(j)
	}
}

// centralAgent is a node's side of [Central] where orders and jobs may come late, or the node may have used the cores
// that the plan has promised.
//
// An order waits for its job. A job that is ordered to start takes the earliest hole on the node, so the plan never
// oversells a core. One that an outage has interrupted or held up is reported as ended, and submitted again from
// here. A job whose transfer was lost is only submitted again. Other nodes may already have orders for it, which are
// void if it ever gets there.
type centralAgent struct {
	home       homeRule
	startsLate bool // whether a job can miss its planned start for other reasons than an outage

	deferred map[nodes.Key][]clock.Message // the orders that wait for their jobs, the oldest first
	planned  plannedJobs                   // kept only if jobs may start at home
	resubmit []*nodes.Job                  // the jobs to submit again at this instant
	late     lateJobs
	reporter centralReporter
	unreachedReporter
}

func (a *centralAgent) Act(n *nodes.Node, due nodes.Instant) {
	alone := a.home.fallsBack(n)
	a.noteEnds(n, &due)
	for _, key := range a.receive(n, due.Inbox) {
		a.carryOut(n, key)
	}
	a.reportLateJobs(n)
	// The broker must have taken a job out of its plan before it is given the job again.
	a.reporter.send(n, a.resubmit != nil)
	a.reportChange(n)
	resubmitUndelivered(n, due.Undelivered)
	a.home.keepOrSubmit(n, slices.Concat(a.resubmit, due.Submitted), alone,
		func(j *nodes.Job) bool { return a.planned.leaveRoom(n, &j.Request) },
		func(j *nodes.Job) { a.keep(n, j) })
	a.resubmit = nil
	a.reporter.send(n, false)
	n.SetTimer(a.reporter.due)
}

// noteEnds deals with the jobs that have ended, and with those whose place in the plan the node's outage has voided.
func (a *centralAgent) noteEnds(n *nodes.Node, due *nodes.Instant) {
	for _, j := range due.Ended {
		a.reporter.noteEnd(n, j.Key)
	}
	for _, i := range due.Interrupted {
		if i.Failed {
			a.reporter.noteEnd(n, i.Job.Key)
		}
	}
	if due.Returned {
		for w := range n.Queue() {
			a.giveBack(n, n.Release(w))
		}
	}
	if len(due.Ended) > 0 {
		n.Compress()
	}
}

func (a *centralAgent) giveBack(n *nodes.Node, j *nodes.Job) {
	a.reporter.noteEnd(n, j.Key)
	a.resubmit = append(a.resubmit, j)
}

// receive files the orders and parks the arrivals. It returns the jobs for which either has come.
func (a *centralAgent) receive(n *nodes.Node, inbox []clock.Event) (touched []nodes.Key) {
	for _, e := range inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			n.Expect(m)
			a.late.expect(n, m)
			if a.home.first {
				a.planned.add(&m.Job.Request, m.Arrival)
			}
		case *order:
			a.deferred[m.Job] = append(a.deferred[m.Job], m)
			touched = append(touched, m.Job)
		case *startOrder:
			a.deferred[m.Job] = append(a.deferred[m.Job], m)
			touched = append(touched, m.Job)
		}
	}
	for j := range n.Arrivals() {
		if a.late.takeRecalled(j.Key) {
			delete(a.deferred, j.Key)
			a.resubmit = append(a.resubmit, j)
			continue
		}
		n.Park(j)
		touched = append(touched, j.Key)
	}
	return touched
}

// carryOut follows a job's orders for as long as the job is here.
func (a *centralAgent) carryOut(n *nodes.Node, key nodes.Key) {
	orders := a.deferred[key]
	for ; len(orders) > 0 && n.Parked(key); orders = orders[1:] {
		j := n.Unpark(key)
		if attemptOf(orders[0]) < j.Recalls {
			n.Park(j)
			continue
		}
		a.planned.remove(key)
		a.follow(n, j, orders[0])
	}
	if len(orders) == 0 {
		delete(a.deferred, key)
	} else {
		a.deferred[key] = orders
	}
}

func (a *centralAgent) follow(n *nodes.Node, j *nodes.Job, instruction clock.Message) {
	switch m := instruction.(type) {
	case *order:
		if m.To != n.ID() {
			n.TryMigrate(j, m.To, m.Promised)
			return
		}
		n.Park(j)
		a.planned.add(&j.Request, n.Now())
	case *startOrder:
		switch late := n.Now().Sub(m.At); {
		case late == 0:
			start(n, j)
		case !a.startsLate:
			a.giveBack(n, j)
		case late > n.Grid().ReplyTimeout(n.ID()) && j.Recalls == 0:
			// After an outage the plan is stale, so the job goes back to the broker. It does so only once, because the
			// cause may be a backlog, in which case every order would be late and the job would never start.
			j.Recalls++
			a.giveBack(n, j)
		default:
			start(n, j)
		}
	}
}

// keep runs a job here without an order, and notes that for the broker. Any place that it had in the plan is void.
func (a *centralAgent) keep(n *nodes.Node, j *nodes.Job) {
	a.planned.remove(j.Key)
	delete(a.deferred, j.Key)
	a.reporter.noteStart(n, homeStart{j.Request, start(n, j)})
}

// start starts a job as soon as it fits behind those that the node has been given before, and returns when that is.
func start(n *nodes.Node, j *nodes.Job) clock.Time {
	if !n.FitsNow(&j.Request) {
		return n.Place(j, n.Now()).Booking().Start
	}
	n.Start(n.Enqueue(j))
	return n.Now()
}

func attemptOf(m clock.Message) int32 {
	if start, ok := m.(*startOrder); ok {
		return start.Attempt
	}
	return m.(*order).Attempt
}
