package audit

import (
	"math"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

// speedOf returns the speed by which a group's nodes plan, without the rounding of nodes.csv.
func speedOf(group *results.NodeGroup) float64 {
	return float64((group.Speed + group.MIPS/config.ReferenceMIPS) * group.Power.Slowest())
}

func (a *auditor) checkScenario() error {
	first := 0
	var metered, resting float64
	for _, group := range a.grid.Setup.Nodes {
		speed := speedOf(&group)
		for _, n := range a.grid.Nodes[first : first+max(group.Count, 1)] {
			if n.Hosts != group.Hosts || n.Cores != group.Hosts*group.Cores ||
				math.Abs(n.Speed-speed) > cell || math.IsNaN(n.Energy) != (group.Power == nil) {
				a.scenario.failf(n.Place, "the hosts, cores, speed or power of node %s are not those of the scenario", n.Name)
			}
			first++
			if group.Power != nil {
				metered++
				resting += a.restingPower(&group)
			}
		}
	}
	s, m := a.summary, &a.grid.Measures
	if metered > 0 && !math.IsNaN(resting) && !a.hasOutages {
		a.scenario.equal(a.inSummary, "energy.resting_power", results.OrNaN(s.Energy.RestingPower), resting, 0)
	}
	if s.Energy.Partial != (metered > 0 && int(metered) < first) {
		a.scenario.failf(a.inSummary(), "energy.partial is %v, but %v of the %d nodes have a power",
			s.Energy.Partial, metered, first)
	}
	a.checkTraits()
	to := math.NaN()
	if m.WarmUp+m.CoolDown > 0 {
		to = a.jobs.latest.Add(-m.CoolDown).Seconds()
	}
	a.scenario.equal(a.inSummary, "measured.from", s.Measured.From, a.jobs.first.Add(m.WarmUp).Seconds(), 0)
	a.scenario.equal(a.inSummary, "measured.to", results.OrNaN(s.Measured.To), to, 0)
	return nil
}

// checkTraits makes sure that the traits, by which the other checks go, are those of this scenario.
func (a *auditor) checkTraits() {
	place, traits := a.stored.Path(results.ScenarioFile), a.grid.Traits
	if kind := a.grid.Brokering.Kind; kind != traits.Scheme.Name {
		a.scenario.failf(place, "the brokering is %s, but the summary's traits are those of %s", kind, traits.Scheme.Name)
	}
	for i, group := range a.grid.Setup.Nodes {
		if name := traits.Policies[i].Name; group.Policy != name {
			a.scenario.failf(place, "the policy of nodes.%d is %s, but the summary's traits are those of %s",
				i, group.Policy, name)
		}
	}
	if traits.Scheme.Silent && a.summary.Messages+a.hops > 0 {
		a.scenario.failf(place, "the brokering sends nothing, but there were messages or migrations")
	}
}
