package broker

import "github.com/gridweave/gridweave/nodes"

var walkingBacklog = nodes.Slowdown{
	Long: 2000,
	Slow: 10_000_000, // a second or more
	Notice: "the broker goes through thousands of waiting jobs at every decision, so the run's time grows with " +
		"the square of its backlog; a lower load or fewer jobs at once avoid this",
}
