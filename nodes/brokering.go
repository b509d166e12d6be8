package nodes

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// Schedule gives the policy a pass, if there is news for it or its timer is due.
func (n *Node) Schedule() {
	if n.timer <= n.now {
		n.timer = clock.Never
	} else if !n.news.Freed && len(n.news.Arrived) == 0 {
		return
	}
	n.news.Arrived = slices.DeleteFunc(n.news.Arrived, func(w *Waiting) bool { return w.gone })
	n.policy = n.parts.PolicyName
	n.parts.Policy.Schedule(&n.Cluster, n.news)
	n.policy = ""
	n.news.clear()
}

// Enqueue adds a job that has arrived to the queue, as news for the policy.
func (n *Node) Enqueue(j *Job) *Waiting {
	w := n.admit(&j.Request, j, n.now)
	n.news.Arrived = append(n.news.Arrived, w)
	return w
}

// Place adds a job to the queue and reserves it the earliest hole from ready on. It is for schemes
// that plan in the policy's stead.
func (n *Node) Place(j *Job, ready clock.Time) *Waiting {
	w := n.admit(&j.Request, j, ready)
	n.Reserve(w)
	return w
}

// Hold reserves the earliest hole for a job that is expected at ready. If the job would then end
// later than it was promised, that counts as a regret.
func (n *Node) Hold(r *Request, ready, promised clock.Time) *Waiting {
	w := n.admit(r, nil, ready)
	n.Reserve(w)
	if w.booking.Start.Add(w.booking.Length) > promised {
		n.totals.Regrets++
	}
	return w
}

// Redeem turns a hold into the reservation of its job.
func (n *Node) Redeem(hold *Waiting, j *Job) {
	n.mustBeQueued(hold, "redeem the hold for")
	hold.job, hold.booking.Hold = j, false
}

// Withdraw drops a hold whose job is not coming.
func (n *Node) Withdraw(hold *Waiting) {
	n.Release(hold)
	n.totals.Withdrawals++
}

// FitsNow reports whether a job could start at once without delaying any reservation.
func (n *Node) FitsNow(r *Request) bool {
	held := n.spec.Held(r)
	return held <= n.hosts.free && n.free.Earliest(n.now, n.now+1, n.spec.Length(r), held) == n.now
}

// RejectAsTooLarge gives up a job that no node within its reach can hold.
func (n *Node) RejectAsTooLarge(j *Job) {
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
	n.Reject(j, "too large: no node that it can reach has "+need)
}

// RanFor returns the execution time of a job that has ended at this instant.
func (n *Node) RanFor(ended *Job) clock.Duration {
	i := slices.IndexFunc(n.due, func(e *execution) bool { return e.job == ended })
	return n.due[i].finish.Sub(n.due[i].start)
}

// Demand returns the cores that the jobs here and on their way here hold or ask for.
func (n *Node) Demand() int { return n.demand }

// SetTimer asks for the agent to act again at t. Every step clears the reminder. If the node is down
// then, the agent acts when it returns.
func (n *Node) SetTimer(t clock.Time) {
	if n.ctx.WakeToSend(min(t, clock.Never)); n.fallible != nil {
		n.fallible.remind(t)
	}
}

// SetBackgroundTimer is SetTimer for a timer that must not keep a finished run alive.
func (n *Node) SetBackgroundTimer(t clock.Time) { n.ctx.WakeInBackground(t) }

// Send delivers a message to another node or the broker after the latency of the route to it. An outage
// loses it if it is perishable, and otherwise delays it and all after it to the same receiver.
func (n *Node) Send(to clock.ActorID, m clock.Message) {
	if n.fallible == nil {
		n.ctx.Send(to, n.grid.Latency(n.id, to), m)
	} else if _, arrives := n.fallible.send(n.ctx, to, m, false); !arrives {
		if t, ok := m.(carrier); ok {
			n.strand(t.Carries())
		}
	}
}

// SendInBackground is Send for a message that must not keep a finished run alive. It must carry no job.
func (n *Node) SendInBackground(to clock.ActorID, m clock.Message) {
	if n.fallible == nil {
		n.ctx.SendInBackground(to, n.grid.Latency(n.id, to), m)
	} else {
		n.fallible.send(n.ctx, to, m, true)
	}
}
