package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Exhaustive is the slow twin of [Central]: every job searches every node, every time.
func Exhaustive(grid *nodes.Grid) nodes.Broker { return exhaustive{Central(grid).(*central)} }

type exhaustive struct{ *central }

func (x exhaustive) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	waiting := &x.plan.waiting
	waiting.movable = slices.Clone(waiting.all)
	for _, e := range waiting.all {
		e.looked = unseen
		e.movable = true
	}
	x.central.Act(ctx, inbox)
}
