// Package gain is the rule behind the key min_gain: a job moves only if it would complete more than so much earlier.
package gain

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// OnForecasts is the default for a job on a node that forecasts. A forecast changes at every termination, and a job that
// followed each change would mostly be in transit.
const OnForecasts = 60 * clock.Second

// Least returns the gain that a move from a node must exceed. The setting is nil if the scenario has none.
func Least(setting *clock.Duration, holder *nodes.Spec) clock.Duration {
	switch {
	case setting != nil:
		return *setting
	case holder.Forecasts:
		return OnForecasts
	}
	return 0
}

// ToBeat returns the holder's offer as the other nodes must beat it.
func ToBeat(home nodes.Offer, least clock.Duration) nodes.Offer {
	if home.Finish != clock.Never {
		home.Finish = home.Finish.Add(-least)
	}
	return home
}
