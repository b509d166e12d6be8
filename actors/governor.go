package actors

import "time"

const (
	trialEvents = 1 << 15 // some tens of milliseconds
	minPatience = 4
	maxPatience = 64
)

// A governor finds out, as the run goes, whether sharing windows among threads pays. That depends on
// what else the machine is doing, so it times both ways: mostly the better one, and now and then the
// other. Results cannot tell which is in use.
type governor struct {
	sharing  bool
	probing  bool    // the way in use is on trial
	usual    float64 // nanoseconds an event, the better way
	patience int     // trials between probes
	trials   int     // since the last probe

	began  time.Time
	events int
}

func newGovernor(now time.Time) governor {
	return governor{sharing: true, patience: minPatience, began: now}
}

// count takes in a window, and reports whether a trial is complete.
func (g *governor) count(events int) bool {
	g.events += events
	return g.events >= trialEvents
}

// review ends a trial, and chooses the way for the next.
func (g *governor) review(now time.Time) {
	cost := float64(now.Sub(g.began)) / float64(g.events)
	g.began, g.events = now, 0
	switch {
	case g.probing && cost < g.usual:
		g.probing, g.usual, g.patience = false, cost, minPatience
	case g.probing:
		g.probing, g.sharing, g.patience = false, !g.sharing, min(2*g.patience, maxPatience)
	default:
		if g.trials++; g.trials == 1 {
			g.usual = cost
		}
		g.usual += float64((cost - g.usual) / 4)
		if g.trials >= g.patience {
			g.probing, g.sharing, g.trials = true, !g.sharing, 0
		}
	}
}
