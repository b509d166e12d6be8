package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is what the broker of [Capacity] needs only in a grid with outages. A job then stays at its
// origin until it has ended, and nodes get copies. A node that seems lost may only be cut off, so two
// copies can run.

type (
	// heartbeat tells the broker that a node is alive.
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

// tracker is the broker's knowledge of who is alive, and who has which job.
type tracker struct {
	expires   []clock.Time              // for each node, when it counts as lost unless it is heard again
	assigned  [][]*trackedJob           // for each node, the jobs that it has been given
	jobs      map[nodes.Key]*trackedJob // every job that has been submitted and has not ended
	nextCheck clock.Time                // when the broker next looks for lost nodes
	// A busy broker must not take its own backlog for the nodes' silence, so it goes by when messages arrived.
	heardUntil clock.Time // every message that arrived before this has been taken in
	resumed    clock.Time // when the broker began, or last came back from an outage
	canPlace   bool       // whether some job of the backlog may yet be placed as things stand
}

type trackedJob struct {
	*submission
	node      clock.ActorID   // the node to which it is assigned, or noNode
	due       clock.Time      // by when that node should have confirmed it; Never once it has
	missed    []clock.ActorID // the nodes that its copies did not reach in time
	abandoned bool            // whether the broker has no more to do for it, unless it hears of a copy
}

// monitor notes who has been heard and what they report. Once a heartbeat period it also takes back the jobs
// of lost nodes, and those that were not confirmed in time.
func (c *capacity) monitor(ctx *nodes.BrokerContext, inbox []clock.Event) {
	t := c.tracker
	if t.expires == nil || ctx.Returned() {
		// The broker has heard nothing only because it was not listening, so every node starts afresh.
		t.resumed = ctx.Now()
		t.expires = make([]clock.Time, len(c.grid.Specs))
		for node := range c.grid.Broker() {
			t.expires[node] = ctx.Reaches(node).Add(c.settings.HeartbeatTimeout)
		}
	}
	for _, e := range inbox {
		t.heardUntil = e.At
		if e.At >= t.resumed {
			t.expires[e.From] = e.At.Add(c.settings.HeartbeatTimeout)
		}
		switch m := e.Message.(type) {
		case *submission:
			c.forget(m.Job.Key) // A node may recall a job, and then evict it.
			t.jobs[m.Job.Key] = &trackedJob{submission: m, node: noNode}
			t.canPlace = true
		case *status:
			c.book(ctx, e.From, m)
		case *declined:
			c.forget(m.Job)
		}
	}
	if c.grid.Costs.Message == 0 || ctx.BusyUntil() == ctx.Now() {
		t.heardUntil = ctx.Now()
	}
	if t.nextCheck <= ctx.Now() {
		t.nextCheck = (ctx.Now() + 1).RoundUp(c.settings.HeartbeatPeriod)
		for node, list := range t.assigned {
			for _, j := range slices.Backward(list) {
				if min(t.expires[node], j.due) < t.heardUntil {
					c.lose(ctx, j)
				}
			}
		}
	}
}

// lose requeues or abandons a job whose node is silent, or has not confirmed it.
func (c *capacity) lose(ctx *nodes.BrokerContext, j *trackedJob) {
	// Without requeues, a confirmed job has failed if its node has, and must not run again.
	again := c.grid.Failures.Requeues > 0
	if j.due != clock.Never {
		// The copy never arrived, so another may go to any node that has not missed one.
		j.missed = append(j.missed, j.node)
		again = c.anySuits(j.submission)
	}
	if again {
		c.requeue(ctx, j)
	} else {
		c.tracker.unassign(j)
		j.abandoned = true
	}
}

func (c *capacity) anySuits(s *submission) bool {
	for node := range c.grid.Broker() {
		if c.suits(s, node) {
			return true
		}
	}
	return false
}

// forgiveMisses lets a job of the backlog go to a node that has missed a copy of it, if all others have since left.
func (c *capacity) forgiveMisses() {
	for _, s := range c.backlog {
		if j := c.tracker.jobs[s.Job.Key]; j.missed != nil && !c.anySuits(s) {
			j.missed = nil
		}
	}
}

// book brings the tracker up to date with a node's status.
func (c *capacity) book(ctx *nodes.BrokerContext, node clock.ActorID, s *status) {
	t := c.tracker
	for _, key := range s.Ended {
		if j := c.forget(key); j != nil {
			ctx.Send(j.Origin, &dismissal{key})
		}
	}
	for _, key := range s.Dropped {
		if j := t.jobs[key]; j != nil && (j.node == node || j.abandoned) {
			j.missed = nil
			c.requeue(ctx, j)
		}
	}
	for _, key := range s.Received {
		if j := t.jobs[key]; j != nil && (j.node == node || j.abandoned) {
			if j.abandoned {
				j.abandoned = false
				t.assign(j, node)
			}
			j.due = clock.Never
			j.missed = nil
		}
	}
	c.sent[node] = s.Taken
}

// forget stops tracking a job, and returns it, or nil if it is not being tracked.
func (c *capacity) forget(key nodes.Key) *trackedJob {
	j := c.tracker.jobs[key]
	if j != nil {
		c.tracker.unassign(j)
		delete(c.tracker.jobs, key)
		c.backlog = slices.DeleteFunc(c.backlog, func(s *submission) bool { return s == j.submission })
	}
	return j
}

func (t *tracker) assign(j *trackedJob, node clock.ActorID) {
	j.node = node
	t.assigned[node] = append(t.assigned[node], j)
}

func (t *tracker) unassign(j *trackedJob) {
	if j.node != noNode {
		t.assigned[j.node] = slices.DeleteFunc(t.assigned[j.node], func(other *trackedJob) bool { return other == j })
	}
	j.node = noNode
	t.canPlace = true
}

// requeue gives a job its old place in the backlog, and announces it at once.
func (c *capacity) requeue(ctx *nodes.BrokerContext, j *trackedJob) {
	c.tracker.unassign(j)
	j.abandoned = false
	i := slices.IndexFunc(c.backlog, func(s *submission) bool { return s.Job.Compare(j.Job.Key) > 0 })
	if i < 0 {
		i = len(c.backlog)
	}
	c.backlog = slices.Insert(c.backlog, i, j.submission)
	c.nextAnnouncement = ctx.Now()
}

// track notes that a job has been ordered to a node. Its confirmation is due when the order, the copy and
// the status have all travelled, and the heartbeat timeout has passed.
func (c *capacity) track(ctx *nodes.BrokerContext, s *submission, node clock.ActorID) {
	due := ctx.Reaches(s.Origin).Add(c.grid.Latency(node, c.grid.Broker()) + c.settings.HeartbeatTimeout)
	if node != s.Origin {
		due = due.Add(c.grid.Latency(s.Origin, node))
	}
	j := c.tracker.jobs[s.Job.Key]
	j.due = due
	c.tracker.assign(j, node)
}

// unconfirmed returns the sizes of the jobs that are on their way to a node.
func (c *capacity) unconfirmed(node clock.ActorID) (size int64) {
	for _, j := range c.tracker.assigned[node] {
		if j.due != clock.Never {
			size += c.settings.sizeOf(&j.Job.Request, c.grid.Specs[node])
		}
	}
	return size
}

// room returns a node's capacity less all that is assigned to it.
func (c *capacity) room(node clock.ActorID) int64 {
	spec := c.grid.Specs[node]
	room := c.settings.capacityOf(spec)
	for _, j := range c.tracker.assigned[node] {
		room -= c.settings.sizeOf(&j.Job.Request, spec)
	}
	return room
}

// canProgress reports whether announcing could ever place a job, unless some news comes first.
func (c *capacity) canProgress(ctx *nodes.BrokerContext) bool {
	reachable := func(node clock.ActorID) bool { return c.grid.Severed(c.grid.Broker(), node) > ctx.Now() }
	for i, spec := range c.grid.Specs {
		node := clock.ActorID(i)
		room := c.room(node)
		fits := func(s *submission) bool {
			return c.suits(s, node) && c.settings.sizeOf(&s.Job.Request, spec) <= room && reachable(s.Origin)
		}
		if room > 0 && reachable(node) && slices.ContainsFunc(c.backlog, fits) {
			return true
		}
	}
	return false
}

// setTimersUnderOutages sets a timer that keeps the run alive only for what can still lead to a job's running.
// The rest is left to a background timer.
func (c *capacity) setTimersUnderOutages(ctx *nodes.BrokerContext) {
	t := c.tracker
	next := min(c.nextAnnouncement, c.windowCloses, c.closed.Next(ctx))
	ctx.SetBackgroundTimer(min(next, t.nextCheck))
	if t.canPlace && len(c.backlog) > 0 {
		ctx.SetTimer(next)
	}
	for node, list := range t.assigned {
		unconfirmed := slices.ContainsFunc(list, func(j *trackedJob) bool { return j.due != clock.Never })
		if unconfirmed || len(list) > 0 && c.grid.Severed(c.grid.Broker(), clock.ActorID(node)) != clock.Never {
			ctx.SetTimer(t.nextCheck)
			return
		}
	}
}
