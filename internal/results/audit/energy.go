package audit

import (
	"math"

	"github.com/gridweave/gridweave/internal/results"
)

// A footprint sums up the jobs of one origin. Each sum leaves out the jobs that lack its figure.
type footprint struct {
	energy, carbon, cost float64
	jobs                 float64
}

func (a *auditor) countFootprint(r *results.Reader, j *job) {
	f := &a.nodes[j.origin].footprint
	f.energy = plus(f.energy, r.Number("attributed_energy"))
	f.carbon = plus(f.carbon, r.Number("carbon"))
	f.cost = plus(f.cost, r.Number("energy_cost"))
	f.jobs++
}

// checkParts checks each node's split of its energy, and the sums by origin.
func (a *auditor) checkParts() error {
	for i := range a.grid.Nodes {
		n, f := &a.grid.Nodes[i], &a.nodes[i].footprint
		place := func() string { return n.Place }
		a.energy.equal(place, "computing_energy", n.Computing, n.Attributed, 0)
		a.energy.equal(place, "unattributed_energy", n.Unattributed, n.Idle+n.Asleep+n.Switching+n.Down+n.Migration, 5)
		a.energy.equal(place, "facility_energy", n.Facility, n.Energy*n.PUE, n.PUE)
		for _, c := range []struct {
			column          string
			stated, derived float64
		}{
			{"origin_energy", n.Origin.Energy, f.energy},
			{"origin_carbon", n.Origin.Carbon, f.carbon},
			{"origin_energy_cost", n.Origin.Cost, f.cost},
		} {
			if !math.IsNaN(c.stated) && !a.hasCopies { // a job's row lacks the copies that ended after it
				a.energy.equal(place, c.column, c.stated, c.derived, f.jobs)
			}
		}
		if !math.IsNaN(n.Origin.Elsewhere) {
			cells := 2 * (f.jobs + float64(len(a.attempts)))
			a.energy.equal(place, "origin_energy_elsewhere", n.Origin.Elsewhere, a.nodes[i].elsewhere, cells)
		}
	}
	e, rows := &a.summary.Energy, float64(len(a.nodes))
	sum := func(what string, stated *float64, of func(*results.Node) float64) {
		derived := a.overNodes(func(n *results.Node, _ *nodeTotals) float64 { return of(n) })
		if stated != nil || what != "carbon" && what != "cost" { // those need a series on every node
			a.energy.equal(a.inSummary, "energy."+what, results.OrNaN(stated), derived, rows)
		}
	}
	sum("total", e.Total, func(n *results.Node) float64 { return n.Energy })
	sum("attributed", e.Attributed, func(n *results.Node) float64 { return n.Attributed })
	sum("unattributed", e.Unattributed, func(n *results.Node) float64 { return n.Unattributed })
	sum("idle", e.Idle, func(n *results.Node) float64 { return n.Idle })
	sum("asleep", e.Asleep, func(n *results.Node) float64 { return n.Asleep })
	sum("switching", e.Switching, func(n *results.Node) float64 { return n.Switching })
	sum("down", e.Down, func(n *results.Node) float64 { return n.Down })
	sum("migration", e.Migration, func(n *results.Node) float64 { return n.Migration })
	sum("facility", e.Facility, func(n *results.Node) float64 { return n.Facility })
	sum("carbon", e.Carbon, func(n *results.Node) float64 { return n.Carbon })
	sum("cost", e.Cost, func(n *results.Node) float64 { return n.EnergyCost })
	return nil
}
