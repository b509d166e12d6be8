package subgrid

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/forwarding"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// KSettings are the scenario's keys for [KDistributed].
type KSettings struct {
	Radius int `key:"radius" default:"1" min:"1"`
	K      int `key:"k" default:"2" min:"1"`
}

// KMessages lists one of each message that [KDistributed] sends.
func KMessages() []clock.Message {
	return []clock.Message{&poll{}, &answer{}, &propose{}, claim{}, cancel{}, resignation{}, &nodes.Transfer{}}
}

// propose queues a stand-in for a job at a member.
type propose struct {
	StandIn *nodes.Job
}

// claim says that a member is ready to start the job. The first is answered with a transfer.
type claim struct {
	Job nodes.Key
}

// cancel says that the job runs elsewhere. It also answers any claim that crosses it.
type cancel struct {
	Job nodes.Key
}

// resignation says that a member has left the grid, and has dropped its stand-in.
type resignation struct {
	Job nodes.Key
}

var (
	resignationKind = clock.Kind{Name: "resignation", Phase: clock.Query}
	proposeKind     = clock.Kind{Name: "propose", Phase: clock.Command}
	claimKind       = clock.Kind{Name: "claim", Phase: clock.Query}
	cancelKind      = clock.Kind{Name: "cancel", Phase: clock.Handover}
)

func (*propose) Kind() *clock.Kind    { return &proposeKind }
func (resignation) Kind() *clock.Kind { return &resignationKind }
func (claim) Kind() *clock.Kind       { return &claimKind }
func (cancel) Kind() *clock.Kind      { return &cancelKind }

// KDistributed returns an agent that queues each job at the k least loaded members of its subgrid.
// The first that is ready to start it gets it, and keeps the cores idle while it migrates.
// After Subramani et al. (HPDC 2002).
func KDistributed(s KSettings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	return &kDistributed{
		k:        s.K,
		poller:   newPoller(s.Radius, self, grid),
		queuedAt: map[nodes.Key][]clock.ActorID{},
		standIns: map[nodes.Key]*nodes.Waiting{},
	}
}

type kDistributed struct {
	k int
	poller
	queuedAt map[nodes.Key][]clock.ActorID // where each unclaimed job of this node has its stand-ins
	standIns map[nodes.Key]*nodes.Waiting  // the stand-ins in this node's queue
	granted  []*nodes.Transfer             // the jobs in transit to the cores that were claimed for them
	claims   []*nodes.Waiting              // the open claims, kept only if an answer may be late
}

func (a *kDistributed) Act(n *nodes.Node, due nodes.Instant) {
	for _, w := range due.Claimed {
		if j := w.Job(); j.Origin == n.ID() {
			a.grant(n, j.Key, n.ID())
		} else {
			n.Send(j.Origin, claim{j.Key})
			if n.Grid().MayBeLate() {
				a.claims = append(a.claims, w)
			}
		}
	}
	for _, e := range due.Inbox {
		a.receive(n, e)
	}
	for _, s := range a.decided(n) {
		a.distribute(n, s.job, s.takeAnswers())
	}
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	a.startGranted(n)
	a.expireClaims(n)
	for _, u := range due.Undelivered {
		forwarding.Forward(n, u.Job)
	}
	for _, j := range n.Evicted() {
		forwarding.Forward(n, j)
	}
	if n.Grid().HasLeft(n.ID()) {
		a.resign(n)
	}
	for _, j := range due.Submitted {
		a.start(n, j)
	}
	n.Schedule()
}

func (a *kDistributed) receive(n *nodes.Node, e clock.Event) {
	switch m := e.Message.(type) {
	case *poll:
		n.Send(e.From, &answer{Job: m.Job, Node: n.ID(), Demand: n.Demand()})
	case *answer:
		a.note(m)
	case *propose:
		// The cores will stand idle while the claim goes to the origin and the job comes back.
		grid := n.Grid()
		transit := grid.TransitOf(&m.StandIn.Request, e.From, n.ID())
		lead := grid.Latency(n.ID(), e.From) + transit + 2*pace.MessageSlack(grid, a.members.size+1)
		a.standIns[m.StandIn.Key] = n.Propose(m.StandIn, lead)
	case claim:
		if a.queuedAt[m.Job] != nil {
			a.grant(n, m.Job, e.From)
		}
	case resignation:
		a.noteResignation(n, m.Job, e.From)
	case cancel:
		if w := a.takeStandIn(m.Job); w != nil {
			n.Retract(w)
		}
	case *nodes.Transfer:
		if a.standIns[m.Job.Key] == nil {
			n.Expect(m) // The job was too large for its own subgrid, or its claim has lapsed.
		} else {
			a.granted = append(a.granted, m)
		}
	}
}

