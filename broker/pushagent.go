package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// PushAgent returns a node's side of [Push]. It reports each change, at once or at the next
// multiple of the period. A node that has not changed says nothing, so no timer runs for ever.
func PushAgent(s PushSettings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	return newPushAgent(s, self, grid)
}

func newPushAgent(s PushSettings, self clock.ActorID, grid *nodes.Grid) *pushAgent {
	a := &pushAgent{
		settings: s, home: newHomeRule(s.HomeFirst, s.Fallback, grid), due: clock.Never,
		firstReader: grid.BrokerOf(self), readers: 1, present: grid.Present(self),
	}
	if s.Brokers > 1 && !s.ignoresLoad() {
		a.firstReader = grid.Broker()
		a.readers = s.Brokers
	}
	return a
}

type pushAgent struct {
	settings PushSettings
	home     homeRule
	regrets  bool        // whether a forecast that the node breaks counts as a regret
	present  bool        // whether the node was in the grid at its last step
	due      clock.Time  // when the next report is to be sent, or Never if nothing has changed
	received []nodes.Key // the jobs assigned here since the last report

	// The reports go to so many consecutive brokers.
	firstReader clock.ActorID
	readers     int

	unreachedReporter
}

func (a *pushAgent) Act(n *nodes.Node, due nodes.Instant) {
	alone := a.home.fallsBack(n)
	changed := len(due.Ended)+len(due.Interrupted)+len(due.Rejected) > 0 || due.Returned && n.Waiting() > 0
	if present := n.Grid().Present(n.ID()); present != a.present {
		a.present = present
		changed = true
	}
	if a.regrets {
		notePromises(n, due.Inbox)
	}
	takeAssigned(n, due.Inbox, func(j *nodes.Job) {
		changed = true
		if a.settings.countsAssigned() {
			a.received = append(a.received, j.Key)
		}
	})
	a.reportChange(n)
	resubmitUndelivered(n, due.Undelivered)
	submitEvicted(n)
	kept := a.home.enqueueOrSubmit(n, due.Submitted, alone)
	if kept != nil || changed && !a.settings.ignoresLoad() {
		a.due = n.Now().RoundUp(a.settings.ReportPeriod)
	}
	if a.due <= n.Now() {
		a.report(n)
	}
	n.SetTimer(a.due)
}

func (a *pushAgent) report(n *nodes.Node) {
	var forecast nodes.Forecast
	if a.settings.forecasts() {
		forecast = n.Forecast()
	}
	for reader := range clock.ActorID(a.readers) {
		message := &report{Node: n.ID(), Demand: n.Demand(), Forecast: forecast, Received: a.received}
		if reader > 0 {
			message.Forecast = forecast.Clone() // Each broker adds to its own.
		}
		n.Send(a.firstReader+reader, message)
	}
	a.due = clock.Never
	a.received = nil
}
