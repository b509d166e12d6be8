package nodes

import "github.com/gridweave/gridweave/clock"

// Propose queues a tentative entry for a job that may run elsewhere instead. When the policy starts
// it, the start is held back: the entry only claims its cores, and comes to the agent in
// [Instant.Claimed]. The agent must confirm or retract it within the lead. The policy plans for the
// lead as part of the job, so no reservation is upset.
func (n *Node) Propose(standIn *Job, lead clock.Duration) *Waiting {
	w := n.Enqueue(standIn)
	w.tentative = true
	w.booking.Length += lead
	return w
}

// Confirm starts the real job on the cores that its entry has claimed.
func (n *Node) Confirm(claim *Waiting, j *Job) {
	b := &claim.booking
	if !claim.tentative || !claim.gone || n.step.now.Add(n.spec.Length(&j.Request)) > b.Start.Add(b.Length) {
		n.refuse(claim, "confirm", "it has no claim, or its lead has passed")
	}
	if n.attendance.isAbsent() {
		n.refuse(claim, "confirm", "the node is not in the grid")
	}
	n.hosts.free += b.Held
	claim.job = j
	claim.tentative = false
	n.launch(claim)
}

// Retract drops a tentative entry, whether it still waits or has claimed its cores.
func (n *Node) Retract(w *Waiting) {
	if !w.tentative {
		n.refuse(w, "retract", "it is not tentative")
	}
	if b := &w.booking; w.gone {
		n.hosts.free += b.Held
		n.demand -= n.spec.demand(b.Key, b.Held)
		rest := b.Start.Add(b.Length).Sub(n.step.now)
		n.free.Give(n.step.now, rest, b.Held)
		if n.pool != nil {
			n.pool.unbook(b.Key, b.Held, n.step.now, rest)
		}
		n.step.news.Freed = true
	} else {
		n.Release(w)
	}
	w.job = nil
	w.tentative = false
}
