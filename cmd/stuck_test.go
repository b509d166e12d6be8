package cmd

import (
	"os"
	"time"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// stuckScheme is the extension of the program "stuck". If there is a file "stick", it makes a file "is-stuck" and
// never finishes building the grid. It stands for any phase that does not look at its context.
var stuckScheme = gridweave.Scheme[countingAgent]{
	Name: "stuck",
	Agent: func(a countingAgent, _ clock.ActorID, _ *nodes.Grid) nodes.Agent {
		if _, err := os.Stat("stick"); err == nil {
			must(0, os.WriteFile("is-stuck", nil, 0o666))
			time.Sleep(24 * time.Hour)
		}
		return a
	},
}
