package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// CapacityMessages lists one of each message of [Capacity] and [CapacityAgent].
func CapacityMessages() []clock.Message {
	return []clock.Message{
		&submission{}, &order{}, &nodes.Transfer{}, announcement{}, noWork{}, &workRequest{},
		heartbeat{}, &status{}, &dismissal{}, &capacityUpdate{}, &declined{}, nodes.Probe{}, &pooledRequest{},
	}
}

// announcement says that there is work.
type announcement struct{}

// noWork answers a request that finds the backlog empty.
type noWork struct{}

// workRequest offers a node's free capacity. Taken lets the broker subtract the jobs that it has
// sent and the node has not yet heard of; both sides let the sum wrap around.
type workRequest struct {
	Node  clock.ActorID
	Free  int64
	Taken int64 // the sizes of all the jobs that the node has been given
}

// capacityUpdate says that a node has kept jobs of its own, and so has less to offer than it may have said.
type capacityUpdate workRequest

var (
	capacityUpdateKind = clock.Kind{Name: "capacity_update", Phase: clock.Query, Perishable: true}
	announcementKind   = clock.Kind{Name: "announcement", Phase: clock.Query, Perishable: true}
	noWorkKind         = clock.Kind{Name: "no_work", Phase: clock.Reply, Perishable: true}
	workRequestKind    = clock.Kind{Name: "work_request", Phase: clock.Query, Perishable: true}
)

func (*capacityUpdate) Kind() *clock.Kind { return &capacityUpdateKind }
func (announcement) Kind() *clock.Kind    { return &announcementKind }
func (noWork) Kind() *clock.Kind          { return &noWorkKind }
func (*workRequest) Kind() *clock.Kind    { return &workRequestKind }

// Capacity returns a broker from which nodes pull work. It announces a backlog, collects the nodes'
// requests for a window, and packs the backlog onto them by best fit. Nothing is reserved, so small
// jobs can starve a large one. After the capacity scheduler of oncue, by Michael Marconi.
func Capacity(s CapacitySettings, grid *nodes.Grid) nodes.Broker {
	c := &capacity{
		settings:         s,
		grid:             grid,
		sent:             make([]int64, len(grid.Specs)),
		pools:            poolAccounts{},
		nextAnnouncement: clock.Never,
		windowCloses:     clock.Never,
	}
	c.closed = pace.Merged(c.work)
	if grid.Failures != nil {
		c.tracker = &tracker{assigned: make([][]*trackedJob, len(grid.Specs)), jobs: map[nodes.Key]*trackedJob{}}
	}
	return c
}

type capacity struct {
	settings   CapacitySettings
	grid       *nodes.Grid
	backlog    []*submission // the jobs that have no node, in order of arrival
	unpaid     int           // how many jobs at the end of the backlog have come since the last decision began
	unpaidBags int           // how many new bags those jobs are of

	// sent has, for each node, the sum of the sizes of all the jobs ever assigned to it. In a grid with
	// outages it counts only those that the node has confirmed.
	sent  []int64
	pools poolAccounts

	nextAnnouncement clock.Time
	putOff           bool                                           // whether that announcement has been put off
	window           []*workRequest                                 // the requests of the open window
	windowCloses     clock.Time                                     // Never while no window is open
	closed           pace.Queue[*nodes.BrokerContext, *workRequest] // the requests of closed windows that await a decision
	tracker          *tracker                                       // nil if the grid has no outages
}

// KeepsJobsBack says, for a job's story, that a job waits here until a node asks for work.
func (*capacity) KeepsJobsBack() {}

func (c *capacity) Act(ctx *nodes.BrokerContext, inbox []clock.Event) {
	if c.tracker != nil {
		c.monitor(ctx, inbox)
	}
	for _, e := range inbox {
		if s, ok := e.Message.(*submission); ok {
			c.backlog = append(c.backlog, s)
			c.unpaid++
			c.unpaidBags += ctx.NoteBag(&s.Job)
			c.nextAnnouncement = min(c.nextAnnouncement, ctx.Now().Add(c.settings.QuietPeriod))
		}
	}
	for _, e := range inbox {
		if pooled, ok := e.Message.(*pooledRequest); ok {
			e.Message = c.pools.note(pooled)
		}
		switch m := e.Message.(type) {
		case *workRequest:
			c.collect(ctx, m)
		case *capacityUpdate:
			if c.windowCloses != clock.Never {
				c.window = append(c.window, (*workRequest)(m))
			}
		}
	}
	if c.windowCloses <= ctx.Now() {
		for _, r := range c.window {
			c.closed.Add(r)
		}
		c.window = c.window[:0]
		c.windowCloses = clock.Never
	}
	c.pack(ctx, c.closed.Decided(ctx))
	if c.nextAnnouncement <= ctx.Now() && !c.putOffAnnouncement(ctx) {
		c.announce(ctx)
	}
	if c.tracker == nil {
		ctx.SetTimer(min(c.nextAnnouncement, c.windowCloses, c.closed.Next(ctx)))
	} else {
		c.setTimersUnderOutages(ctx)
	}
}

