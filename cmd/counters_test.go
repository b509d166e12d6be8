package cmd

import (
	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// countingScheme is the extension of the program "extended", which testdata/counters.txt runs.
var countingScheme = gridweave.Scheme[countingAgent]{
	Name:  "counting",
	Agent: func(a countingAgent, _ clock.ActorID, _ *nodes.Grid) nodes.Agent { return a },
}

// A countingAgent runs every job at home, and adds its step to a counter for each.
type countingAgent struct {
	Step float64 `key:"step" default:"1"`
}

func (a countingAgent) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		n.Count("seen", a.Step)
		n.Enqueue(j)
	}
	n.Schedule()
}
