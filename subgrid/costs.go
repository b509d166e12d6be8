package subgrid

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// This file says what the schemes pay for a decision, and what they allow for messages.

// stealTimeout returns how long a thief waits for its victim. The steal may have to wait for one decision there, and
// then takes one itself. It cannot allow for candidates, since the thief does not know the victim's queue.
func stealTimeout(grid *nodes.Grid, thief, victim clock.ActorID, members int) clock.Duration {
	turn := grid.DecisionTime + grid.Costs.Job + pace.MessageSlack(grid, members)
	return min(grid.ReplyTimeout(thief, victim)+2*turn, clock.Forever)
}

// owe has the next decision pay for placing a job.
func (a *agent) owe(n *nodes.Node, j *nodes.Job) {
	a.unpaidJobs++
	a.unpaidBags += int32(n.NoteBag(j))
}

// work is that of the open round. It has waited for as long as the round before held up its oldest new job.
func (a *agent) work(n *nodes.Node) nodes.Decision {
	d := nodes.Decision{Jobs: int(a.unpaidJobs), Bags: int(a.unpaidBags), Candidates: a.candidates(n)}
	if a.placing > 0 {
		d.Waited = max(a.lastClosed.Sub(unplacedSince(n, a.unplaced[0])), 0)
	}
	return d
}

// unplacedSince returns when a job was submitted or evicted.
func unplacedSince(n *nodes.Node, j *nodes.Job) clock.Time {
	if n.Grid().HasLeft(n.ID()) {
		return max(j.Submit, j.Arrival, n.Spec().Presence.Leaves)
	}
	return j.Submit
}

// candidates counts the pairs of a job and a member that the open round examines. A job in transit is examined only
// on the member to which it is going.
func (a *agent) candidates(n *nodes.Node) int {
	if n.Grid().Costs.Candidate == 0 {
		return 0 // This spares most runs the count.
	}
	answered := 1 + len(a.answered()) // The centre takes its own snapshot only as the round closes.
	pairs := int(a.placing) * answered
	count := func(b *nodes.Booking) {
		if b.Hold || b.Ready > n.Now() {
			pairs++
		} else {
			pairs += answered
		}
	}
	if a.full {
		for w := range n.Queue() {
			count(w.Booking())
		}
	}
	for _, m := range a.members[1:] {
		for i := 0; m.snapshot != nil && i < len(m.snapshot.Bookings); i++ {
			count(&m.snapshot.Bookings[i])
		}
	}
	return pairs
}

// surveyWork is that of placing one polled job, for which the node itself is a candidate too.
func surveyWork(n *nodes.Node, surveys []*survey) nodes.Decision {
	return nodes.Decision{Jobs: 1, Bags: n.NoteBag(surveys[0].job), Candidates: 1 + len(surveys[0].answers)}
}

// stealWork is that of looking through the queue for one job that suits a thief.
func stealWork(n *nodes.Node, _ []*steal) nodes.Decision {
	return nodes.Decision{Jobs: min(n.Waiting(), 1), Candidates: n.Waiting()}
}
