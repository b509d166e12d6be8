package audit

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// This file checks the figures of the named resources against the jobs.

// A resourceUse is one node's use of one resource, in resource-seconds.
type resourceUse struct {
	used, lent, borrowed float64
	listed               bool // whether its row has been seen
}

func (a *auditor) resourcesOf(node clock.ActorID) []resourceUse {
	own := &a.nodes[node]
	if own.resources == nil {
		own.resources = make([]resourceUse, len(a.grid.ResourceNames))
	}
	return own.resources
}

func (a *auditor) countResources(j *job, t *allocation) {
	if j.needs == (nodes.Needs{}) {
		return
	}
	here, origin := a.resourcesOf(t.node), a.resourcesOf(j.origin)
	for k := range here {
		held := float64(float64(j.needs[k]) * t.end.Sub(t.start).Seconds())
		here[k].used += held
		if t.node != j.origin {
			here[k].lent += held
			origin[k].borrowed += held
		}
	}
}

// resourceFigures is what the jobs and the scenario give for one resource of a node, or of the grid.
type resourceFigures struct {
	resourceUse
	count, available   float64
	energy, attributed float64 // NaN if it draws no power
}

func (a *auditor) figuresOf(node clock.ActorID, k int) resourceFigures {
	n := &a.grid.Nodes[node]
	own := n.Group.Resource(a.grid.ResourceNames[k])
	f := resourceFigures{resourceUse: a.resourcesOf(node)[k], energy: math.NaN(), attributed: math.NaN()}
	f.count = float64(own.Count)
	f.available = float64(f.count * presentSpan(n, &a.nodes[node], &a.jobs).seconds())
	if own.Power.Busy > 0 {
		up, _ := a.upAndDown(node)
		f.attributed = float64(own.Power.Busy * f.used)
		f.energy = float64(own.Power.Idle*f.count*up) + float64((own.Power.Busy-own.Power.Idle)*f.used)
	}
	return f
}

func (a *auditor) checkResourceUse() (err error) {
	if !a.hasNeeds {
		return nil
	}
	if a.stored.Has(results.ResourcesFile) {
		err = a.stored.Each(results.ResourcesFile, a.checkResourceRow)
	}
	named := func(stated results.ResourceUse, name string) bool { return stated.Name == name }
	if !slices.EqualFunc(a.summary.Resources, a.grid.ResourceNames, named) {
		a.figures.failf(a.inSummary(), "the resources are not those of the scenario")
		return err
	}
	for k := range a.summary.Resources {
		a.checkResourceTotals(k)
	}
	return err
}

func (a *auditor) checkResourceRow(r *results.Reader) {
	node, k := a.grid.In(r, "node"), slices.Index(a.grid.ResourceNames, r.Text("resource"))
	if k < 0 || a.resourcesOf(node)[k].listed {
		a.figures.failf(r.Place(), "the scenario has no such resource, or the node has an earlier row for it")
		return
	}
	a.resourcesOf(node)[k].listed = true
	f := a.figuresOf(node, k)
	check := func(c *Check, column string, derived float64) { c.equal(r.Place, column, r.Number(column), derived, 0) }
	check(a.scenario, "count", f.count)
	check(a.figures, "used_seconds", f.used)
	check(a.figures, "utilisation", mean(f.used, f.available))
	check(a.figures, "lent_hours", f.lent/secondsPerHour)
	check(a.figures, "borrowed_hours", f.borrowed/secondsPerHour)
	check(a.energy, "energy", f.energy)
	check(a.energy, "attributed_energy", f.attributed)
}

func (a *auditor) checkResourceTotals(k int) {
	stated := &a.summary.Resources[k]
	sum := resourceFigures{energy: math.NaN(), attributed: math.NaN()}
	for node := range clock.ActorID(len(a.nodes)) {
		f := a.figuresOf(node, k)
		if !f.listed && (f.count > 0 || f.borrowed > 0) {
			a.figures.failf(a.stored.Path(results.ResourcesFile),
				"node %s has no row for %s", a.grid.Nodes[node].Name, stated.Name)
		}
		sum.count += f.count
		sum.used += f.used
		sum.lent += f.lent
		sum.available += f.available
		sum.energy = plus(sum.energy, f.energy)
		sum.attributed = plus(sum.attributed, f.attributed)
	}
	check := func(c *Check, key string, figure *float64, derived float64) {
		c.equal(a.inSummary, key+" of "+stated.Name, results.OrNaN(figure), derived, 0)
	}
	check(a.scenario, "count", new(float64(stated.Count)), sum.count)
	check(a.figures, "used_seconds", &stated.UsedSeconds, sum.used)
	check(a.figures, "utilisation", stated.Utilisation, mean(sum.used, sum.available))
	check(a.figures, "lent_hours", &stated.LentHours, sum.lent/secondsPerHour)
	check(a.energy, "energy", stated.Energy, sum.energy)
	check(a.energy, "attributed_energy", stated.AttributedEnergy, sum.attributed)
}
