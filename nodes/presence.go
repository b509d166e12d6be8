package nodes

import "github.com/gridweave/gridweave/clock"

// A Presence is the span for which a node is in the grid. Every actor knows it.
type Presence struct {
	Joins  clock.Time // 0 if it is there from the beginning
	Leaves clock.Time // Never if it stays
}
