package tasks

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// CentralQueueSettings are the scenario's keys for [CentralQueue], which has none of its own.
type CentralQueueSettings struct{}

// Check refuses a grid that the scheme cannot work with.
func (CentralQueueSettings) Check(grid *nodes.Grid) error { return checkWorkers(grid) }

// CentralQueueBroker returns a broker with one queue of all tasks, first come, first served. It hears of every task's
// end, so no core is idle while a task waits, but for the time that messages take. Sparrow is measured against it.
func CentralQueueBroker(_ CentralQueueSettings, grid *nodes.Grid) nodes.Broker {
	return newDispatcher(grid, 0, len(grid.Specs), 0)
}

// CentralQueue returns an agent that leaves all its bags to the [CentralQueueBroker].
func CentralQueue(CentralQueueSettings, clock.ActorID, *nodes.Grid) nodes.Agent {
	p := &centralQueue{dispatched{cutoff: clock.Forever}}
	return p.serving(p)
}

type centralQueue struct{ dispatched }

func (*centralQueue) work(*nodes.Node, *bag) nodes.Decision { return noWork }

func (c *centralQueue) place(n *nodes.Node, b *bag) {
	c.submit(n, n.Grid().Broker(), b.tasks, n.NoteBag(b.tasks[0]))
}
