package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes/profile"
)

// A Presence is the span for which a node is in the grid. Every actor knows it.
type Presence struct {
	Joins  clock.Time // 0 if it is there from the beginning
	Leaves clock.Time // Never if it stays
}

// A stage is where a node stands in its presence. A job goes to nodes of the lowest stage that admit it.
type stage uint8

const (
	inGrid stage = iota
	toJoin
	hasLeft
)

func (p *Presence) stageAt(now clock.Time) stage {
	switch {
	case p == nil:
		return inGrid
	case now < p.Joins:
		return toJoin
	case now >= p.Leaves:
		return hasLeft
	}
	return inGrid
}

// Present reports whether a node is in the grid now. An absent one starts no job. It still answers and relays
// messages, and passes on the jobs that are submitted there.
func (g *Grid) Present(node clock.ActorID) bool {
	return !g.Churns || g.stageOf(g.Specs[node]) == inGrid
}

// HasLeft reports whether a node is absent for good.
func (g *Grid) HasLeft(node clock.ActorID) bool {
	return g.Churns && g.stageOf(g.Specs[node]) == hasLeft
}

func (g *Grid) stageOf(spec *Spec) stage { return spec.Presence.stageAt(g.now()) }

// emptyProfile returns the free cores of a node that has no job. It has none until it joins.
func (s *Spec) emptyProfile() profile.Profile {
	free := profile.New(s.Capacity())
	if s.Presence != nil {
		free.CloseUntil(s.Presence.Joins)
	}
	return free
}

// attendance is how far a node itself has got with joining and leaving.
type attendance uint8

const (
	permanent attendance = iota // it has no [Presence]
	present
	joining // it is in the grid, and its agent is yet to hear of that
	awaited // it is yet to join
	leaving // it has left, and its last jobs are running
	gone
)

func (a attendance) isAbsent() bool { return a >= awaited }
func (a attendance) hasLeft() bool  { return a >= leaving }

// joinOrLeave comes first in a step, whether the node is up or down.
func (n *Node) joinOrLeave() {
	switch stage := n.grid.stageOf(n.spec); {
	case stage == toJoin && n.attendance != awaited:
		n.attendance = awaited
		n.updateSupply()
	case stage == inGrid && n.attendance == awaited:
		n.attendance = joining
		n.updateSupply()
	case stage == hasLeft && !n.attendance.hasLeft():
		n.attendance = leaving
	}
}

// Evicted returns the jobs that have just been taken out of the queue because the node has left the grid, in submit
// order. The agent owns them again, and must send them to other nodes or reject them in this call of Act. Any job that
// is queued here later comes back in the same way.
func (n *Node) Evicted() []*Job { return n.step.evicted }

// gatherPresence tells the agent that the node has joined, or gives it the jobs of a node that has left.
func (n *Node) gatherPresence(instant *Instant) {
	switch {
	case n.attendance == joining:
		n.attendance = present
		instant.Joined = true
		// The policy has had no pass so far, so every waiting job is news to it.
		n.step.news.Arrived = slices.AppendSeq(n.step.news.Arrived[:0], n.Queue())
		n.step.news.Freed = true
		n.timer = n.step.now
	case n.attendance.hasLeft():
		n.step.evicted = nil
		for w := range n.Queue() {
			n.unbook(w)
			if w.owned() && w.booking.Ready <= n.step.now {
				n.step.evicted = append(n.step.evicted, n.Release(w))
			}
		}
	}
}

// awaitJoiningOrLeaving ends a step. Neither time keeps the run alive, unless a job waits for it.
func (n *Node) awaitJoiningOrLeaving() {
	c, presence := n.step.ctx, n.spec.Presence
	n.step.evicted = nil
	switch {
	case n.attendance == awaited && n.queue.live > 0:
		c.WakeAt(presence.Joins)
	case n.attendance == awaited:
		c.WakeInBackground(presence.Joins)
	case !n.attendance.hasLeft():
		c.WakeInBackground(presence.Leaves)
	case !n.outages.isDown():
		for w := range n.Queue() {
			if w.owned() {
				c.WakeAt(max(w.booking.Ready, n.step.now)) // for the job to be evicted
			}
		}
	}
	if n.attendance == leaving && len(n.running) == 0 && !n.sharing.hasJobs() {
		n.attendance = gone
		n.updateSupply()
	}
}

// updateSupply powers the hosts and the named resources as the node's presence and its outages have it. No job may be
// running.
func (n *Node) updateSupply() {
	switch {
	case n.attendance == awaited || n.attendance == gone:
		n.power.switchOff(0)
	case n.outages.isDown():
		n.power.switchOff(n.spec.Down)
	default:
		n.power.switchOn()
	}
}
