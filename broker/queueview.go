package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A queueView is what a [forecastBroker] believes of a node: its last report, and the orders that that does not yet show.
type queueView struct {
	report     *queueReport
	unreported []assignment // the jobs that have been ordered to the node
	departing  []nodes.Key  // the jobs that have been ordered away from it, the oldest order first

	// These follow from the above.
	forecast nodes.Forecast
	waiting  []queuedJob // in submit order

	changed bool // whether the node is in the broker's list of changed ones
}

// A queuedJob is a job in a node's queue, with the start that the broker expects for it.
type queuedJob struct {
	nodes.Booking
	standIn *nodes.Job
	holder  clock.ActorID
	departs bool // whether it has been ordered away since the view was built
}

// update takes in a report.
func (v *queueView) update(grid *nodes.Grid, node clock.ActorID, r *queueReport) {
	v.report = r
	v.departing = v.departing[r.Moves:]
	for _, job := range r.Received {
		v.forget(job)
	}
	v.rebuild(grid, node)
}

// forget drops the oldest assignment of a job. One that comes back to the node can have two.
func (v *queueView) forget(job nodes.Key) {
	if i := slices.IndexFunc(v.unreported, func(a assignment) bool { return a.job.Key == job }); i >= 0 {
		v.unreported = slices.Delete(v.unreported, i, i+1)
	}
}

// rebuild works out the forecast and the waiting jobs.
func (v *queueView) rebuild(grid *nodes.Grid, node clock.ActorID) {
	v.forecast = v.report.Forecast.Clone()
	v.waiting = make([]queuedJob, 0, len(v.report.Bookings))
	view := grid.View(node, &v.forecast)
	for i, b := range v.report.Bookings {
		switch {
		case b.Start == clock.Never: // The forecast has no start with which to compare a move.
		case slices.Contains(v.departing, b.Key):
			view.Give(b.Key, b.Start, b.Length, b.Held)
		default:
			v.waiting = append(v.waiting, queuedJob{Booking: b, standIn: &v.report.Jobs[i], holder: node})
		}
	}
	for _, a := range v.unreported {
		view.Add(a.job, a.ready)
	}
}
