package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// This file shows when the nodes were in the grid, and what they gave to it and got from it.

// presence returns the part of the run for which a node was in the grid, up to the end of its last job if it left.
func (r *run) presence(node int) (from, to clock.Time) {
	n := &r.grid.Nodes[node]
	joins, _ := n.Group.Presence()
	from = max(joins, r.began)
	if math.IsNaN(n.PresentTime) { // the folder is from before nodes could be absent
		return from, clock.Never
	}
	return from, from.Add(clock.Duration(math.Round(n.PresentTime * 1e6)))
}

// countPresentCores gives each step of the timeline the mean number of cores that were in the grid.
func (r *run) countPresentCores() {
	lasting := 0.0
	for node, n := range r.grid.Nodes {
		if n.Group.JoinsAt == 0 && n.Group.LeavesAt == nil {
			lasting += float64(n.Cores)
			continue
		}
		from, to := r.presence(node)
		for i := range r.steps {
			s := &r.steps[i]
			seconds := min(to.Sub(r.began).Seconds(), s.from+s.length) - max(from.Sub(r.began).Seconds(), s.from)
			s.cores += float64(n.Cores) * max(seconds, 0) / s.length
		}
	}
	for i := range r.steps {
		r.steps[i].cores += lasting
	}
}

// describeLoans adds a table if any job ran away from its origin.
func (r *run) describeLoans(p *page) {
	if !(results.OrNaN(r.summary.LentCoreHours) > 0) {
		return
	}
	t := &Table{
		Name: "lending", Labels: 1,
		Header: []string{"Node", "Lent (core-hours)", "Borrowed (core-hours)", "Net gain", "Net gain at speed 1"},
		Note: "A node lends the cores that its guests hold, and borrows those that its own jobs hold elsewhere. " +
			"The last column weights each core-hour by the speed of the node that lent it.",
	}
	if len(r.grid.Nodes) > mostRows {
		t.Note += fmt.Sprintf(" The table stops at %s; %s has all.", human.Count(mostRows, "node"), results.NodesFile)
	}
	for _, n := range r.grid.Nodes[:min(len(r.grid.Nodes), mostRows)] {
		t.addFigures(n.Name, n.Loan.Lent, n.Loan.Borrowed,
			n.Loan.Borrowed-n.Loan.Lent, n.WeightedLoan.Borrowed-n.WeightedLoan.Lent)
	}
	p.Sections = append(p.Sections, section{Title: "Lending and borrowing", Tables: []*Table{t}})
}

// compareLoans adds a table of what each node lent and borrowed under each scheme, if any lent at all.
func compareLoans(p *page, stored *results.Stored, o *experiment.Outcome) error {
	if !measureNamed(experiment.LentCoreHours).exceeds(o, 0) {
		return nil
	}
	t := &Table{
		Name: "lending", Labels: 1, Header: []string{"Node"}, group: 2,
		Note: "Core-hours, as means over the seeds. A node lends the cores that its guests hold, and borrows those that " +
			"its own jobs hold elsewhere. " + results.OriginsFile + " has every node, with intervals.",
	}
	var lenders []string // the labels of the schemes under which any node lends
	for i := range o.Settings {
		if f := &o.Settings[i]; measureNamed(experiment.LentCoreHours).of(f).mean > 0 {
			lenders = append(lenders, f.Label)
			t.Header = append(t.Header, o.Labels.Scheme(f.Label)+": lent", "borrowed")
		}
	}
	rowOf := map[string]int{} // by node
	err := stored.Each(results.OriginsFile, func(r *results.Reader) {
		scheme, node := slices.Index(lenders, r.Text("label")), r.Text("node")
		if _, known := rowOf[node]; !known && len(t.Rows) < mostRows {
			rowOf[node] = len(t.Rows)
			t.Rows = append(t.Rows, append([]string{node}, make([]string, 2*len(lenders))...))
		}
		if row, known := rowOf[node]; known && scheme >= 0 {
			t.Rows[row][1+2*scheme] = figure(r.Number("lent_core_hours"))
			t.Rows[row][2+2*scheme] = figure(r.Number("borrowed_core_hours"))
		}
	})
	p.Sections = append(p.Sections, section{Title: "Lending and borrowing", Tables: []*Table{t}})
	return err
}
