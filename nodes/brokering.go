package nodes

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// Schedule gives the policy a pass, if there is news for it or its timer is due.
func (n *Node) Schedule() {
	if n.timer <= n.step.now {
		n.timer = clock.Never
	} else if !n.step.news.Freed && len(n.step.news.Arrived) == 0 {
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

// Hold reserves the earliest hole for a job that another node is expected to send, and that would be here at
// ready. If the job would then finish later than promised, that counts as a regret in the results.
func (n *Node) Hold(r *Request, ready, promised clock.Time) *Waiting {
	w := n.admit(r, nil, ready)
	n.Reserve(w)
	if w.booking.Start.Add(w.booking.Length) > promised {
		n.regrets++
	}
	return w
}

// Redeem turns a hold into the reservation of its job.
func (n *Node) Redeem(hold *Waiting, j *Job) {
	n.mustBeQueued(hold, "redeem the hold for")
	hold.job = j
	hold.booking.Hold = false
}

// Withdraw drops a hold whose job is not coming.
func (n *Node) Withdraw(hold *Waiting) {
	n.Release(hold)
	n.withdrawals++
}

// FitsNow reports whether a job could start at once without delaying any reservation.
func (n *Node) FitsNow(r *Request) bool {
	held := n.spec.Held(r)
	return held <= n.hosts.free && n.free.Fits(n.step.now, n.spec.Length(r), held)
}

// RejectAsTooLarge gives up a job that no node within its reach can hold, or that none of those admits.
func (n *Node) RejectAsTooLarge(j *Job) {
	if n.spec.CanHold(&j.Request) && !n.Admits(j) {
		n.Reject(j, n.spec.Admission.Refusal(j, j.Origin == n.id, n.NodeName()))
		return
	}
	need := fmt.Sprintf("%d cores", j.Cores)
	if j.Cores == 1 {
		need = "1 core"
	}
	if j.Memory > 0 && slices.ContainsFunc(n.grid.Kinds, func(s *Spec) bool { return s.Memory > 0 }) {
		need += fmt.Sprintf(" with %v of memory", j.Memory)
	}
	for i, r := range n.spec.Resources {
		if count := n.spec.NeedsOf(j.Key)[i]; count > 0 {
			need += fmt.Sprintf(" and %d %s", count, r.Name)
		}
	}
	if slices.ContainsFunc(n.grid.Kinds, func(s *Spec) bool { return s.Shared }) {
		need += " to give (a time-shared one gives a job one core, and that core's share of the memory)"
	}
	refuses := func(s *Spec) bool { return s.CanHold(&j.Request) && !s.admits(j, false) }
	if !n.grid.Silent && slices.ContainsFunc(n.grid.Kinds, refuses) {
		need += ", and a policy that admits the job"
	}
	n.Reject(j, "too large: no node that it can reach has "+need)
}

// RanFor returns the execution time of a job that has ended at this instant.
func (n *Node) RanFor(ended *Job) clock.Duration {
	i := slices.IndexFunc(n.step.due, func(e *execution) bool { return e.job == ended })
	return n.step.due[i].finish.Sub(n.step.due[i].start)
}

// Demand returns the cores that the jobs here and on their way here hold or ask for.
func (n *Node) Demand() int { return n.demand }
