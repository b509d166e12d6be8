package economy

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// docs/economy.md explains the columns and the counters.
var (
	ledgerTable = nodes.Table{
		Name:    "economy",
		Columns: []string{"time", "user", "node", "finished", "expenses", "on_resource", "committed"},
	}
	usersTable = nodes.Table{
		Name: "users",
		Columns: []string{
			"user", "strategy", "deadline", "budget", "jobs", "completed", "late", "spent", "time_used",
			"completed_share", "budget_share", "deadline_share",
		},
	}
)

// A ledger is a user's dealings with one node so far.
type ledger struct {
	finished, onResource int64
	committed            int64 // the jobs that are planned for the node, and those that are on it
	expenses             nodes.Money
}

// An account is how a user has fared so far.
type account struct {
	jobs, returned, late, givenUp int64
	spent                         nodes.Money
	bag                           bool // whether all the jobs came at once
	began, lastReturn             clock.Time
}

// reportLedgers adds a row for each node whose ledger has changed.
func (b *broker) reportLedgers(ctx *nodes.BrokerContext) {
	for _, r := range b.resources {
		r.ledger.onResource = int64(len(r.sent))
		committed := countCell(r.ledger.committed)
		if b.settings.shortPlans() {
			// A short plan does not count them all, so a change in its count is worth no row.
			r.ledger.committed = 0
			committed = nodes.Cell{}
		}
		if r.ledger == r.reported {
			continue
		}
		r.reported = r.ledger
		ctx.AddRow(&ledgerTable,
			nodes.SecondsCell(ctx.Now()), nodes.TextCell(b.grid.Names[b.home]), nodes.TextCell(b.grid.Names[r.node]),
			countCell(r.ledger.finished), nodes.NumberCell(float64(r.ledger.expenses)),
			countCell(r.ledger.onResource), committed)
	}
}

// Close reports the user's account, if the user had any jobs.
func (b *broker) Close(ctx *nodes.BrokerContext) {
	a := &b.account
	if a.jobs == 0 {
		return
	}
	ctx.Count("late_jobs", float64(a.late))
	ctx.Count("jobs_given_up", float64(a.givenUp))

	// The terms are still open if no quote ever came, and are then given as 0.
	strategy := nodes.Cell{}
	if b.termsFixed {
		strategy = nodes.TextCell(b.settings.Strategy)
	}
	used := max(a.lastReturn.Sub(a.began), 0)
	deadlineShare := nodes.Cell{} // each job has a deadline of its own, unless they all came at once
	if a.bag {
		deadlineShare = shareCell(used.Seconds(), b.deadline)
	}
	ctx.BeginTable(&ledgerTable)
	ctx.AddRow(&usersTable,
		nodes.TextCell(b.grid.Names[b.home]), strategy, nodes.NumberCell(b.deadline), nodes.NumberCell(b.budget),
		countCell(a.jobs), countCell(a.returned), countCell(a.late), nodes.NumberCell(float64(a.spent)),
		nodes.SecondsCell(used),
		shareCell(float64(a.returned), float64(a.jobs)), shareCell(float64(a.spent), b.budget), deadlineShare)
}

func countCell(n int64) nodes.Cell { return nodes.NumberCell(float64(n)) }

// shareCell is empty if there is no limit, or no room under it.
func shareCell(part, limit float64) nodes.Cell {
	if limit <= 0 || math.IsInf(limit, 0) {
		return nodes.Cell{}
	}
	return nodes.NumberCell(part / limit)
}
