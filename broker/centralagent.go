package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// CentralAgent returns a node's side of [Central]. It decides nothing.
func CentralAgent(grid *nodes.Grid) nodes.Agent {
	if grid.Failures != nil {
		return &centralOutageAgent{deferred: map[nodes.Key][]clock.Message{}}
	}
	return centralAgent{}
}

// centralAgent is a node's side of [Central] in a grid without outages, where no order comes before its job.
type centralAgent struct{}

func (centralAgent) Act(n *nodes.Node, due nodes.Instant) {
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

// centralOutageAgent is a node's side of [Central] in a grid with outages, where orders and jobs may come late.
//
// An order waits for its job. A job starts only at its planned time, so the plan never oversells a core. One
// that has missed that time, or was interrupted, is reported as ended and submitted again from here. A job whose
// transfer was lost is only submitted again. Other nodes may already have orders for it, which are void if it ever
// gets there.
type centralOutageAgent struct {
	deferred map[nodes.Key][]clock.Message // the orders that wait for their jobs, the oldest first
	ended    []nodes.Key                   // the jobs to report as ended at this instant
	resubmit []*nodes.Job                  // the jobs to submit again at this instant
	unreachedReporter
}

func (a *centralOutageAgent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Ended {
		a.ended = append(a.ended, j.Key)
	}
	for _, i := range due.Interrupted {
		a.ended = append(a.ended, i.Job.Key)
		if !i.Failed {
			a.resubmit = append(a.resubmit, n.Release(n.Find(i.Job.Key)))
		}
	}
	var touched []nodes.Key // the jobs that have arrived or got an order
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			n.Expect(m)
		case *order:
			a.deferred[m.Job] = append(a.deferred[m.Job], m)
			touched = append(touched, m.Job)
		case *startOrder:
			a.deferred[m.Job] = append(a.deferred[m.Job], m)
			touched = append(touched, m.Job)
		}
	}
	for j := range n.Arrivals() {
		n.Park(j)
		touched = append(touched, j.Key)
	}
	for _, key := range touched {
		a.carryOut(n, key)
	}
	if a.ended != nil {
		n.Send(n.Grid().Broker(), &termination{a.ended})
	}
	a.reportChange(n)
	resubmitUndelivered(n, due.Undelivered)
	for _, j := range slices.Concat(a.resubmit, due.Submitted) {
		submit(n, j)
	}
	a.ended, a.resubmit = nil, nil
}

// carryOut follows a job's next order, if both the job and an order are here.
func (a *centralOutageAgent) carryOut(n *nodes.Node, key nodes.Key) {
	if len(a.deferred[key]) == 0 || !n.Parked(key) {
		return
	}
	j := n.Unpark(key)
	orders := slices.DeleteFunc(a.deferred[key], func(m clock.Message) bool { return attemptOf(m) < j.Undelivered })
	delete(a.deferred, key)
	if len(orders) == 0 {
		n.Park(j)
		return
	}
	if len(orders) > 1 {
		a.deferred[key] = orders[1:]
	}
	switch m := orders[0].(type) {
	case *order:
		n.TryMigrate(j, m.To, m.Promised)
	case *startOrder:
		if m.At == n.Now() {
			n.Start(n.Enqueue(j))
		} else {
			a.ended = append(a.ended, key)
			a.resubmit = append(a.resubmit, j)
		}
	}
}

func attemptOf(m clock.Message) int32 {
	if start, ok := m.(*startOrder); ok {
		return start.Attempt
	}
	return m.(*order).Attempt
}
