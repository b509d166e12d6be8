package audit

import (
	"slices"

	"github.com/gridweave/gridweave/internal/results"
)

const secondsPerHour = 3600

// checkGuest checks an execution away from its job's origin against the rules that a node has for each guest.
func (a *auditor) checkGuest(j *job, t *allocation, before *history) {
	node := &a.grid.Nodes[t.node]
	rules := node.Group.Guests
	if rules == nil {
		return
	}
	if len(rules.From) > 0 && !slices.ContainsFunc(rules.From, func(name string) bool { return a.grid.Covers(name, j.origin) }) {
		a.guests.failf(t.place, "node %s takes no guests from %s", node.Name, a.grid.Nodes[j.origin].Name)
	}
	if held := max(t.held(), j.cores); rules.MaxCores != nil && held > *rules.MaxCores {
		a.guests.failf(t.place, "the guest held %d cores, but node %s allows %d", held, node.Name, *rules.MaxCores)
	}
	if rules.MaxRunTime == nil {
		return
	}
	if asked := a.leastEstimate(j, t, before); asked > rules.MaxRunTime.Seconds()+cell/2 {
		a.guests.failf(t.place, "the guest asked for %ss or more, but node %s allows %v",
			describe(asked), node.Name, *rules.MaxRunTime)
	}
}

// leastEstimate returns a lower bound, in seconds, on the estimate with which a job came to an execution, at the speed of
// that node. Checkpoints take work off an estimate. How much is not known if speeds changed or the job had copies.
func (a *auditor) leastEstimate(j *job, t *allocation, before *history) (seconds float64) {
	node := &a.grid.Nodes[t.node]
	if !node.Shared {
		seconds = t.end.Sub(t.start).Seconds()
	}
	if before.saved > 0 && (before.scripted || a.hasCopies) {
		return seconds
	}
	rounding := float64(cell*(float64(before.count)+before.saved.Seconds())) + j.estimateRounding
	return max(seconds, (j.estimate-before.work-rounding)/speedOf(node.Group))
}

// loans is a node's core-seconds, both as they are and times the speed of the node that lent them.
type loans struct {
	plain, weighted results.Loan
}

func (a *auditor) countLoan(j *job, t *allocation, busy float64) {
	held := busy // a shared core is held only for the job's own share of the time
	if !a.grid.Nodes[t.node].Shared {
		held = float64(float64(t.held()) * t.end.Sub(t.start).Seconds())
	}
	weighted := float64(held * speedOf(a.grid.Nodes[t.node].Group))
	lender, borrower := &a.nodes[t.node].loans, &a.nodes[j.origin].loans
	lender.plain.Lent += held
	lender.weighted.Lent += weighted
	borrower.plain.Borrowed += held
	borrower.weighted.Borrowed += weighted
}

func (a *auditor) checkLoans() error {
	if !a.hasNeeds {
		return nil
	}
	lent := 0.0
	for i := range a.nodes {
		n, own := &a.grid.Nodes[i], &a.nodes[i].loans
		check := func(column string, hours, seconds float64) {
			a.figures.equal(func() string { return n.Place }, column, hours, seconds/secondsPerHour, 1)
		}
		check("lent_core_hours", n.Loan.Lent, own.plain.Lent)
		check("borrowed_core_hours", n.Loan.Borrowed, own.plain.Borrowed)
		check("lent_weighted_core_hours", n.WeightedLoan.Lent, own.weighted.Lent)
		check("borrowed_weighted_core_hours", n.WeightedLoan.Borrowed, own.weighted.Borrowed)
		lent += own.plain.Lent
	}
	a.figures.equal(a.inSummary, "lent_core_hours", results.OrNaN(a.summary.LentCoreHours), lent/secondsPerHour, 1)
	return nil
}
