// Package gain is the rule behind the key min_gain: a job moves only if it would complete more than so much earlier.
package gain

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Least returns the gain that a job's move from a node must exceed. The setting is nil if the scenario has none.
//
// A forecast changes at every termination, so by default a job does not follow small changes. That default shrinks for
// short jobs, which it would otherwise keep from ever moving.
func Least(setting *clock.Duration, holder *nodes.Spec, job *nodes.Request) clock.Duration {
	switch {
	case setting != nil:
		return *setting
	case holder.Forecasts:
		return min(60*clock.Second, job.Estimate/10)
	}
	return 0
}

// ToBeat returns the finish that another node must beat, given that on the job's holder, which may be Never.
func ToBeat(atHome clock.Time, least clock.Duration) clock.Time {
	if atHome == clock.Never {
		return atHome
	}
	return atHome.Add(-least)
}
