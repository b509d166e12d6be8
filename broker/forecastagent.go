package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// onlyMoves reports whether [Central] leaves it to the nodes' policies to start jobs. It could not keep one plan of all
// starts if some node decides them for itself, or may leave in spite of that plan.
func onlyMoves(grid *nodes.Grid) bool { return grid.Forecasts || grid.Churns }

// queueReport is a node's forecast, and the waiting jobs in it.
type queueReport struct {
	Forecast nodes.Forecast
	Bookings []nodes.Booking // in submit order
	Jobs     []nodes.Job     // a stand-in for each booking

	// The rest is what has happened since the last report.
	Received []nodes.Key // the jobs that were assigned to the node
	Moves    int         // how many move orders it has followed or declined
	Freed    bool        // whether it has new room to offer, as after a termination
}

// moveOrder is an order for a job that is in a node's queue. The job may have started by the time that it arrives.
type moveOrder order

var (
	queueReportKind = clock.Kind{Name: "queue_report", Phase: clock.Reply}
	moveKind        = clock.Kind{Name: "move", Phase: clock.Reply}
)

func (*queueReport) Kind() *clock.Kind { return &queueReportKind }
func (*moveOrder) Kind() *clock.Kind   { return &moveKind }

// forecastAgent is a node's side of [Central] where that [onlyMoves] jobs. It reports each change of its queue, at once
// or at the next multiple of a period.
type forecastAgent struct {
	home   homeRule
	period clock.Duration
	due    clock.Time  // when the next report is to be sent, or Never if nothing has changed
	news   queueReport // as far as it tells what has happened
	unreachedReporter
}

func (a *forecastAgent) Act(n *nodes.Node, due nodes.Instant) {
	alone := a.home.fallsBack(n)
	freed := len(due.Ended)+len(due.Interrupted) > 0 || due.Joined || due.Returned && n.Waiting() > 0
	a.news.Freed = a.news.Freed || freed
	if freed || len(due.Rejected)+len(n.Evicted()) > 0 {
		a.noteChange(n)
	}
	if !n.Spec().Forecasts {
		n.Schedule() // The jobs that were here have the first pick of the holes.
	}
	for _, e := range due.Inbox {
		a.receive(n, e.Message)
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
		a.noteChange(n)
	}
	n.Schedule() // This comes before the moves, so that nothing is sent away that can start here now.
	for _, e := range due.Inbox {
		if m, ok := e.Message.(*moveOrder); ok {
			a.move(n, m)
		}
	}
	n.Schedule()

	a.reportChange(n)
	resubmitUndelivered(n, due.Undelivered)
	submitEvicted(n)
	if kept := a.home.enqueueOrSubmit(n, due.Submitted, alone); kept != nil {
		a.noteChange(n)
	}
	if a.due <= n.Now() {
		a.report(n)
	}
	n.SetTimer(a.due)
}

func (a *forecastAgent) noteChange(n *nodes.Node) { a.due = min(a.due, n.Now().RoundUp(a.period)) }

func (a *forecastAgent) receive(n *nodes.Node, message clock.Message) {
	switch m := message.(type) {
	case *nodes.Transfer:
		n.Promise(m)
		a.take(n, m.Job, m.Arrival)
	case *order:
		a.follow(n, m, 0)
	case *deferral:
		a.follow(n, &m.Order, m.Until)
	}
}

func (a *forecastAgent) follow(n *nodes.Node, o *order, notBefore clock.Time) {
	switch {
	case decline(n, n.Grid().Broker(), o):
	case o.To == n.ID():
		a.take(n, n.Unpark(o.Job), notBefore)
	default:
		n.TryDefer(n.Unpark(o.Job), o.To, o.Promised, notBefore)
	}
}

// take keeps a job that has been assigned here. One that is in no queue yet is reported when it joins that.
func (a *forecastAgent) take(n *nodes.Node, j *nodes.Job, ready clock.Time) {
	n.Keep(j, max(ready, n.Now()))
	a.news.Received = append(a.news.Received, j.Key)
	if ready <= n.Now() || !n.Spec().Forecasts {
		a.noteChange(n)
	}
}

func (a *forecastAgent) move(n *nodes.Node, m *moveOrder) {
	a.news.Moves++
	a.noteChange(n)
	if w := n.Find(m.Job); w != nil && w.Booking().Ready <= n.Now() && w.Booking().Start > n.Now() {
		n.TryMigrate(n.Release(w), m.To, m.Promised)
		return
	}
	n.Withdraw(nil)
	n.Send(n.Grid().Broker(), &declined{m.Job, m.To})
}

func (a *forecastAgent) report(n *nodes.Node) {
	message := a.news
	message.Forecast, message.Bookings = n.ForecastQueue()
	message.Jobs = n.StandIns()
	n.Send(n.Grid().Broker(), &message)
	a.news = queueReport{}
	a.due = clock.Never
}
