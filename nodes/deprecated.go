package nodes

import "github.com/gridweave/gridweave/clock"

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

// Remind is [BrokerContext.SetTimer].
//
// Deprecated: Use [BrokerContext.SetTimer].
func (b *BrokerContext) Remind(t clock.Time) { b.SetTimer(t) }

// RemindInBackground is [BrokerContext.SetBackgroundTimer].
//
// Deprecated: Use [BrokerContext.SetBackgroundTimer].
func (b *BrokerContext) RemindInBackground(t clock.Time) { b.SetBackgroundTimer(t) }

// Remind is [Node.SetTimer].
//
// Deprecated: Use [Node.SetTimer].
func (n *Node) Remind(t clock.Time) { n.SetTimer(t) }

// RemindInBackground is [Node.SetBackgroundTimer].
//
// Deprecated: Use [Node.SetBackgroundTimer].
func (n *Node) RemindInBackground(t clock.Time) { n.SetBackgroundTimer(t) }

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
