package audit

import (
	"maps"
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

// mean is NaN if there is nothing to average.
func mean(sum, count float64) float64 {
	if count == 0 {
		return math.NaN()
	}
	return sum / count
}

func (a *auditor) ran() int64 { return a.jobs.byState[completed] + a.jobs.byState[killed] }

func (a *auditor) makespan() float64 { return max(a.jobs.end.Sub(a.jobs.first), 0).Seconds() }

func (a *auditor) checkNodes() error {
	firstCore := int64(0)
	for i := range a.grid.Nodes {
		n, t := &a.grid.Nodes[i], &a.nodes[i]
		place := func() string { return n.Place }
		a.cores.equal(place, "first_core", float64(n.FirstCore), float64(firstCore), 0)
		firstCore += n.Cores
		a.accounted.equal(place, "jobs_submitted", float64(n.Submitted), float64(t.submitted), 0)
		a.accounted.equal(place, "jobs_run", float64(n.Ran), float64(t.ran), 0)
		a.figures.equal(place, "utilisation", n.Utilisation, mean(t.busy, float64(n.Cores)*a.makespan()), 0)
		if n.Utilisation > 1+cell {
			a.cores.failf(n.Place, "the cores did more work than they had time for")
		}
		a.figures.equal(place, "mean_wait", n.Wait, mean(t.wait, t.measured), 0)
		a.figures.equal(place, "mean_bounded_slowdown", n.Slowdown, mean(t.slowdown, t.measured), 1)
		a.energy.equal(place, "energy", n.Energy, n.Attributed+n.Unattributed, 2)
		if !math.IsNaN(n.Energy) {
			a.energy.equal(place, "attributed_energy", n.Attributed, t.attributed, float64(t.ran+2*int64(len(a.attempts))))
		}
	}
	return nil
}

// overNodes adds up a figure of the nodes that have it. It is NaN if none has.
func (a *auditor) overNodes(of func(*results.Node, *nodeTotals) float64) float64 {
	sum := math.NaN()
	for i := range a.nodes {
		sum = plus(sum, of(&a.grid.Nodes[i], &a.nodes[i]))
	}
	return sum
}

func (a *auditor) busy() float64 {
	return a.overNodes(func(_ *results.Node, t *nodeTotals) float64 { return t.busy })
}

func (a *auditor) checkScenario() error {
	first := 0
	var metered, resting float64
	for _, group := range a.grid.Setup.Nodes {
		for _, n := range a.grid.Nodes[first : first+max(group.Count, 1)] {
			if n.Hosts != group.Hosts || n.Cores != group.Hosts*group.Cores || math.Abs(n.Speed-float64((group.Speed+group.MIPS/config.ReferenceMIPS)*group.Power.Slowest())) > cell || math.IsNaN(n.Energy) != (group.Power == nil) {
				a.scenario.failf(n.Place, "the hosts, cores, speed or power of node %s are not those of the scenario", n.Name)
			}
			if first++; group.Power != nil {
				metered, resting = metered+1, resting+float64(group.Power.Resting()*float64(group.Hosts))
			}
		}
	}
	s, m := a.summary, &a.grid.Measures
	if metered > 0 && !math.IsNaN(resting) && !a.fallible {
		a.scenario.equal(a.inSummary, "energy.resting_power", results.OrNaN(s.Energy.RestingPower), resting, 0)
	}
	if s.Energy.Partial != (metered > 0 && int(metered) < first) {
		a.scenario.failf(a.inSummary(), "energy.partial is %v, but %v of the %d nodes have a power", s.Energy.Partial, metered, first)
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
			a.scenario.failf(place, "the policy of nodes.%d is %s, but the summary's traits are those of %s", i, group.Policy, name)
		}
	}
	if traits.Scheme.Silent && a.summary.Messages+a.hops > 0 {
		a.scenario.failf(place, "the brokering sends nothing, but there were messages or migrations")
	}
}

