package results

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A broker from outside may still emit the deprecated nodes.Ledger and nodes.Account. Their tables keep the
// columns that they were released with, whatever the economy adds to its own.
var (
	ledgerTable = nodes.Table{
		Name: "economy", Columns: []string{"time", "user", "node", "finished", "expenses", "on_resource", "committed"},
	}
	accountTable = nodes.Table{Name: "users", Columns: []string{
		"user", "strategy", "deadline", "budget", "jobs", "completed", "late", "spent", "time_used",
		"completed_share", "budget_share", "deadline_share",
	}}
)

type (
	ledger  = nodes.Ledger  //nolint:staticcheck // this file is what keeps it working
	account = nodes.Account //nolint:staticcheck // likewise
)

func (w *Writer) writeLedger(e *clock.Entry, l *ledger) error {
	t, err := w.scheme.open(&ledgerTable)
	if err != nil {
		return err
	}
	t.time(e.At)
	t.word(w.labels[w.Grid.NodeOf(e.Actor)].name)
	t.word(w.labels[l.Node].name)
	t.integer(l.Finished)
	t.decimal(float64(l.Expenses))
	t.integer(l.OnResource)
	t.integer(l.Committed)
	return t.endRow()
}

func (w *Writer) writeAccount(e *clock.Entry, a *account) error {
	if _, err := w.scheme.open(&ledgerTable); err != nil {
		return err
	}
	t, err := w.scheme.open(&accountTable)
	if err != nil {
		return err
	}
	budget, spent := float64(a.Budget), float64(a.Spent)
	hasDeadline, hasBudget := !math.IsInf(a.Deadline, 0), !math.IsInf(budget, 0)
	used := max(a.LastReturn.Sub(a.Began), 0)
	t.word(w.labels[w.Grid.NodeOf(e.Actor)].name)
	t.word(escape(a.Strategy))
	t.optional(hasDeadline, a.Deadline)
	t.optional(hasBudget, budget)
	t.integer(a.Jobs)
	t.integer(a.Returned)
	t.integer(a.Late)
	t.decimal(spent)
	t.duration(used)
	t.ratio(float64(a.Returned), float64(a.Jobs))
	t.optional(hasBudget && budget > 0, spent/budget)
	t.optional(hasDeadline && a.Deadline > 0 && a.Bag, used.Seconds()/a.Deadline)
	return t.endRow()
}
