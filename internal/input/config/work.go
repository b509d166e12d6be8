package config

import (
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
)

// ReferenceMIPS is what a node of speed 1 does.
const ReferenceMIPS = 1000

// Work is how long a job takes at speed 1. A scenario may also give it in million instructions.
type Work clock.Duration

var instructions = quantity.Scale{
	What: "a length", Examples: "10000MI", Max: int64(clock.MaxInput),
	Units: []quantity.Unit{
		{Size: int64(clock.Second) / ReferenceMIPS, Names: []string{"MI"}},
		{Size: 1, Names: []string{"us"}},
	},
}

// Duration returns the time at speed 1.
func (w Work) Duration() clock.Duration { return clock.Duration(w) }

func (w Work) String() string { return w.Duration().String() }

// UnmarshalText reads a duration, or a length such as 10000MI.
func (w *Work) UnmarshalText(text []byte) error {
	if !strings.HasSuffix(string(text), "MI") {
		return (*clock.Duration)(w).UnmarshalText(text)
	}
	n, err := instructions.Parse(string(text))
	*w = Work(n)
	return err
}
