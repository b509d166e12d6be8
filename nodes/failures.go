package nodes

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
)

// Failures is what goes wrong in a run, and how the grid meets it.
type Failures struct {
	Outages  *outage.Schedule // for the simulator alone: no scheme may plan by it
	Timeout  clock.Duration   // how much longer than a round trip an answer may take
	Requeues int              // how often a job is queued again before it fails
}

// ReplyTimeout returns how long an actor should wait for answers from some others: the longest round trip
// and the scenario's timeout. It is Forever in a grid without outages, where every answer comes.
func (g *Grid) ReplyTimeout(self clock.ActorID, others ...clock.ActorID) clock.Duration {
	if g.Failures == nil {
		return clock.Forever
	}
	farthest := clock.Duration(0)
	for _, id := range others {
		farthest = max(farthest, g.Latency(self, id))
	}
	return 2*farthest + g.Failures.Timeout
}

// Severed returns from when an actor can never reach another again, or Never. A real actor could not know
// this, so use it only to end retries that would keep a finished run alive.
func (g *Grid) Severed(from, to clock.ActorID) clock.Time { return g.way(from, to).Severed() }

func (g *Grid) way(from, to clock.ActorID) outage.Way {
	return g.Failures.Outages.Way(from, to, g.Latency(from, to))
}
