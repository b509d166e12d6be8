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
	changed := freed || len(due.Rejected)+len(n.Evicted()) > 0

	notePromises(n, due.Inbox)
	receiveAssigned(n, due.Inbox, func(j *nodes.Job) {
		a.news.Received = append(a.news.Received, j.Key)
		changed = changed || j.IsAt(n.ID(), n.Now()) // A job in transit cannot be moved, so the report waits for it.
	})
	for j := range n.Arrivals() {
		n.Enqueue(j)
		changed = true
	}
	n.Schedule() // This comes first, so that nothing is sent away that can start here now.
	for _, e := range due.Inbox {
		if m, ok := e.Message.(*moveOrder); ok {
			a.move(n, m)
			changed = true
		}
	}
	n.Schedule()

	a.reportChange(n)
	resubmitUndelivered(n, due.Undelivered)
	submitEvicted(n)
	if kept := a.home.enqueueOrSubmit(n, due.Submitted, alone); changed || kept != nil {
		a.due = n.Now().RoundUp(a.period)
	}
	if a.due <= n.Now() {
		a.report(n)
	}
	n.SetTimer(a.due)
}

func (a *forecastAgent) move(n *nodes.Node, m *moveOrder) {
	a.news.Moves++
	if w := n.Find(m.Job); w != nil && w.Booking().Start > n.Now() {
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
