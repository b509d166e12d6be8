package nodes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
)

// outageState is what a node keeps for the sake of its outages. It is nil in a grid that has none, and the
// methods that other files call then do nothing.
type outageState struct {
	down   bool
	missed missed
	// owned is all the jobs on the node, wherever its agent keeps them, so that they can be accounted for
	// if it never comes back. It is nil unless that may happen.
	owned map[*Job]bool

	unanswered []Undelivered // the jobs whose transfers were lost, until the timeout
	stranded   []Undelivered // after that, those that only unreached nodes admit
	lost       []LostMessage // until the timeout
	timedOut   []LostMessage // after that, while the agent acts
	silences   silences      // those of the nodes to which the transfers and messages were to go

	watch *brokerWatch // nil unless the agent has asked whether its broker is silent

	links      []*outage.History // those of the node's own links that can fail
	reconnects clock.Time        // when one of those next comes back
}

// missed is what the agent and the policy are to hear of when the node returns.
type missed struct {
	finished    []*execution // those that ended just as it went down
	interrupted []Interruption
	unreserved  []*Waiting
	submitted   []*Job
}

func newOutageState(id clock.ActorID, grid *Grid) *outageState {
	if grid.Failures == nil {
		return nil
	}
	o, outages := new(outageState), grid.Failures.Outages
	if outages.Of(outage.Actor(id)).ForGood != clock.Never {
		o.owned = map[*Job]bool{}
	}
	if outages.LinksFail {
		for _, link := range outages.LinksAt(id) {
			if outages.Covers(link) {
				o.links = append(o.links, outages.Of(link))
			}
		}
	}
	o.findReconnection(grid.Began)
	return o
}

func (o *outageState) findReconnection(now clock.Time) {
	o.reconnects = clock.Never
	for _, link := range o.links {
		o.reconnects = min(o.reconnects, link.Next(now).To)
	}
}

// takeReconnection reports whether one of the node's links has come back since it was last asked.
func (o *outageState) takeReconnection(now clock.Time) bool {
	if o.reconnects > now {
		return false
	}
	o.findReconnection(now)
	return true
}

// wakeForOutages asks for the steps in which the agent is to hear of a link, an undelivered job, an unreached node
// or its broker.
func (n *Node) wakeForOutages() {
	o, c := n.outages, n.step.ctx
	if o.watch != nil {
		n.watchBroker(o.watch)
	}
	c.WakeInBackground(o.reconnects)
	for _, u := range o.unanswered {
		c.WakeAt(u.expires)
	}
	for _, m := range o.lost {
		c.WakeAt(m.expires)
	}
	if len(o.stranded) > 0 {
		c.WakeAt(o.silences.nextChange())
	} else {
		c.WakeInBackground(o.silences.nextChange())
	}
}

// isDown stays true until the step in which the node returns has resumed its work.
func (o *outageState) isDown() bool { return o != nil && o.down }

// isDownForGood is for the end of the run.
func (o *outageState) isDownForGood() bool { return o.isDown() && o.tracksJobs() }

func (o *outageState) tracksJobs() bool { return o != nil && o.owned != nil }

// own notes that a job is on this node.
func (o *outageState) own(j *Job) {
	if o.tracksJobs() {
		o.owned[j] = true
	}
}

// disown notes that a job has ended or left.
func (o *outageState) disown(j *Job) {
	if o.tracksJobs() {
		delete(o.owned, j)
	}
}

// ownNewcomers notes the jobs that are submitted here or sent here at this instant.
func (o *outageState) ownNewcomers(submitted []*Job, inbox []clock.Event) {
	if o.tracksJobs() {
		o.ownAll(submitted, inbox)
	}
}

func (o *outageState) ownAll(submitted []*Job, inbox []clock.Event) {
	for _, j := range submitted {
		o.owned[j] = true
	}
	for _, e := range inbox {
		if m, ok := e.Message.(carrier); ok {
			o.owned[m.Carries()] = true
		}
	}
}

