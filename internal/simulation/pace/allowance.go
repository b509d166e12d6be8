package pace

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// MessageSlack is what a plan allows for a job's messages to queue on their way: one ahead of them from each member of a
// subgrid, and their own turn. A job that is a microsecond late for its reservation may otherwise lose it.
func MessageSlack(grid *nodes.Grid, members int) clock.Duration {
	return clock.Duration(members+1) * grid.Costs.Message
}

// AnswerTimeout returns how long an actor waits for some others that it has asked. It allows for the question and the
// answers to queue. An actor that gave up sooner would ask more often than they can answer.
func AnswerTimeout(grid *nodes.Grid, self clock.ActorID, others []clock.ActorID) clock.Duration {
	return min(grid.ReplyTimeout(self, others...)+2*MessageSlack(grid, len(others)+1), clock.Forever)
}