func (a *auditor) checkSummary() error {
	s, t := a.summary, &a.jobs
	count := func(c *Check, what string, stated, derived int64) {
		if stated != derived {
			c.failf(a.inSummary(), "%s is %d, but the other figures give %d", what, stated, derived)
		}
	}
	count(a.accounted, "jobs.read", s.Jobs.Read, s.Jobs.Skipped+t.rows)
	for state, stated := range []int64{s.Jobs.Completed, s.Jobs.Killed, s.Jobs.Rejected, s.Jobs.Failed, s.Jobs.Unfinished} {
		name := []string{completed, killed, rejected, failed, unfinished}[state]
		count(a.accounted, "the count of "+name, stated, t.byState[name])
	}
	skipped := int64(0)
	for _, w := range s.Workloads {
		count(a.accounted, "read of workload "+w.Name, w.Read, w.Skipped+t.byWorkload[w.Name])
		skipped += w.Skipped
	}
	count(a.accounted, "jobs.skipped", s.Jobs.Skipped, skipped)
	count(a.accounted, "lost.attempts", s.Lost.Attempts, int64(len(a.attempts)))
	count(a.moves, "migrations", s.Migrations, a.hops)
	count(a.moves, "jobs_migrated", s.JobsMigrated, t.migrated)
	count(a.figures, "jobs_measured", s.JobsMeasured, int64(t.measured))
	messages := int64(0)
	for _, kind := range slices.Sorted(maps.Keys(s.MessagesByType)) {
		messages += s.MessagesByType[kind]
	}
	count(a.figures, "messages", s.Messages, messages)
	// No table has a broker's messages.
	if sent := int64(a.overNodes(func(n *results.Node, _ *nodeTotals) float64 { return float64(n.MessagesSent) })); a.grid.Traits.Scheme.Brokers == 0 || sent > messages {
		count(a.figures, "messages", s.Messages, sent)
	}
	a.checkMeans()
	return nil
}

// checkSchemeTables can only count their rows, since their meaning is the scheme's own.
func (a *auditor) checkSchemeTables() error {
	for _, file := range slices.Sorted(maps.Keys(a.summary.Tables)) {
		if !results.IsSchemeTable(file) {
			a.figures.failf(a.inSummary(), "tables lists %q, which is no name for a scheme's table", file)
			continue
		}
		rows := int64(0)
		if err := a.stored.Each(file, func(*results.Reader) { rows++ }); err != nil {
			return err
		}
		if stated := a.summary.Tables[file]; rows != stated {
			a.figures.failf(a.stored.Path(file), "it has %d rows, but the summary says %d", rows, stated)
		}
	}
	return nil
}

func (a *auditor) checkMeans() {
	s, t := a.summary, &a.jobs
	check := func(c *Check, what string, stated *float64, derived, cells float64) {
		c.equal(a.inSummary, what, results.OrNaN(stated), derived, cells)
	}
	type (
		node   = *results.Node
		totals = *nodeTotals
	)
	makespan, cores := a.makespan(), a.overNodes(func(n node, _ totals) float64 { return float64(n.Cores) })
	check(a.figures, "utilisation", s.Utilisation, mean(a.busy(), cores*makespan), 0)
	if a.ran() == 0 {
		makespan = math.NaN()
	}
	check(a.figures, "makespan", s.Makespan, makespan, 0)
	check(a.figures, "mean_wait", s.MeanWait, mean(a.overNodes(func(_ node, t totals) float64 { return t.wait }), t.measured), 0)
	check(a.figures, "mean_turnaround", s.MeanTurnaround, mean(t.turnaround, t.measured), 0)
	check(a.figures, "mean_bounded_slowdown", s.MeanBoundedSlowdown, mean(a.overNodes(func(_ node, t totals) float64 { return t.slowdown }), t.measured), 1)
	var origins, sum, squares float64
	for _, n := range a.nodes {
		if own := n.slowdown / n.measured; n.measured > 0 {
			origins, sum, squares = origins+1, sum+own, squares+float64(own*own)
		}
	}
	check(a.figures, "jain_index", s.JainIndex, mean(sum*sum, origins*squares), 4)
	check(a.figures, "mean_speedup", s.MeanSpeedup, mean(t.speedup, t.measured), 1)
	check(a.figures, "area_weighted_turnaround", s.AreaWeightedTurnaround, mean(t.weightedTurnaround, t.area), 0)
	for i, p := range []*results.Percentiles{s.Percentiles.Wait, s.Percentiles.Turnaround, s.Percentiles.BoundedSlowdown} {
		if p != nil {
			check(a.figures, "the max of "+[]string{"wait", "turnaround", "bounded_slowdown"}[i], &p.Max, []float64{t.worstWait, t.worstTurnaround, t.worstSlowdown}[i], 1)
		}
	}
	if s.Energy.Total != nil && a.ran() > 0 {
		check(a.energy, "energy.from", s.Energy.From, t.first.Seconds(), 0)
		check(a.energy, "energy.to", s.Energy.To, t.end.Seconds(), 0)
	}
	check(a.figures, "lost.work", &s.Lost.Work, t.lostWork, 0)
	if priced := slices.ContainsFunc(a.grid.Nodes, func(n results.Node) bool { return !math.IsNaN(n.Price) }); !priced {
		t.cost, t.measuredCost = math.NaN(), math.NaN()
	}
	check(a.figures, "cost", s.Cost, t.cost, 0)
	check(a.figures, "mean_cost", s.MeanCost, mean(t.measuredCost, t.measured)+float64(0*t.cost), 0) // NaN with the total
}
