package results

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

const (
	ledgerHeader = "time,user,node,finished,expenses,on_resource,committed"
	usersHeader  = "user,strategy,deadline,budget,jobs,completed,late,spent,time_used,completed_share,budget_share,deadline_share"
)

// user returns the name of the node whose broker an actor is.
func (w *Writer) user(broker clock.ActorID) string { return w.nodes[int(broker)-len(w.nodes)].name }

// begin makes a table when its first row comes.
func (w *Writer) begin(t **table, name, header string) (_ *table, err error) {
	if *t == nil {
		*t, err = newTable(w.files, name, header)
	}
	return *t, err
}

func (w *Writer) writeLedger(e *clock.Entry, l *nodes.Ledger) error {
	t, err := w.begin(&w.ledger, LedgerFile, ledgerHeader)
	if err != nil {
		return err
	}
	t.time(e.At)
	t.word(w.user(e.Actor))
	t.word(w.nodes[l.Node].name)
	t.integer(l.Finished)
	t.decimal(float64(l.Expenses))
	t.integer(l.OnResource)
	t.integer(l.Committed)
	return t.endRow()
}

func (w *Writer) writeAccount(broker clock.ActorID, a *nodes.Account) error {
	t, err := w.begin(&w.users, UsersFile, usersHeader)
	if err == nil {
		_, err = w.begin(&w.ledger, LedgerFile, ledgerHeader) // also if no job was ever sent
	}
	if err != nil {
		return err
	}
	budget, spent, used := float64(a.Budget), float64(a.Spent), max(a.LastReturn.Sub(a.Began), 0)
	hasDeadline, hasBudget := !math.IsInf(a.Deadline, 0), !math.IsInf(budget, 0)
	t.word(w.user(broker))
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
