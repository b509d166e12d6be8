// Balancer is gridweave with one more brokering scheme: a broker polls the nodes at intervals, and has the
// most loaded one send a waiting job to the least loaded. docs/library.md explains it step by step.
package main

import (
	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/cmd"
	"github.com/gridweave/gridweave/nodes"
)

type settings struct {
	Interval clock.Duration `key:"interval" default:"1m" min:"1s"`
}

type (
	poll   struct{}
	report struct{ Load float64 }
	order  struct{ To clock.ActorID }
)

var (
	pollKind   = clock.Kind{Name: "poll", Phase: clock.Query, Perishable: true}
	reportKind = clock.Kind{Name: "report", Phase: clock.Reply, Perishable: true}
	orderKind  = clock.Kind{Name: "order", Phase: clock.Command, Perishable: true}
)

func (poll) Kind() *clock.Kind   { return &pollKind }
func (report) Kind() *clock.Kind { return &reportKind }
func (order) Kind() *clock.Kind  { return &orderKind }

var balancer = gridweave.Scheme[settings]{
	Name:     "balancer",
	Messages: []clock.Message{poll{}, report{}, order{}, &nodes.Transfer{}},
	Agent:    func(settings, clock.ActorID, *nodes.Grid) nodes.Agent { return agent{} },
	Broker: func(s settings, grid *nodes.Grid) nodes.Broker {
		return &broker{settings: s, loads: make([]float64, len(grid.Specs))}
	},
}

func main() { cmd.Main(balancer) }
