package nodes

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A Transfer is the message that hands a job to another node for good. It takes one latency like any other,
// but the job itself is in transit until Arrival, since its data must follow.
//
// If transfers share the links, the job may be late. The receiving node then changes Arrival to Never when that time comes,
// and to the real time when the job does, and the agent acts at both. [Node.Expect], [Node.Keep] and [Node.Place] need
// nothing more. An agent that keeps the job elsewhere must keep the transfer itself, and not a copy.
type Transfer struct {
	Job      *Job
	Arrival  clock.Time
	Promised clock.Time // the estimated finish that justified the move, or 0
}

var transferKind = clock.Kind{Name: "transfer", Phase: clock.Handover}

// Kind implements [clock.Message].
func (*Transfer) Kind() *clock.Kind { return &transferKind }

// Carries returns the job. A message that embeds a Transfer is known by this method.
func (t *Transfer) Carries() *Job { return t.Job }

func (t *Transfer) transfer() *Transfer { return t }

// A carrier is a message with a job in it, which must be accounted for if the message never arrives.
type carrier interface{ Carries() *Job }

// Send delivers a message to another node or a broker, after [Grid.Latency]. An outage loses the message
// if its kind is perishable. Otherwise it delays the message, and all later ones to the same receiver.
func (n *Node) Send(to clock.ActorID, m clock.Message) {
	sent := n.send(to, m, false)
	if n.outages == nil {
		return
	}
	if w := n.outages.watch; w != nil && to == w.broker && sent.acknowledged != 0 {
		n.noteAcknowledgement(w, sent.acknowledged)
	}
	if transfer, ok := m.(carrier); ok && sent.lost {
		n.abandonUndeliverable(transfer.Carries())
	}
}

// Migrate sends a job that the agent owns to another node. Promised is the estimated finish that
// justified the move, or Never.
func (n *Node) Migrate(j *Job, to clock.ActorID, promised clock.Time) {
	n.Send(to, new(n.Depart(j, to, promised)))
}

// Depart is Migrate for an agent that sends the transfer inside a message of its own.
func (n *Node) Depart(j *Job, to clock.ActorID, promised clock.Time) Transfer {
	n.checkSend(to, &transferKind)
	if !n.grid.isNode(to) {
		clock.Failf("sent job %s to %s, but jobs stay on nodes", n.grid.JobName(j.Key), n.grid.ActorName(to))
	}
	n.disown(j)
	leaves := n.departure(to)
	if leaves == clock.Never {
		return Transfer{Job: j, Arrival: clock.Never}
	}
	early, data := !j.IsAt(n.id, n.step.now), n.grid.DataOf(&j.Request)
	n.power.addMigration(n.grid.migrationEnergy(&j.Request))
	j.Migrations++
	j.Destination = to
	j.Arrival = leaves.Add(n.grid.transit(data, n.id, to))
	n.beginFlow(j, data)
	record := n.step.migrations.one()
	*record = Migration{Job: j.Key, From: n.id, To: to, Arrival: j.Arrival, Promised: promised, Early: early, Data: data}
	n.step.ctx.Emit(record)
	return newTransfer(j, j.Arrival, promised)
}

func newTransfer(j *Job, arrival, promised clock.Time) Transfer {
	if promised == clock.Never {
		promised = 0
	}
	return Transfer{j, arrival, promised}
}

// expected is a job that is in transit to this node.
type expected struct {
	job     *Job
	arrival clock.Time
}

// Expect keeps a job that is in transit, and counts it in the node's load and forecast. The agent
// acts again when it arrives, and must then take it from [Node.Arrivals].
func (n *Node) Expect(t *Transfer) {
	n.listExpected(t)
	n.demand += n.spec.Demand(&t.Job.Request)
}

func (n *Node) listExpected(t *Transfer) {
	u := n.ensureUnqueued()
	i := len(u.expected)
	for i > 0 && u.expected[i-1].arrival > t.Arrival {
		i--
	}
	u.expected = slices.Insert(u.expected, i, expected{t.Job, t.Arrival})
	n.nextOther = min(n.nextOther, t.Arrival)
}

// Promise is for an expected job that was sent here on the strength of a forecast. If its estimated finish, once it
// starts here, is later than the transfer has promised, that counts as a regret in the results.
func (n *Node) Promise(t *Transfer) {
	if t.Promised == 0 {
		return
	}
	u := n.ensureUnqueued()
	if u.promises == nil {
		u.promises = map[Key]clock.Time{}
	}
	u.promises[t.Job.Key] = t.Promised
}

// takePromise forgets the finish that a job was promised, and returns it, or Never.
func (c *Cluster) takePromise(job Key) clock.Time {
	if c.unqueuedOrNil == nil || len(c.unqueuedOrNil.promises) == 0 {
		return clock.Never
	}
	promised := cmp.Or(c.unqueuedOrNil.promises[job], clock.Never)
	delete(c.unqueuedOrNil.promises, job)
	return promised
}

// Arrivals hands the agent the expected jobs that have arrived.
func (n *Node) Arrivals() iter.Seq[*Job] {
	return func(yield func(*Job) bool) {
		u := n.unqueuedOrNil
		if u == nil {
			return
		}
		for more := true; more && len(u.expected) > 0 && u.expected[0].arrival <= n.step.now; {
			j := u.expected[0].job
			u.expected[0].job = nil // so that the slice does not keep it
			u.expected = u.expected[1:]
			n.demand -= n.spec.Demand(&j.Request)
			more = yield(j)
		}
	}
}

// Park keeps a job outside the queue, where it cannot start, while the scheme decides where it is to go.
func (n *Node) Park(j *Job) {
	u := n.ensureUnqueued()
	if u.parked == nil {
		u.parked = map[Key]*Job{}
	}
	u.parked[j.Key] = j
}

// Parked reports whether a job is parked here.
func (n *Node) Parked(key Key) bool { return n.unqueued().parked[key] != nil }

// Unpark returns a parked job to the agent.
func (n *Node) Unpark(key Key) *Job {
	j := n.unqueued().parked[key]
	if j == nil {
		clock.Failf("the brokering scheme asked for job %s, which is not here", n.grid.JobName(key))
	}
	delete(n.unqueued().parked, key)
	return j
}
