// Gossip is gridweave with one more brokering scheme: nodes tell their neighbours their load, and
// send each new job to the one that seems least loaded.
//
//	go run . compare scenario.yaml --brokering local,gossip,subgrid
//	go run . run scenario.yaml --workers 2
package main

import (
	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/cmd"
	"github.com/gridweave/gridweave/nodes"
)

func main() {
	cmd.Main(gridweave.Scheme[settings]{
		Name:     "gossip",
		Messages: []clock.Message{report{}, &nodes.Transfer{}}, // listed so that they can cross to workers
		Agent: func(s settings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
			return &agent{settings: s, neighbours: grid.Within(self, 1), heard: map[clock.ActorID]int{}}
		},
	})
}

// settings become keys under brokering.
type settings struct {
	// Margin is by how much a neighbour's load must be lower to be worth a move.
	Margin float64 `key:"margin" default:"0.25" min:"0"`
}

// A report is its sender's demand for cores. Like any message, it is plain data with exported fields.
type report struct{ Demand int }

var reportKind = clock.Kind{Name: "report", Phase: clock.Reply}

func (report) Kind() *clock.Kind { return &reportKind }

// An agent acts for one node. Of the others it knows only their sizes, and what they last reported.
type agent struct {
	settings
	neighbours []clock.ActorID
	heard      map[clock.ActorID]int // never ranged over, as its order would change the results
	told       int                   // the demand that it last reported
}

// Act is called once for all that is due at an instant.
func (a *agent) Act(n *nodes.Node, due nodes.Instant) {
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case report:
			a.heard[e.From] = m.Demand
		case *nodes.Transfer:
			n.Expect(m) // the job comes out of Arrivals when its data has followed
		}
	}
	for j := range n.Arrivals() {
		n.Enqueue(j) // a job moves only once
	}
	for _, j := range due.Submitted {
		a.place(n, j)
	}
	n.Schedule()
	if n.Demand() != a.told {
		a.told = n.Demand()
		for _, id := range a.neighbours {
			n.SendInBackground(id, report{a.told}) // a background message does not keep the run alive
		}
	}
}

// place must enqueue, send or reject the job: a run that loses one fails.
func (a *agent) place(n *nodes.Node, j *nodes.Job) {
	specs := n.Grid().Specs
	best, found := n.ID(), n.Admits(j)
	least := n.Spec().Load(n.Demand()) - a.Margin
	for _, id := range a.neighbours {
		if load := specs[id].Load(a.heard[id]); n.Grid().Admits(id, j) && (!found || load < least) {
			best, least = id, load
			found = true
		}
	}
	if !found {
		best, found = n.Grid().NearestFor(j.Key, n.ID(), func(id clock.ActorID) bool { return n.Grid().Admits(id, j) })
	}
	switch {
	case !found:
		n.RejectAsTooLarge(j)
	case best == n.ID():
		n.Enqueue(j)
	default:
		a.heard[best] += specs[best].Held(&j.Request) // or a burst would all go to one neighbour
		n.Migrate(j, best, clock.Never)               // Never means that no finish is promised
	}
}
