package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// PushAgent returns a node's side of [Push]. It reports each change, at once or at the next
// multiple of the period. A node that has not changed says nothing, so no timer runs for ever.
func PushAgent(s PushSettings, _ clock.ActorID, _ *nodes.Grid) nodes.Agent {
	return &pushAgent{settings: s, due: clock.Never}
}

type pushAgent struct {
	settings PushSettings
	due      clock.Time  // when the next report is to be sent, or Never if nothing has changed
	received []nodes.Key // the jobs assigned here since the last report
	unreachedReporter
}

func (a *pushAgent) Act(n *nodes.Node, due nodes.Instant) {
	changed := len(due.Ended)+len(due.Interrupted)+len(due.Rejected) > 0 || due.Returned && n.Waiting() > 0
	takeAssigned(n, due.Inbox, func(j *nodes.Job) {
		changed = true
		if a.settings.countsAssigned() {
			a.received = append(a.received, j.Key)
		}
	})
	a.reportChange(n)
	resubmitUndelivered(n, due.Undelivered)
	for _, j := range due.Submitted {
		submit(n, j)
	}
	if changed && !a.settings.ignoresLoad() {
		a.due = n.Now().RoundUp(a.settings.ReportPeriod)
	}
	if a.due <= n.Now() {
		message := &report{Node: n.ID(), Demand: n.Demand(), Received: a.received}
		if a.settings.forecasts() {
			message.Forecast = n.Forecast()
		}
		n.Send(n.Grid().Broker(), message)
		a.due = clock.Never
		a.received = nil
	}
	n.SetTimer(a.due)
}