// collect adds a request to the window, and opens one if need be.
func (c *capacity) collect(ctx *nodes.BrokerContext, r *workRequest) {
	if len(c.backlog) == 0 {
		ctx.Send(r.Node, noWork{})
		return
	}
	c.window = append(c.window, r)
	c.windowCloses = min(c.windowCloses, ctx.Now().Add(c.settings.Window))
}

// putOffAnnouncement has an announcement wait for the work that the broker has when it falls due, and reports whether
// it does. A broker that asked for more requests than it can take in would fall behind for ever.
func (c *capacity) putOffAnnouncement(ctx *nodes.BrokerContext) bool {
	c.putOff = !c.putOff && c.grid.Costs.Any() && ctx.BusyUntil() > ctx.Now()
	if c.putOff {
		c.nextAnnouncement = ctx.BusyUntil()
	}
	return c.putOff
}

// announce tells every node that there is work, again and again until the backlog is empty. Without
// outages that time comes, because every job in the backlog fits some empty node.
func (c *capacity) announce(ctx *nodes.BrokerContext) {
	if len(c.backlog) == 0 {
		c.nextAnnouncement = clock.Never
		return
	}
	c.nextAnnouncement = ctx.Now().Add(c.settings.AnnouncePeriod)
	send := ctx.Send
	if c.tracker != nil {
		if c.grid.Churns {
			c.forgiveMisses()
		}
		c.tracker.canPlace = c.canProgress(ctx)
		if !c.tracker.canPlace {
			send = ctx.SendInBackground
		}
	}
	for node := range c.grid.Broker() {
		send(node, announcement{})
	}
}

// suits reports whether a node admits a job, and has not missed an earlier copy of it.
func (c *capacity) suits(s *submission, node clock.ActorID) bool {
	return c.grid.Admits(node, &s.Job) &&
		(c.tracker == nil || !slices.Contains(c.tracker.jobs[s.Job.Key].missed, node))
}

// work is that of trying every job of the backlog on every node that has asked.
func (c *capacity) work(_ *nodes.BrokerContext, requests []*workRequest) nodes.Decision {
	asking := map[clock.ActorID]bool{}
	for _, r := range requests {
		asking[r.Node] = true
	}
	d := nodes.Decision{Jobs: c.unpaid, Bags: c.unpaidBags, Candidates: len(c.backlog) * len(asking)}
	c.unpaid = 0
	c.unpaidBags = 0
	return d
}

// pack assigns jobs of the backlog to the nodes that have asked for work, by best fit.
func (c *capacity) pack(ctx *nodes.BrokerContext, requests []*workRequest) {
	if len(requests) == 0 {
		return
	}
	bids := make([]bid, len(requests))
	for i, r := range requests {
		onTheWay := c.sent[r.Node] - r.Taken
		bids[i] = bid{r.Node, r.Free - onTheWay}
		if c.tracker != nil {
			bids[i].free = min(bids[i].free-c.unconfirmed(r.Node), c.room(r.Node))
		}
	}
	c.countPoolsLeft(requests)
	size := func(s *submission, node clock.ActorID) (int64, bool) {
		alive := c.tracker == nil || c.tracker.expires[s.Origin] >= c.tracker.heardUntil
		able := alive && c.suits(s, node) && (len(c.pools) == 0 || c.pools[node].holds(c.grid, node, &s.Job.Request))
		return c.settings.sizeOf(&s.Job.Request, c.grid.Specs[node]), able
	}
	paid := len(c.backlog)
	if c.grid.Costs.Any() {
		paid = max(paid-c.unpaid, 0) // The jobs that came during the decision were no part of it.
	}
	ctx.Visited(paid, &walkingBacklog)
	left := bestFit(c.backlog[:paid], bids, size, randomRank(c.grid), func(s *submission, node clock.ActorID) {
		ctx.Send(s.Origin, &order{Job: s.Job.Key, To: node, Promised: clock.Never})
		c.pools[node].assign(c.grid, node, &s.Job.Request)
		if c.tracker != nil {
			c.track(ctx, s, node)
		} else {
			c.sent[node] += c.settings.sizeOf(&s.Job.Request, c.grid.Specs[node])
		}
	})
	c.backlog = append(left, c.backlog[paid:]...)
}
