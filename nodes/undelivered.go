package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// unanswered is a job whose transfer was lost, and the time when its sender gives up waiting for an answer.
type unanswered struct {
	job     *Job
	expires clock.Time
}

// TryMigrate is [Node.Migrate] for a node that has not just been heard from. If an outage keeps the transfer
// from it, the job stays here, and the agent gets it back in [Instant.Undelivered] after the reply timeout.
//
// The job is given for good, as by Migrate, if no other node admits it, or if it is sent to the same node a
// second time. A scheme therefore comes to an end even if every node is down.
func (n *Node) TryMigrate(j *Job, to clock.ActorID, promised clock.Time) {
	n.checkSend(to, &transferKind)
	now := n.step.now
	if n.departure(to) == now || slices.Contains(n.Unreached(j.Key), to) || !n.hasAlternative(j, to) {
		n.Migrate(j, to, promised)
		return
	}
	n.delivery.lose(n.context, to, &Transfer{j, now.Add(n.grid.Transit(n.id, to))})
	j.Undelivered++
	o := n.outages
	if o.unreached == nil {
		o.unreached = map[Key][]clock.ActorID{}
	}
	o.unreached[j.Key] = append(slices.Clip(o.unreached[j.Key]), to) // a message may hold the old list
	o.unanswered = append(o.unanswered, unanswered{j, now.Add(n.grid.ReplyTimeout(n.id, to))})
}

// Unreached lists the nodes to which [Node.TryMigrate] could not send a job from here, the latest last.
func (n *Node) Unreached(key Key) []clock.ActorID {
	if n.outages == nil {
		return nil
	}
	return n.outages.unreached[key]
}

// hasAlternative reports whether a node other than the given one admits a job, be it this node itself.
func (n *Node) hasAlternative(j *Job, to clock.ActorID) bool {
	if n.Admits(j) {
		return true
	}
	_, found := n.grid.Nearest(n.id, func(id clock.ActorID) bool { return id != to && n.grid.Admits(id, j) })
	return found
}

// takeUndelivered returns the jobs whose transfers have gone unanswered for long enough, in submit order.
func (o *outageState) takeUndelivered(now clock.Time) (jobs []*Job) {
	o.unanswered = slices.DeleteFunc(o.unanswered, func(u unanswered) bool {
		if u.expires <= now {
			jobs = append(jobs, u.job)
		}
		return u.expires <= now
	})
	slices.SortFunc(jobs, func(a, b *Job) int { return a.Compare(b.Key) })
	return jobs
}
