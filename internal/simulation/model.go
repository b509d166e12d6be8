package simulation

import (
	"context"

	"github.com/gridweave/gridweave/actors"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// An Engine runs a model somewhere other than in this process.
type Engine func(context.Context, Model) (Stats, error)

// A Model is the actors of a scenario, with all that an engine needs to spread them over processes.
// It has no layout until the engine has chosen one with Divide.
type Model struct {
	actors.Model

	// Divide returns a layout of up to so many shards, and about how many events its windows hold.
	Divide  func(shards int) (_ *clock.Layout, width float64)
	Memory  func(workers int, owners []int) []Memory // by worker; owners gives each node's
	Types   []any                                    // a value of each type of message and record
	Inputs  []results.Input                          // the files that the model was built from
	Subject results.Subject
}

// Stats is what an engine knows about a finished run.
type Stats struct {
	actors.Stats
	Workers int // how many other processes took part
}
