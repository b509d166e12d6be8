package nodes

import "github.com/gridweave/gridweave/clock"

// Guests are a node's rules for the jobs that were submitted elsewhere. Every actor knows them.
type Guests struct {
	From       func(origin clock.ActorID) bool // nil if they may come from anywhere
	MaxCores   int                             // that one guest may hold
	MaxRunTime clock.Duration                  // for a guest's estimate at this node's speed
	Share      *GuestShare                     // nil if they may fill the node
}

// A GuestShare is the most that all the guests of a node may hold at once.
type GuestShare struct {
	Cores int
	Named Needs
}
