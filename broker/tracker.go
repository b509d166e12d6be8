package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is what [Capacity] needs only in a grid with outages. A job then stays at its origin until it has
// ended, and nodes get copies. A node that is lost may only be cut off, so two copies can run.

type (
	heartbeat struct{}
	// status tells the broker of the copies that a node has got, has ended, and has dropped in an outage.
	status struct {
		Received, Ended, Dropped []nodes.Key
		Taken                    int64 // as in a work request
	}
	// dismissal lets an origin forget a job.
	dismissal struct{ Job nodes.Key }
)

var (
	heartbeatKind = clock.Kind{Name: "heartbeat", Phase: clock.Reply, Perishable: true}
	statusKind    = clock.Kind{Name: "status", Phase: clock.Reply}
	dismissalKind = clock.Kind{Name: "dismissal", Phase: clock.Reply}
)

func (heartbeat) Kind() *clock.Kind  { return &heartbeatKind }
func (*status) Kind() *clock.Kind    { return &statusKind }
func (*dismissal) Kind() *clock.Kind { return &dismissalKind }

// beater is a puller that sends heartbeats and works on copies.
type beater struct {
	puller
	beats  clock.Time
	holds  map[nodes.Key]bool
	status status
}

func (b *beater) Act(n *nodes.Node, due nodes.Instant) {
	gone := slices.Concat(due.Ended, due.Rejected)
	for _, i := range due.Interrupted {
		if i.Failed {
			gone = append(gone, i.Job)
		}
	}
	for _, j := range gone {
		b.letGo(n, j, &b.status.Ended)
	}
	if due.Returned {
		// The broker may have given them to others by now.
		for w := range n.Queue() {
			j := n.Release(w)
			b.letGo(n, j, &b.status.Dropped)
			n.Discard(j)
		}
	}
	b.receive(n, due.Inbox)
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	n.Schedule()
	if s := b.status; s.Received != nil || s.Ended != nil || s.Dropped != nil {
		s.Taken = b.state.Taken
		n.Send(n.Grid().Broker(), &s)
		b.status = status{}
	}
	if b.beats <= n.Now() {
		n.SendInBackground(n.Grid().Broker(), heartbeat{})
		b.beats = (n.Now() + 1).RoundUp(b.settings.HeartbeatPeriod)
	}
	n.SetBackgroundTimer(b.beats)
	b.submitAndAsk(n, due)
}

func (b *beater) letGo(n *nodes.Node, j *nodes.Job, list *[]nodes.Key) {
	delete(b.holds, j.Key)
	*list, b.state.Free = append(*list, j.Key), b.state.Free+b.settings.sizeOf(&j.Request, n.Spec())
}

func (b *beater) receive(n *nodes.Node, inbox []clock.Event) {
	for _, e := range inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			if b.accept(n, m.Job) {
				n.Expect(m)
			}
		case *order:
			if j := n.Duplicate(m.Job); m.To != n.ID() {
				n.Migrate(j, m.To, m.Promised)
			} else if b.accept(n, j) {
				n.Enqueue(j)
			}
		case *dismissal:
			n.Forget(m.Job)
		}
	}
}

// accept discards a second copy of a job that is still here.
func (b *beater) accept(n *nodes.Node, j *nodes.Job) bool {
	if b.status.Received = append(b.status.Received, j.Key); b.holds[j.Key] {
		n.Discard(j)
		return false
	}
	size := b.settings.sizeOf(&j.Request, n.Spec())
	b.holds[j.Key], b.state.Free, b.state.Taken = true, b.state.Free-size, b.state.Taken+size
	return true
}

// watch is the broker's knowledge of who is alive, and who has which job.
type watch struct {
	expires  []clock.Time // by node
	assigned [][]*tracked // by node
	jobs     map[nodes.Key]*tracked
	checks   clock.Time
	hopeful  bool // some job of the backlog may yet be placed as things stand
}

type tracked struct {
	*submission
	node   clock.ActorID   // or nobody
	due    clock.Time      // by when that node should have confirmed it; Never once it has
	missed []clock.ActorID // the nodes that its copies did not reach in time
	adrift bool            // the broker has no more to do for it, unless it hears of a copy
}

const nobody = -1

func (c *capacity) hear(d *nodes.BrokerContext, inbox []clock.Event) {
	w := c.watch
	if w.expires == nil || d.Returned() { // it has heard nothing only because it was not listening
		w.expires = make([]clock.Time, len(c.grid.Specs))
		for node := range c.grid.Broker() {
			w.expires[node] = d.Reaches(node).Add(c.settings.HeartbeatTimeout)
		}
	}
	for _, e := range inbox {
		w.expires[e.From] = d.Now().Add(c.settings.HeartbeatTimeout)
		switch m := e.Message.(type) {
		case *submission:
			w.jobs[m.Job.Key], w.hopeful = &tracked{submission: m, node: nobody}, true
		case *status:
			c.book(d, e.From, m)
		}
	}
	if w.checks <= d.Now() {
		w.checks = (d.Now() + 1).RoundUp(c.settings.HeartbeatPeriod)
		for node, list := range w.assigned {
			for _, j := range slices.Backward(list) {
				if min(w.expires[node], j.due) < d.Now() {
					c.lose(d, j)
				}
			}
		}
	}
}

