package subgrid

import (
	"errors"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/prefetch"
	"github.com/gridweave/gridweave/internal/simulation/forwarding"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// Settings are the scenario's keys for [Backfill].
type Settings struct {
	Radius  int             `key:"radius" default:"1" min:"1"` // in hops
	Period  clock.Duration  `key:"period" default:"0"`
	MinGain *clock.Duration `key:"min_gain"`
}

// Tick promises that an agent sends unprompted only at multiples of the period.
func (s Settings) Tick() clock.Duration { return s.Period }

// Check refuses a period for which a job would have to wait longer than its allowance.
func (s Settings) Check(grid *nodes.Grid) error {
	if o := grid.Objective; o != nil && s.Period > o.Allowance {
		return errors.New("under an objective a job is placed only at the next tick, " +
			"and the period is longer than the allowance; shorten it")
	}
	return nil
}

// NeighbourSettings are the scenario's keys for [Neighbour].
type NeighbourSettings struct {
	Radius  int             `key:"radius" default:"1" min:"1"`
	MinGain *clock.Duration `key:"min_gain"`
}

// Backfill returns an agent for distributed backfilling. It places each arriving job where it will
// complete first in the subgrid, and whenever a job terminates here it places every job waiting in
// the subgrid again. With a period it does both only at the ticks. It plans the reservations of
// the nodes that reserve for every job. Of the others it takes forecasts, and only moves jobs to and from them.
func Backfill(s Settings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	if s.Period > 0 {
		p := &periodic{period: s.Period}
		p.init(s.Radius, s.MinGain, self, grid)
		return p
	}
	a := new(agent)
	a.init(s.Radius, s.MinGain, self, grid)
	a.fullOnTermination = !a.alone
	return a
}

// Neighbour returns the control for [Backfill]: arrivals are placed in the same way, but a
// termination only compresses the reservations of its own node.
func Neighbour(s NeighbourSettings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	a := new(agent)
	a.init(s.Radius, s.MinGain, self, grid)
	return a
}

// An agent is the centre of its own subgrid, and a member of those around it. As a centre it has at
// most one round open at a time.
type agent struct {
	fullOnTermination bool // whether a termination opens a full round
	alone             bool // whether a round would have nobody to ask and take no time, so that none is held
	betterMember      bool // whether a job may do better even if the centre can start it at once
	spansGrid         bool // whether every node is a member, in which case they are listed only while a round is open

	open         bool         // whether a round is open
	full         bool         // whether the open round places every waiting job again
	fullRoundDue bool         // whether a full round is to open as soon as it can
	offerDue     bool         // whether the node has joined, or an outage has ended, since the last full round opened
	background   bool         // whether the open round is only to offer the node: see offerItself
	awaited      int32        // how many snapshots the open round still lacks
	unplaced     []*nodes.Job // the jobs submitted here that wait for a round to place them

	// A step that only answers an ask reads nothing from here on.
	decisionEnds clock.Time // when the open round's decision ends, or Never until its snapshots are in
	expires      clock.Time // when the open round stops waiting for snapshots
	lastClosed   clock.Time // when the round before the open one closed
	replyTimeout clock.Duration
	minGain      *clock.Duration // as in the settings
	placing      int32           // how many of the unplaced jobs came before the decision began
	unpaidJobs   int32           // how many jobs the next decision is the first to place
	unpaidBags   int32           // likewise for bags
	rounds       uint64          // how many rounds have been opened

	members []member  // the centre and then the others in ascending order, which is how ties are broken
	holds   []hold    // the reservations for incoming jobs; there are too few at a time to need a map
	room    [5]member // backs the members on a torus or a mesh, so that they cost no cache miss of their own
}

// init makes the agent that of an empty node. It points into itself, so it must not be copied afterwards.
func (a *agent) init(radius int, minGain *clock.Duration, self clock.ActorID, grid *nodes.Grid) {
	others := newNeighbourhood(grid, self, radius)
	a.minGain = minGain
	a.alone = others.size == 0 && !grid.DecisionsTakeTime() && !grid.Defers()
	a.spansGrid = spansGrid(grid, radius)
	better := func(s *nodes.Spec) bool { return grid.Objective != nil || s.Speed > grid.Specs[self].Speed }
	if a.spansGrid {
		a.betterMember = others.size > 0 && slices.ContainsFunc(grid.Kinds, better)
	} else {
		a.betterMember = slices.ContainsFunc(others.listed, func(id clock.ActorID) bool { return better(grid.Specs[id]) })
		a.seatMembers(grid, self, others.listed)
	}
	a.betterMember = a.betterMember || grid.Defers()
}

// seatMembers lists the members, and works out how long to wait for them.
func (a *agent) seatMembers(grid *nodes.Grid, self clock.ActorID, others []clock.ActorID) {
	a.replyTimeout = pace.AnswerTimeout(grid, self, others)
	a.members = append(slices.Grow(a.room[:0], 1+len(others)), member{id: self})
	for _, id := range others {
		a.members = append(a.members, member{id: id, latency: grid.Route(self, id).Latency + grid.Costs.Message})
	}
}

func (a *agent) Act(n *nodes.Node, due nodes.Instant) {
	if due.Returned {
		a.resume(n, &due)
	}
	if due.Returned || due.Reconnected || due.Joined {
		a.offerDue = a.fullOnTermination
	}
	if len(due.Ended) > 0 {
		if a.fullOnTermination {
			a.fullRoundDue = true
		} else {
			compress(n)
		}
	}
	for i := range due.Inbox {
		a.receive(n, &due.Inbox[i])
	}
	for _, u := range due.Undelivered {
		forwarding.Forward(n, u.Job)
	}
	for _, j := range n.Evicted() {
		a.submit(n, j)
	}
	for _, j := range due.Submitted {
		a.submit(n, j)
	}
	a.advanceRound(n)
	if !a.open && (a.fullRoundDue || len(a.unplaced) > 0) {
		a.openRound(n, false)
	}
	if a.offerDue && !a.open {
		a.offerItself(n)
	}
	if n.Grid().Forecasts {
		leaveToPolicy(n)
	}
}

// advanceRound begins the open round's decision once its snapshots are in, and closes the round when
// the decision ends.
func (a *agent) advanceRound(n *nodes.Node) {
	if !a.open {
		return
	}
	if a.awaited > 0 && n.Now() < a.expires {
		a.setRoundTimer(n, a.expires)
		return
	}
	if a.decisionEnds == clock.Never {
		if n.Grid().Churns { // Evicted jobs come out of turn.
			slices.SortFunc(a.unplaced, func(x, y *nodes.Job) int { return x.Compare(y.Key) })
		}
		a.placing = int32(len(a.unplaced))
		a.decisionEnds = n.Decide(a.work(n))
		a.unpaidJobs = 0
		a.unpaidBags = 0
	}
	if a.decisionEnds > n.Now() {
		a.setRoundTimer(n, a.decisionEnds)
	} else {
		a.closeRound(n)
	}
}

// hasPlaceFor reports whether any member of the subgrid takes a job.
func (a *agent) hasPlaceFor(n *nodes.Node, j *nodes.Job) bool {
	switch {
	case takes(n.Grid(), n.ID(), j):
		return true
	case a.spansGrid:
		return n.Grid().AnyAdmits(j)
	}
	return slices.ContainsFunc(a.members, func(m member) bool { return takes(n.Grid(), m.id, j) })
}

// takes reports whether a round may place a job on a member.
func takes(grid *nodes.Grid, member clock.ActorID, j *nodes.Job) bool {
	return grid.Present(member) && grid.Admits(member, j)
}

func (a *agent) receive(n *nodes.Node, e *clock.Event) {
	switch m := e.Message.(type) {
	case *ask:
		s := takeSnapshot(n, m.Full)
		s.Seat = m.Seat
		send(n, e.From, s, e.Background)
	case *snapshot:
		a.noteSnapshot(m)
	case *plan:
		a.follow(n, e.From, m, nil)
	case *transfer:
		a.redeem(n, m)
	case *nodes.Transfer:
		n.Keep(m.Job, m.Arrival)
	case withdraw:
		if hold := a.takeHold(n, m.Ticket); hold != nil {
			n.Withdraw(hold)
			n.Compress()
		}
	}
}

// noteSnapshot keeps a snapshot for the open round. One from a busy member may have missed its own round, and then
// serves the next. Otherwise a member that always answers late would never count.
func (a *agent) noteSnapshot(s *snapshot) {
	if !a.open || a.members[s.Seat].absent {
		return
	}
	m := &a.members[s.Seat]
	if m.snapshot == nil {
		a.awaited--
	}
	m.snapshot = s
}

func (a *agent) submit(n *nodes.Node, j *nodes.Job) {
	// An arrival must not take a hole that a round is about to offer to older jobs.
	planning := a.open || a.fullRoundDue || len(a.unplaced) > 0
	switch {
	case !a.hasPlaceFor(n, j):
		forwarding.Forward(n, j)
	case a.alone, !planning && !a.betterMember && startsAtOnce(n, j):
		n.Keep(j, n.Now())
	default:
		a.unplaced = append(a.unplaced, j)
		a.owe(n, j)
	}
}

func (a *agent) openRound(n *nodes.Node, background bool) {
	if a.spansGrid {
		others := wholeGrid(n.Grid(), n.ID())
		a.seatMembers(n.Grid(), n.ID(), others.list())
	}
	a.rounds++
	a.open = true
	a.full = a.fullRoundDue
	a.fullRoundDue = false
	a.offerDue = a.offerDue && !a.full
	a.background = background
	a.awaited = 0
	a.decisionEnds = clock.Never
	a.expires = n.Now().Add(a.replyTimeout)
	for seat := 1; seat < len(a.members); seat++ {
		m := &a.members[seat]
		m.absent = !n.Grid().Present(m.id)
		if !m.absent {
			send(n, m.id, newAsk(a.full, seat), background)
			a.awaited++
		}
	}
	a.advanceRound(n) // With nobody to ask, the decision begins at once.
}

// closeRound plans on the snapshots, follows the centre's own part of the plan, and sends the other
// members theirs.
func (a *agent) closeRound(n *nodes.Node) {
	a.members[0].snapshot = takeSnapshot(n, a.full)
	members := a.members
	if a.awaited > 0 || n.Grid().Churns {
		members = a.answered()
		a.setAside(n, members)
	}
	placing := a.unplaced[:a.placing]
	p := planner{n.Grid(), members, a.minGain}
	p.plan(n.Now(), placing)
	for i := range a.members {
		m := &a.members[i]
		if m.snapshot == nil {
			continue
		}
		switch {
		case i == 0 && (m.snapshot.changed || len(placing) > 0):
			a.follow(n, m.id, &plan{a.rounds, a.full, m.snapshot.moves}, placing)
		case m.snapshot.changed:
			n.Send(m.id, &plan{a.rounds, a.full, m.snapshot.moves})
		}
		m.snapshot.recycle()
		m.snapshot = nil
	}
	a.endRound()
	a.lastClosed = n.Now()
	a.unplaced = slices.Delete(a.unplaced, 0, len(placing))
}

func (a *agent) endRound() {
	a.open = false
	if a.spansGrid {
		a.members = nil
	}
}

// Prefetch asks for the agent to be brought into the cache: see [clock.StagedPrefetcher].
func (a *agent) Prefetch() int {
	prefetch.Value(a)
	return 0
}
