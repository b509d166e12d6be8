package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// Schedule gives the policy a pass, if there is news for it or its timer is due. A node that is not in the grid has none.
func (n *Node) Schedule() {
	if n.timer <= n.step.now {
		n.timer = clock.Never
	} else if !n.step.news.Freed && len(n.step.news.Arrived) == 0 {
		return
	}
	if n.attendance.isAbsent() {
		return
	}
	n.step.news.Arrived = slices.DeleteFunc(n.step.news.Arrived, func(w *Waiting) bool { return w.gone })
	n.hadPass = true
	n.step.policy = n.policyName.Value()
	n.policy.Schedule(&n.Cluster, n.step.news)
	n.step.policy = ""
	n.step.news.clear()
}

// Enqueue adds a job that is here to the queue. The policy hears of it at its next pass: see [Node.Schedule].
func (n *Node) Enqueue(j *Job) *Waiting {
	w := n.admit(&j.Request, j, n.step.now)
	n.step.news.Arrived = append(n.step.news.Arrived, w)
	return w
}

// Place adds a job to the queue and reserves it the earliest hole from ready on, which is when the job is
// here. The policy is not asked, so it is for schemes that plan in the policy's stead.
func (n *Node) Place(j *Job, ready clock.Time) *Waiting {
	w := n.admit(&j.Request, j, ready)
	n.Reserve(w)
	return w
}

// Keep has a job wait on this node, where it may start from ready on. It is [Node.Place] on a node that reserves for
// every job. On one that forecasts it is [Node.Enqueue] or, if the job is not ready, [Node.Expect].
func (n *Node) Keep(j *Job, ready clock.Time) {
	switch {
	case !n.spec.Forecasts:
		n.Place(j, ready)
	case ready > n.step.now:
		n.Expect(&Transfer{Job: j, Arrival: ready})
	default:
		n.Enqueue(j)
	}
}

// Hold reserves the earliest hole for a job that another node is expected to send, and that would be here at
// ready. If the job would then finish later than promised, that counts as a regret in the results.
func (n *Node) Hold(r *Request, ready, promised clock.Time) *Waiting {
	w := n.admit(r, nil, ready)
	n.Reserve(w)
	if w.booking.Start.Add(w.booking.Length) > promised {
		n.regrets++
		w.regretted = true
	}
	return w
}

// Redeem turns a hold into the reservation of its job.
func (n *Node) Redeem(hold *Waiting, j *Job) {
	n.mustBeQueued(hold, "redeem the hold for")
	hold.job = j
	hold.booking.Hold = false
}

// Withdraw drops a hold whose job is not coming. With nil it only counts a withdrawal, for a move that had no hold.
func (n *Node) Withdraw(hold *Waiting) {
	if hold != nil {
		n.Release(hold)
	}
	n.withdrawals++
}

// FitsNow reports whether a job could start at once without delaying any reservation.
func (n *Node) FitsNow(r *Request) bool {
	held := n.spec.Held(r)
	if held > n.hosts.free || n.attendance.isAbsent() {
		return false
	}
	length := n.spec.Length(r)
	return n.free.Fits(n.step.now, length, held) &&
		(n.pool == nil || n.pool.shortage(&Booking{Request: *r, Held: held, Length: length}, n.step.now) < 0)
}

// RanFor returns the execution time of a job that has ended at this instant.
func (n *Node) RanFor(ended *Job) clock.Duration {
	i := slices.IndexFunc(n.step.due, func(e *execution) bool { return e.job == ended })
	return n.step.due[i].finish.Sub(n.step.due[i].start)
}

// Demand returns the cores that the jobs here and on their way here hold or ask for, each counted by [Spec.Demand].
func (n *Node) Demand() int { return n.demand }