// lose is for a job whose node is silent, or has not confirmed it.
func (c *capacity) lose(d *nodes.BrokerContext, j *tracked) {
	again := c.grid.Failures.Requeues > 0 // or else it has failed, if its node has
	if j.due != clock.Never {
		j.missed, again = append(j.missed, j.node), false
		for node := clock.ActorID(0); node < c.grid.Broker() && !again; node++ {
			again = c.suits(j.submission, node)
		}
	}
	if again {
		c.requeue(d, j)
	} else {
		c.watch.unassign(j)
		j.adrift = true
	}
}

func (c *capacity) book(d *nodes.BrokerContext, node clock.ActorID, s *status) {
	w := c.watch
	for _, key := range s.Ended {
		if j := w.jobs[key]; j != nil {
			w.unassign(j)
			delete(w.jobs, key)
			c.backlog = slices.DeleteFunc(c.backlog, func(s *submission) bool { return s == j.submission })
			d.Send(j.Origin, &dismissal{key})
		}
	}
	for _, key := range s.Dropped {
		if j := w.jobs[key]; j != nil && (j.node == node || j.adrift) {
			j.missed = nil
			c.requeue(d, j)
		}
	}
	for _, key := range s.Received {
		if j := w.jobs[key]; j != nil && (j.node == node || j.adrift) {
			if j.adrift {
				j.node, j.adrift, w.assigned[node] = node, false, append(w.assigned[node], j)
			}
			j.due, j.missed = clock.Never, nil
		}
	}
	c.sent[node] = s.Taken
}

func (w *watch) unassign(j *tracked) {
	if j.node != nobody {
		w.assigned[j.node] = slices.DeleteFunc(w.assigned[j.node], func(other *tracked) bool { return other == j })
	}
	j.node, w.hopeful = nobody, true
}

// requeue gives a job its old place in the backlog, and announces it at once.
func (c *capacity) requeue(d *nodes.BrokerContext, j *tracked) {
	c.watch.unassign(j)
	j.adrift = false
	i := slices.IndexFunc(c.backlog, func(s *submission) bool { return s.Job.Compare(j.Job.Key) > 0 })
	if i < 0 {
		i = len(c.backlog)
	}
	c.backlog, c.announces = slices.Insert(c.backlog, i, j.submission), d.Now()
}

func (c *capacity) track(d *nodes.BrokerContext, s *submission, node clock.ActorID) {
	j, due := c.watch.jobs[s.Job.Key], d.Reaches(s.Origin).Add(c.grid.Latency(node, c.grid.Broker())+c.settings.HeartbeatTimeout)
	if node != s.Origin {
		due = due.Add(c.grid.Latency(s.Origin, node))
	}
	j.node, j.due = node, due
	c.watch.assigned[node] = append(c.watch.assigned[node], j)
}

// unconfirmed returns the sizes of the jobs that are on their way to a node.
func (c *capacity) unconfirmed(node clock.ActorID) (size int64) {
	for _, j := range c.watch.assigned[node] {
		if j.due != clock.Never {
			size += c.settings.sizeOf(&j.Job, c.grid.Specs[node])
		}
	}
	return size
}

// room returns a node's capacity less all that is assigned to it.
func (c *capacity) room(node clock.ActorID) int64 {
	spec := c.grid.Specs[node]
	room := c.settings.capacityOf(spec)
	for _, j := range c.watch.assigned[node] {
		room -= c.settings.sizeOf(&j.Job, spec)
	}
	return room
}

// canProgress reports whether announcing could ever place a job, unless some news comes first.
func (c *capacity) canProgress(d *nodes.BrokerContext) bool {
	there := func(node clock.ActorID) bool { return c.grid.Severed(c.grid.Broker(), node) > d.Now() }
	for node, spec := range c.grid.Specs {
		room := c.room(clock.ActorID(node))
		if room > 0 && there(clock.ActorID(node)) && slices.ContainsFunc(c.backlog, func(s *submission) bool {
			return c.suits(s, clock.ActorID(node)) && c.settings.sizeOf(&s.Job, spec) <= room && there(s.Origin)
		}) {
			return true
		}
	}
	return false
}

// remindToWatch keeps the run alive only for what can still lead to a job's running.
func (c *capacity) remindToWatch(d *nodes.BrokerContext) {
	w := c.watch
	next := min(c.announces, c.closes, c.closed.Next())
	if d.SetBackgroundTimer(min(next, w.checks)); w.hopeful && len(c.backlog) > 0 {
		d.SetTimer(next)
	}
	for node, list := range w.assigned {
		unconfirmed := slices.ContainsFunc(list, func(j *tracked) bool { return j.due != clock.Never })
		if unconfirmed || len(list) > 0 && c.grid.Severed(c.grid.Broker(), clock.ActorID(node)) != clock.Never {
			d.SetTimer(w.checks)
			return
		}
	}
}
