package nodes

import (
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

// Prefetch is a stage of prefetching for messages. It returns 0.
//
// Deprecated: Use [Node.PrefetchStage].
func (n *Node) Prefetch(depth int) int {
	n.PrefetchStage(depth, clock.Never)
	return 0
}

// PrefetchForAlarm is every stage of prefetching for an alarm. It returns 0.
//
// Deprecated: Use [Node.PrefetchStage].
func (n *Node) PrefetchForAlarm(at clock.Time) int {
	for stage := 0; n.PrefetchStage(stage, at); {
		stage++
	}
	return 0
}

// Warm is [Node.Prefetch].
//
// Deprecated: Use [Node.PrefetchStage].
func (n *Node) Warm(depth int) int { return n.Prefetch(depth) }

// WarmForAlarm is [Node.PrefetchForAlarm].
//
// Deprecated: Use [Node.PrefetchStage].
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

// impliedRoster serves the programs that build a Grid themselves and never call SetBrokers. Their brokers
// sit beside consecutive nodes, from BrokerAt on.
func (g *Grid) impliedRoster() *roster {
	r := new(roster)
	for i := range g.Broker() {
		r.brokers = append(r.brokers, BrokerSpec{At: (g.BrokerAt + i) % g.Broker()})
		r.serving = append(r.serving, int32(i))
	}
	return r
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

// Emit adds a *[Ledger] or an *[Account] to the results.
//
// Deprecated: Declare a [Table], and use AddRow.
func (b *BrokerContext) Emit(r clock.Record) { b.context.Emit(r) }
