package subgrid

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Settings are the scenario's keys for [Backfill] and [Neighbour].
type Settings struct {
	Radius int `key:"radius" default:"1" min:"1"` // in hops
}

// Backfill returns an agent for distributed backfilling. It places each arriving job where it will
// complete first in the subgrid, and whenever a job terminates here it places every job waiting in
// the subgrid again. Every node must reserve, as conservative backfilling does.
func Backfill(s Settings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	return newAgent(s, self, grid, true)
}

// Neighbour returns the control for [Backfill]: arrivals are placed in the same way, but a
// termination only sweeps its own node.
func Neighbour(s Settings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	return newAgent(s, self, grid, false)
}

// agent is the centre of its own subgrid, and a member of those around it.
type agent struct {
	members      []member // the centre, then the others in ascending order: the order of ties
	replans      bool     // a termination opens a full round
	alone        bool     // a round would have nobody to ask and take no time, so none is held
	fasterMember bool

	rounds   uint64
	open     bool
	full     bool       // the open round is
	fullNext bool       // a full round is to open as soon as it can
	awaited  int        // snapshots
	decided  clock.Time // when the open round's decision ends; Never until its snapshots are in
	unplaced []*nodes.Job
	placing  int // how many of those came before the decision began

	holds map[ticket]*nodes.Waiting
	own   []*nodes.Waiting // scratch for following a plan
}

func newAgent(s Settings, self clock.ActorID, grid *nodes.Grid, replans bool) *agent {
	a := &agent{members: []member{{id: self, spec: grid.Specs[self]}}}
	for _, id := range grid.Within(self, s.Radius) {
		a.members = append(a.members, member{id: id, spec: grid.Specs[id], latency: grid.Route(self, id).Latency})
		a.fasterMember = a.fasterMember || grid.Specs[id].Speed > grid.Specs[self].Speed
	}
	a.alone = len(a.members) == 1 && grid.DecisionTime == 0
	a.replans = replans && !a.alone
	return a
}

func (a *agent) Act(n *nodes.Node, due nodes.Instant) {
	if len(due.Ended) > 0 {
		if a.replans {
			a.fullNext = true
		} else {
			n.Sweep()
		}
	}
	for i := range due.Inbox {
		a.receive(n, &due.Inbox[i])
	}
	for _, j := range due.Submitted {
		a.submit(n, j)
	}
	if a.isDecided(n) {
		a.closeRound(n)
	}
	if !a.open && (a.fullNext || len(a.unplaced) > 0) {
		a.openRound(n)
		a.isDecided(n) // with nobody to ask, the decision begins at once
	}
}

// isDecided begins the open round's decision once its snapshots are in, and reports whether it has ended.
func (a *agent) isDecided(n *nodes.Node) bool {
	if !a.open || a.awaited > 0 {
		return false
	}
	if a.decided == clock.Never {
		a.decided, a.placing = n.Now().Add(n.Grid().DecisionTime), len(a.unplaced)
	}
	if a.decided > n.Now() {
		n.Remind(a.decided)
	}
	return a.decided == n.Now()
}

func (a *agent) receive(n *nodes.Node, e *clock.Event) {
	switch m := e.Message.(type) {
	case ask:
		n.Send(e.From, takeSnapshot(n, m.Full))
	case *snapshot:
		others := a.members[1:]
		i, _ := slices.BinarySearchFunc(others, e.From, func(m member, id clock.ActorID) int { return cmp.Compare(m.id, id) })
		others[i].copy = m
		a.awaited--
	case *plan:
		a.follow(n, e.From, m, nil)
	case *transfer:
		n.Redeem(a.takeHold(n, m.Ticket), m.Job)
	case *nodes.Transfer:
		n.Place(m.Job, m.Arrival)
	case withdraw:
		n.Withdraw(a.takeHold(n, m.Ticket))
		n.Sweep()
	}
}

func (a *agent) submit(n *nodes.Node, j *nodes.Job) {
	// An arrival must not take a hole that a round is about to offer to older jobs.
	planning := a.open || a.fullNext || len(a.unplaced) > 0
	switch {
	case !slices.ContainsFunc(a.members, func(m member) bool { return m.spec.CanHold(&j.Request) }):
		sendAfar(n, j)
	case a.alone, !planning && !a.fasterMember && n.FitsNow(&j.Request):
		n.Place(j, n.Now())
	default:
		a.unplaced = append(a.unplaced, j)
	}
}

// sendAfar hands a job that cannot stay to the nearest node that can hold it, or rejects it.
func sendAfar(n *nodes.Node, j *nodes.Job) {
	if to, ok := n.Grid().NearestHolder(n.ID(), &j.Request); ok {
		n.Migrate(j, to, clock.Never)
	} else {
		n.RejectAsTooLarge(j)
	}
}

func (a *agent) openRound(n *nodes.Node) {
	a.rounds++
	a.open, a.full, a.fullNext, a.awaited = true, a.fullNext, false, len(a.members)-1
	a.decided = clock.Never
	for i := range a.members[1:] {
		n.Send(a.members[1+i].id, ask{a.full})
	}
}

func (a *agent) closeRound(n *nodes.Node) {
	a.members[0].copy = takeSnapshot(n, a.full)
	placing := a.unplaced[:a.placing]
	planner{n.Grid(), a.members}.plan(n.Now(), placing)
	for i := range a.members {
		m := &a.members[i]
		switch {
		case i == 0 && (m.changed || len(placing) > 0):
			a.follow(n, m.id, &plan{a.rounds, a.full, m.moves}, placing)
		case m.changed:
			n.Send(m.id, &plan{a.rounds, a.full, m.moves})
		}
		snapshots.Put(m.copy)
		m.copy, m.moves, m.changed = nil, nil, false
	}
	a.open, a.unplaced = false, slices.Delete(a.unplaced, 0, a.placing)
}

// Warm implements [clock.Warmer].
func (a *agent) Warm(int) int { return len(a.unplaced) + a.awaited }
