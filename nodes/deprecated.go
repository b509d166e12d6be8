package nodes

import (
	"math"

	"github.com/gridweave/gridweave/clock"
)

// Desk is [BrokerContext].
//
// Deprecated: Use [BrokerContext].
type Desk = BrokerContext

// NewDesk is [NewBrokerContext].
//
// Deprecated: Use [NewBrokerContext].
func NewDesk(id clock.ActorID, grid *Grid, broker Broker) *Desk {
	return NewBrokerContext(id, grid, broker)
}

// Divider is [MultiQueuePolicy].
//
// Deprecated: Use [MultiQueuePolicy].
type Divider = MultiQueuePolicy

// Remind is SetTimer.
//
// Deprecated: Use SetTimer.
func (e *endpoint) Remind(t clock.Time) { e.SetTimer(t) }

// RemindInBackground is SetBackgroundTimer.
//
// Deprecated: Use SetBackgroundTimer.
func (e *endpoint) RemindInBackground(t clock.Time) { e.SetBackgroundTimer(t) }

// Warm is [Node.Prefetch].
//
// Deprecated: Use [Node.Prefetch].
func (n *Node) Warm(depth int) int { return n.Prefetch(depth) }

// WarmForAlarm is [Node.PrefetchForAlarm].
//
// Deprecated: Use [Node.PrefetchForAlarm].
func (n *Node) WarmForAlarm(at clock.Time) int { return n.PrefetchForAlarm(at) }

// Sweep is [Cluster.Compress].
//
// Deprecated: Use [Cluster.Compress].
func (c *Cluster) Sweep() { c.Compress() }

// Patience is [Grid.ReplyTimeout].
//
// Deprecated: Use [Grid.ReplyTimeout].
func (g *Grid) Patience(self clock.ActorID, others ...clock.ActorID) clock.Duration {
	return g.ReplyTimeout(self, others...)
}

// currentRoster serves the programs that build a Grid themselves and never call SetBrokers. Their brokers
// sit beside consecutive nodes, from BrokerAt on.
func (g *Grid) currentRoster() *roster {
	if g.roster == nil {
		g.roster = new(roster)
		for i := range g.Broker() {
			g.roster.brokers = append(g.roster.brokers, BrokerSpec{At: (g.BrokerAt + i) % g.Broker()})
			g.roster.serving = append(g.roster.serving, int32(i))
		}
	}
	return g.roster
}

// A Ledger is a user's dealings with one node so far: a row of economy.csv.
//
// Deprecated: Declare a [Table], and use AddRow.
type Ledger struct {
	Node                            clock.ActorID
	Finished, OnResource, Committed int64 // jobs; the committed include those on the resource
	Expenses                        Money
}

// An Account is the outcome of a user's broker: a row of users.csv.
//
// Deprecated: Declare a [Table], and use AddRow.
type Account struct {
	Strategy             string
	Deadline             float64 // seconds from a job's submission; +Inf for none
	Budget, Spent        Money   // the budget is +Inf if there is none
	Bag                  bool    // whether all jobs came at once
	Jobs, Returned, Late int64
	Began, LastReturn    clock.Time
}

// These keep the columns that Ledger and Account were released with, whatever the economy adds to its own.
var (
	ledgerTable  = Table{"economy", []string{"time", "user", "node", "finished", "expenses", "on_resource", "committed"}}
	accountTable = Table{"users", []string{
		"user", "strategy", "deadline", "budget", "jobs", "completed", "late", "spent", "time_used",
		"completed_share", "budget_share", "deadline_share",
	}}
)

// Emit adds a *[Ledger] or an *[Account] to the results.
//
// Deprecated: Declare a [Table], and use AddRow.
func (b *BrokerContext) Emit(r clock.Record) {
	names := b.network.Names
	user := TextCell(names[b.network.NodeOf(b.self)])
	count := func(n int64) Cell { return NumberCell(float64(n)) }
	share := func(part, whole float64) Cell {
		if whole <= 0 || math.IsInf(whole, 0) {
			return Cell{}
		}
		return NumberCell(part / whole)
	}
	switch r := r.(type) {
	case *Ledger:
		b.AddRow(&ledgerTable, SecondsCell(b.Now()), user, TextCell(names[r.Node]),
			count(r.Finished), NumberCell(float64(r.Expenses)), count(r.OnResource), count(r.Committed))
	case *Account:
		used := max(r.LastReturn.Sub(r.Began), 0)
		deadlineShare := Cell{}
		if r.Bag {
			deadlineShare = share(used.Seconds(), r.Deadline)
		}
		b.BeginTable(&ledgerTable)
		b.AddRow(&accountTable, user, TextCell(r.Strategy), NumberCell(r.Deadline), NumberCell(float64(r.Budget)),
			count(r.Jobs), count(r.Returned), count(r.Late), NumberCell(float64(r.Spent)), SecondsCell(used),
			share(float64(r.Returned), float64(r.Jobs)), share(float64(r.Spent), float64(r.Budget)), deadlineShare)
	default:
		b.context.Emit(r)
	}
}