// distribute queues a stand-in for a polled job at the k least loaded members.
func (a *kDistributed) distribute(n *nodes.Node, j *nodes.Job, members []*answer) {
	members = stillAdmitting(n.Grid(), j, members)
	if grid := n.Grid(); grid.RandomTies {
		slices.SortFunc(members, func(x, y *answer) int {
			return cmp.Compare(grid.TieRank(j.Key, x.Node), grid.TieRank(j.Key, y.Node))
		})
	}
	if forwarding.MayStay(n, j) {
		members = slices.Insert(members, 0, &answer{Node: n.ID(), Demand: n.Demand()})
	}
	if len(members) == 0 {
		forwarding.Forward(n, n.Unpark(j.Key))
		return
	}
	specs := n.Grid().Specs
	slices.SortStableFunc(members, func(x, y *answer) int {
		return cmp.Compare(specs[x.Node].Load(x.Demand), specs[y.Node].Load(y.Demand))
	})
	standIn := j.StandIn()
	for _, m := range members[:min(a.k, len(members))] {
		m.Demand += specs[m.Node].Demand(&j.Request)
		a.queuedAt[j.Key] = append(a.queuedAt[j.Key], m.Node)
		if m.Node == n.ID() {
			a.standIns[j.Key] = n.Propose(&standIn, 0)
		} else {
			n.Send(m.Node, &propose{&standIn})
		}
	}
}

// grant gives a job to the member that claimed it first, and cancels its other stand-ins.
func (a *kDistributed) grant(n *nodes.Node, key nodes.Key, winner clock.ActorID) {
	for _, id := range a.queuedAt[key] {
		switch {
		case id == winner && id == n.ID():
			n.Confirm(a.takeStandIn(key), n.Unpark(key))
		case id == winner:
			n.Migrate(n.Unpark(key), id, clock.Never)
		case id == n.ID():
			n.Retract(a.takeStandIn(key))
		default:
			n.Send(id, cancel{key})
		}
	}
	delete(a.queuedAt, key)
}

// resign drops the waiting stand-ins of a node that has left the grid, and tells their origins.
func (a *kDistributed) resign(n *nodes.Node) {
	for _, w := range slices.Collect(n.Queue()) {
		key, origin := w.Booking().Key, w.Job().Origin
		if a.standIns[key] != w {
			continue
		}
		n.Retract(a.takeStandIn(key))
		if origin == n.ID() {
			a.noteResignation(n, key, origin)
		} else {
			n.Send(origin, resignation{key})
		}
	}
}

// noteResignation polls afresh for a job that has lost its last stand-in.
func (a *kDistributed) noteResignation(n *nodes.Node, key nodes.Key, member clock.ActorID) {
	switch members := a.queuedAt[key]; {
	case len(members) > 1:
		a.queuedAt[key] = slices.DeleteFunc(members, func(id clock.ActorID) bool { return id == member })
	case len(members) == 1:
		delete(a.queuedAt, key)
		a.start(n, n.Unpark(key))
	}
}

// startGranted starts each job that has arrived on the cores claimed for it. A job whose claim has
// lapsed joins the queue.
func (a *kDistributed) startGranted(n *nodes.Node) {
	inTransit := a.granted[:0]
	for _, t := range a.granted {
		switch w := a.standIns[t.Job.Key]; {
		case t.Arrival > n.Now():
			inTransit = append(inTransit, t)
			n.SetTimer(t.Arrival)
		case w != nil && n.Grid().HasLeft(n.ID()):
			n.Retract(a.takeStandIn(t.Job.Key))
			n.Enqueue(t.Job)
		case w != nil && n.Now() <= lapses(n, w):
			n.Confirm(a.takeStandIn(t.Job.Key), t.Job)
		default:
			n.Enqueue(t.Job)
		}
	}
	a.granted = inTransit
}

// lapses returns when a claim's job should have arrived. The cores are not kept idle beyond that.
func lapses(n *nodes.Node, claim *nodes.Waiting) clock.Time {
	b := claim.Booking()
	return b.Start.Add(b.Length - n.Spec().Length(&b.Request))
}

// expireClaims frees the cores whose jobs are late. Such a job queues as any other when it comes.
func (a *kDistributed) expireClaims(n *nodes.Node) {
	a.claims = slices.DeleteFunc(a.claims, func(w *nodes.Waiting) bool {
		switch key := w.Booking().Key; {
		case a.standIns[key] != w: // The claim has been answered.
		case lapses(n, w) <= n.Now():
			n.Retract(a.takeStandIn(key))
		default:
			n.SetTimer(lapses(n, w))
			return false
		}
		return true
	})
}

// takeStandIn removes a job's stand-in from the agent's map and returns it, or nil if there is none.
func (a *kDistributed) takeStandIn(key nodes.Key) *nodes.Waiting {
	w := a.standIns[key]
	delete(a.standIns, key)
	return w
}
