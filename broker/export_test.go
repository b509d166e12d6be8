package broker

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Exhaustive is the slow twin of [Central]: every job searches every node, every time.
func Exhaustive(grid *nodes.Grid) nodes.Broker { return exhaustive{Central(grid).(*central)} }

type exhaustive struct{ *central }

func (x exhaustive) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	for _, e := range x.plan.waiting {
		e.looked = unseen
	}
	x.central.Act(ctx, inbox)
}
