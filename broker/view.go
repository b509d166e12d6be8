package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// report is a node's state, as far as its broker needs it.
type report struct {
	Node     clock.ActorID
	Demand   int
	Forecast nodes.Forecast
	Received []nodes.Key // the jobs that it includes and the last one did not
}

var reportKind = clock.Kind{Name: "report", Phase: clock.Reply}

func (*report) Kind() *clock.Kind { return &reportKind }

// view is what a broker believes of a node.
type view struct {
	node       clock.ActorID
	spec       *nodes.Spec
	demand     int
	forecast   nodes.Forecast
	unreported []assignment // the jobs sent to it that none of its reports has included yet
	report     *report      // its last one, kept only in a grid with outages
}

type assignment struct {
	job   *nodes.Request
	ready clock.Time // when the job can be at its node
}

// emptyView is the view of a node before its first report.
func emptyView(grid *nodes.Grid, node clock.ActorID) view {
	v := view{node: node, spec: grid.Specs[node]}
	v.update(grid, &report{Node: node, Forecast: grid.EmptyForecast(node)})
	return v
}

func (v *view) load() float64 { return v.spec.Load(v.demand) }

// update replaces the view by a report, and adds the assignments that the report does not include.
func (v *view) update(grid *nodes.Grid, r *report) {
	v.demand, v.forecast = r.Demand, r.Forecast
	if grid.Failures != nil {
		v.report = r
		v.forecast = r.Forecast.Clone()
	}
	reported := func(a assignment) bool { return slices.Contains(r.Received, a.job.Key) }
	v.unreported = slices.DeleteFunc(v.unreported, reported)
	for _, a := range v.unreported {
		v.add(grid, a)
	}
}

// assign counts a job that has been sent to the node, until a report includes it.
func (v *view) assign(grid *nodes.Grid, a assignment) {
	v.unreported = append(v.unreported, a)
	v.add(grid, a)
}

// unassign takes out a job that an outage has kept from the node.
func (v *view) unassign(grid *nodes.Grid, job nodes.Key) {
	v.unreported = slices.DeleteFunc(v.unreported, func(a assignment) bool { return a.job.Key == job })
	v.update(grid, v.report)
}

// add counts a job until the next report.
func (v *view) add(grid *nodes.Grid, a assignment) {
	v.demand += v.spec.Demand(a.job)
	if v.forecast.Free != nil {
		grid.View(v.node, &v.forecast).Add(a.job, a.ready)
	}
}
