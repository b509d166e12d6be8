package audit

import (
	"maps"
	"math"
	"slices"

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
		present := presentSpan(n, t, &a.jobs).seconds()
		a.accounted.equal(place, "jobs_submitted", float64(n.Submitted), float64(t.submitted), 0)
		a.accounted.equal(place, "jobs_run", float64(n.Ran), float64(t.ran), 0)
		a.figures.equal(place, "utilisation", n.Utilisation, mean(t.busy, float64(n.Cores)*present), 0)
		if a.hasNeeds {
			a.figures.equal(place, "present_time", n.PresentTime, present, 0)
		}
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
	// No table counts a broker's messages, so with brokers those of the nodes are only a lower bound.
	sent := int64(a.overNodes(func(n *results.Node, _ *nodeTotals) float64 { return float64(n.MessagesSent) }))
	if a.grid.Traits.Scheme.Brokers == 0 || sent > messages {
		count(a.figures, "messages", s.Messages, sent)
	}
	a.checkMeans()
	return nil
}

// checkSchemeTables only counts the rows of a scheme's tables, since their meaning is the scheme's own.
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
	makespan := a.makespan()
	available := a.overNodes(func(n node, own totals) float64 {
		return float64(float64(n.Cores) * presentSpan(n, own, t).seconds())
	})
	check(a.figures, "utilisation", s.Utilisation, mean(a.busy(), available), 0)
	if a.ran() == 0 {
		makespan = math.NaN()
	}
	check(a.figures, "makespan", s.Makespan, makespan, 0)
	wait := a.overNodes(func(_ node, t totals) float64 { return t.wait })
	slowdown := a.overNodes(func(_ node, t totals) float64 { return t.slowdown })
	check(a.figures, "mean_wait", s.MeanWait, mean(wait, t.measured), 0)
	check(a.figures, "mean_turnaround", s.MeanTurnaround, mean(t.turnaround, t.measured), 0)
	check(a.figures, "mean_bounded_slowdown", s.MeanBoundedSlowdown, mean(slowdown, t.measured), 1)
	var origins, sum, squares float64
	for _, n := range a.nodes {
		if own := n.slowdown / n.measured; n.measured > 0 {
			origins++
			sum += own
			squares += float64(own * own)
		}
	}
	check(a.figures, "jain_index", s.JainIndex, mean(sum*sum, origins*squares), 4)
	check(a.figures, "mean_speedup", s.MeanSpeedup, mean(t.speedup, t.measured), 1)
	check(a.figures, "area_weighted_turnaround", s.AreaWeightedTurnaround, mean(t.weightedTurnaround, t.area), 0)
	checkMax := func(measure string, p *results.Percentiles, worst float64) {
		if p != nil {
			check(a.figures, "the max of "+measure, &p.Max, worst, 1)
		}
	}
	checkMax("wait", s.Percentiles.Wait, t.worstWait)
	checkMax("turnaround", s.Percentiles.Turnaround, t.worstTurnaround)
	checkMax("bounded_slowdown", s.Percentiles.BoundedSlowdown, t.worstSlowdown)
	if s.Energy.Total != nil && a.ran() > 0 {
		check(a.energy, "energy.from", s.Energy.From, t.first.Seconds(), 0)
		check(a.energy, "energy.to", s.Energy.To, t.end.Seconds(), 0)
	}
	check(a.figures, "lost.work", &s.Lost.Work, t.lostWork, 0)
	if priced := slices.ContainsFunc(a.grid.Nodes, func(n results.Node) bool { return !math.IsNaN(n.Price) }); !priced {
		t.cost = math.NaN()
		t.measuredCost = math.NaN()
	}
	check(a.figures, "cost", s.Cost, t.cost, 0)
	meanCost := mean(t.measuredCost, t.measured) + float64(0*t.cost) // the second term makes it NaN if the total is
	check(a.figures, "mean_cost", s.MeanCost, meanCost, 0)
}
