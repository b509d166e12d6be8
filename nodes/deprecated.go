package nodes

import (
	"iter"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes/profile"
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

// Transit is [Grid.TransitOf] for a job that has no data of its own.
//
// Deprecated: Use [Grid.TransitOf].
func (g *Grid) Transit(from, to clock.ActorID) clock.Duration {
	return g.transit(g.MigrationData, from, to)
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

// Add gives a job its earliest hole from ready on, by its cores alone.
//
// Deprecated: Use [View.Add], which counts the node's pools too.
func (f *Forecast) Add(ready clock.Time, length clock.Duration, held int) {
	cores := Forecast{Free: f.Free, InOrder: f.InOrder}
	View{grid: new(Grid), forecast: &cores}.add(Key{}, ready, length, held)
	f.Free = cores.Free
}

// Offer is [View.OfferAgain] by cores alone.
//
// Deprecated: Use [View.OfferAgain], which counts the node's pools too.
func (b *Booking) Offer(node clock.ActorID, from clock.Time, free profile.Profile) Offer {
	return View{node: node, forecast: &Forecast{Free: free}}.OfferAgain(b, from)
}

// OfferAtHome is [View.Offer] by cores alone.
//
// Deprecated: Use [View.Offer], which counts the node's pools too.
func (g *Grid) OfferAtHome(r *Request, holder clock.ActorID, from clock.Time, free profile.Profile) Offer {
	return g.View(holder, &Forecast{Free: free}).Offer(r, from)
}

// Improve is [View.Improve] by cores alone.
//
// Deprecated: Use [View.Improve], which counts the node's pools too.
func (g *Grid) Improve(
	best *Offer, r *Request, holder clock.ActorID, leaves clock.Time, candidate clock.ActorID, free profile.Profile,
) bool {
	return g.View(candidate, &Forecast{Free: free}).Improve(best, r, holder, leaves)
}

// Reconsider replaces the earliest offer for a job by the greenest, going by cores alone.
//
// Deprecated: Use [Grid.Greenest], which counts the nodes' pools too.
func (g *Grid) Reconsider(
	best *Offer, home Offer, reserved bool, r *Request, holder clock.ActorID, leaves clock.Time,
	others iter.Seq2[clock.ActorID, profile.Profile],
) {
	*best = g.Greenest(&Choice{r, holder, leaves, home, *best, reserved}, func(yield func(View) bool) {
		for id, free := range others {
			if !yield(g.View(id, &Forecast{Free: free})) {
				return
			}
		}
	})
}
