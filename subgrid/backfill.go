package subgrid

import (
	"errors"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Settings are the scenario's keys for [Backfill].
type Settings struct {
	Radius int            `key:"radius" default:"1" min:"1"` // in hops
	Period clock.Duration `key:"period" default:"0"`
}

// Tick promises that an agent sends unprompted only at multiples of the period.
func (s Settings) Tick() clock.Duration { return s.Period }

// Check refuses a period for which a job would have to wait longer than its allowance.
func (s Settings) Check(grid *nodes.Grid) error {
	if o := grid.Objective; o != nil && s.Period > o.Allowance {
		return errors.New("under an objective a job is placed only at the next tick, and the period is longer than the allowance; shorten it")
	}
	return nil
}

// NeighbourSettings are the scenario's keys for [Neighbour].
type NeighbourSettings struct {
	Radius int `key:"radius" default:"1" min:"1"`
}

// Backfill returns an agent for distributed backfilling. It places each arriving job where it will
// complete first in the subgrid, and whenever a job terminates here it places every job waiting in
// the subgrid again. With a period it does both only at the ticks. Every node must reserve, as
// conservative backfilling does.
func Backfill(s Settings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	a := newAgent(s.Radius, self, grid)
	if s.Period > 0 {
		return &periodic{agent: a, period: s.Period}
	}
	a.replans = !a.alone
	return &a
}

// Neighbour returns the control for [Backfill]: arrivals are placed in the same way, but a
// termination only sweeps its own node.
func Neighbour(s NeighbourSettings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	return new(newAgent(s.Radius, self, grid))
}

// agent is the centre of its own subgrid, and a member of those around it.
type agent struct {
	replans      bool // a termination opens a full round
	alone        bool // a round would have nobody to ask and take no time, so none is held
	betterMember bool // one may suit a job better than the centre, even if that can start it at once

	open     bool
	full     bool       // the open round is
	fullNext bool       // a full round is to open as soon as it can
	awaited  int        // snapshots
	decided  clock.Time // when the open round's decision ends; Never until its snapshots are in
	expires  clock.Time // when it stops waiting for them
	patience clock.Duration
	unplaced []*nodes.Job
	placing  int // how many of those came before the decision began
	rounds   uint64

	members []member // the centre, then the others in ascending order: the order of ties
	holds   []hold   // few at a time
}

func newAgent(radius int, self clock.ActorID, grid *nodes.Grid) agent {
	others := grid.Within(self, radius)
	a := agent{members: make([]member, 1, 1+len(others)), alone: len(others) == 0 && grid.DecisionTime == 0}
	a.members[0], a.patience = member{id: self}, grid.ReplyTimeout(self, others...)
	for _, id := range others {
		a.members = append(a.members, member{id: id, latency: grid.Route(self, id).Latency})
		a.betterMember = a.betterMember || grid.Objective != nil || grid.Specs[id].Speed > grid.Specs[self].Speed
	}
	return a
}

func (a *agent) Act(n *nodes.Node, due nodes.Instant) {
	if due.Returned {
		a.resume(n, &due)
	}
	if len(due.Ended) > 0 {
		if a.replans {
			a.fullNext = true
		} else {
			n.Compress()
		}
	}
	for i := range due.Inbox {
		a.receive(n, &due.Inbox[i])
	}
	for _, j := range due.Submitted {
		a.submit(n, j)
	}
	a.advanceRound(n)
	if !a.open && (a.fullNext || len(a.unplaced) > 0) {
		a.openRound(n)
	}
}

// advanceRound begins the open round's decision once its snapshots are in, and closes the round when
// the decision ends.
func (a *agent) advanceRound(n *nodes.Node) {
	if !a.open {
		return
	}
	if a.awaited > 0 && n.Now() < a.expires {
		n.SetTimer(a.expires)
		return
	}
	if a.decided == clock.Never {
		a.decided, a.placing = n.Now().Add(n.Grid().DecisionTime), len(a.unplaced)
	}
	if a.decided > n.Now() {
		n.SetTimer(a.decided)
	} else {
		a.closeRound(n)
	}
}

func (a *agent) canHold(n *nodes.Node, r *nodes.Request) bool {
	return n.Spec().CanHold(r) || slices.ContainsFunc(a.members, func(m member) bool { return n.Grid().Specs[m.id].CanHold(r) })
}

func (a *agent) receive(n *nodes.Node, e *clock.Event) {
	switch m := e.Message.(type) {
	case *ask:
		s := takeSnapshot(n, m.Full)
		s.Seat = m.Seat
		n.Send(e.From, s)
	case *snapshot:
		a.members[m.Seat].copy = m
		a.awaited--
	case *plan:
		a.follow(n, e.From, m, nil)
	case *transfer:
		a.redeem(n, m)
	case *nodes.Transfer:
		n.Place(m.Job, m.Arrival)
	case withdraw:
		if hold := a.takeHold(n, m.Ticket); hold != nil {
			n.Withdraw(hold)
			n.Compress()
		}
	}
}

func (a *agent) submit(n *nodes.Node, j *nodes.Job) {
	// An arrival must not take a hole that a round is about to offer to older jobs.
	planning := a.open || a.fullNext || len(a.unplaced) > 0
	switch {
	case !a.canHold(n, &j.Request):
		sendAfar(n, j)
	case a.alone, !planning && !a.betterMember && n.FitsNow(&j.Request):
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
	a.decided, a.expires = clock.Never, n.Now().Add(a.patience)
	for seat := 1; seat < len(a.members); seat++ {
		n.Send(a.members[seat].id, newAsk(a.full, seat))
	}
	a.advanceRound(n) // with nobody to ask, the decision begins at once
}

func (a *agent) closeRound(n *nodes.Node) {
	a.members[0].copy = takeSnapshot(n, a.full)
	members := a.answered()
	if a.awaited > 0 {
		a.setAside(n, members)
	}
	placing := a.unplaced[:a.placing]
	planner{n.Grid(), members}.plan(n.Now(), placing)
	for i := range a.members {
		m := &a.members[i]
		if m.copy == nil {
			continue
		}
		switch {
		case i == 0 && (m.copy.changed || len(placing) > 0):
			a.follow(n, m.id, &plan{a.rounds, a.full, m.copy.moves}, placing)
		case m.copy.changed:
			n.Send(m.id, &plan{a.rounds, a.full, m.copy.moves})
		}
		m.copy.recycle()
		m.copy = nil
	}
	a.open, a.unplaced = false, slices.Delete(a.unplaced, 0, a.placing)
}

// Prefetch reads the agent into the cache: see [clock.Prefetcher].
func (a *agent) Prefetch() int { return a.awaited + len(a.members) }