// stayDown is the step of a node that goes down now, or is down already.
func (n *Node) stayDown() {
	if !n.outages.down {
		n.crash()
	}
	m := &n.outages.missed
	m.submitted = append(m.submitted, n.step.submitted...)
	unplaced := len(n.outages.unanswered) + len(n.outages.stranded) + len(n.outages.lost)
	if n.outages.watch != nil {
		unplaced += len(n.unqueued().parked) // Its broker may be gone when it returns.
	}
	if n.queue.live+len(m.submitted)+len(m.finished)+len(m.interrupted)+len(n.unqueued().expected)+unplaced > 0 {
		n.step.ctx.WakeAt(n.downUntil())
	}
	n.step.ctx.WakeAt(n.nextSubmit)
}

// crash ends the running jobs, and drops the reservations and the holds. The queue survives.
func (n *Node) crash() {
	n.outages.down = true
	m := &n.outages.missed
	for _, e := range n.step.due {
		n.finish(e)
	}
	m.finished = slices.Clone(n.step.due)
	n.step.due = n.step.due[:0]
	for w := range n.Queue() {
		if w.booking.Hold {
			n.Release(w)
		} else if w.reserved() {
			n.unbook(w)
			m.unreserved = append(m.unreserved, w)
		}
	}
	lost := slices.SortedFunc(slices.Values(append(n.sharing.all(), n.running...)), func(a, b completion) int {
		return a.execution.job.Compare(b.execution.job.Key)
	})
	n.running = n.running[:0]
	n.nextFinish = clock.Never
	for _, c := range lost {
		n.lose(c.execution)
	}
	n.updateSupply()
}

// lose interrupts a running job, and queues it again unless it has been lost too often.
func (n *Node) lose(e *execution) {
	m, j, limit := &n.outages.missed, e.job, n.grid.Failures.Requeues
	interruption := Interruption{Job: j, Ran: max(n.step.now.Sub(e.start), 0)}
	if n.interrupt(e, ByOutage, 0) {
		j.Interruptions++
		interruption.Failed = int(j.Interruptions) > limit
	}
	switch {
	case !interruption.Failed:
		m.unreserved = append(m.unreserved, n.admit(&j.Request, j, n.step.now))
	case limit == 0:
		n.abandon(j, Failed, "outage: its node went down")
	default:
		n.abandon(j, Failed, fmt.Sprintf("outage: it was lost %d times; raise recovery.max_requeues", j.Interruptions))
	}
	m.interrupted = append(m.interrupted, interruption)
}

// resume is the step in which the node returns.
func (n *Node) resume(inbox []clock.Event) {
	step, m := n.step, n.outages.missed
	n.outages.down = false
	n.outages.missed = missed{}
	n.updateSupply()

	slices.SortStableFunc(m.unreserved, func(a, b *Waiting) int { return a.booking.Compare(b.booking.Key) })
	step.news.Arrived = append(step.news.Arrived, m.unreserved...)
	step.news.Freed = true
	for _, i := range m.interrupted {
		step.news.Ended = append(step.news.Ended, i.Job)
	}
	step.due = append(step.due, m.finished...)

	due := Instant{Inbox: inbox, Submitted: append(m.submitted, step.submitted...), Returned: true, Interrupted: m.interrupted}
	n.gather(&due, step.due)
	n.agent.Act(n, due)
	n.Schedule()
}

// abandonUndeliverable accounts for a job that is sent to where it can never arrive.
func (n *Node) abandonUndeliverable(j *Job) {
	if n.unqueued().duplicated[j.Key] {
		n.Discard(j)
	} else {
		n.abandon(j, Unfinished, "outage: the way to the node that it was sent to never came back")
	}
}

// abandonOwned accounts for all the jobs of a node that is down for good.
func (n *Node) abandonOwned() {
	copiesInOrder := func(a, b *Job) int {
		return cmp.Or(a.Compare(b.Key), cmp.Compare(a.Migrations, b.Migrations), cmp.Compare(a.Interruptions, b.Interruptions))
	}
	for _, j := range slices.SortedFunc(maps.Keys(n.outages.owned), copiesInOrder) {
		n.abandon(j, Unfinished, "outage: its node never came back")
	}
}
