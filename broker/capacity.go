package broker

import (
	"errors"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// CapacitySettings are the scenario's keys for [Capacity] and [CapacityAgent].
type CapacitySettings struct {
	Size           string         `key:"size" default:"cores" oneof:"cores memory"`
	QuietPeriod    clock.Duration `key:"quiet_period" default:"1s"`
	AnnouncePeriod clock.Duration `key:"announce_period" default:"5s" min:"1ms"`
	Window         clock.Duration `key:"window" default:"1s"`

	HeartbeatPeriod  clock.Duration `key:"heartbeat_period" default:"5s" min:"1ms"`
	HeartbeatTimeout clock.Duration `key:"heartbeat_timeout" default:"15s"`
}

// Check refuses to pack by memory on nodes that have no limit to it.
func (s CapacitySettings) Check(grid *nodes.Grid) error {
	if s.HeartbeatTimeout < s.HeartbeatPeriod {
		return errors.New("heartbeat_timeout is shorter than heartbeat_period, so every node would seem lost; lengthen it")
	}
	if s.Size == "memory" && slices.ContainsFunc(grid.Kinds, func(k *nodes.Spec) bool { return k.Memory == 0 }) {
		return errors.New("packing by memory needs a memory on every node; add it, or use \"size: cores\"")
	}
	return nil
}

func (s CapacitySettings) capacityOf(spec *nodes.Spec) int64 {
	if s.Size == "memory" {
		return int64(spec.TotalMemory())
	}
	return int64(spec.Capacity())
}

func (s CapacitySettings) sizeOf(r *nodes.Request, spec *nodes.Spec) int64 {
	if s.Size == "memory" {
		return int64(r.Memory)
	}
	return int64(spec.Held(r))
}

// CapacityMessages lists one of each message of [Capacity] and [CapacityAgent].
func CapacityMessages() []clock.Message {
	return []clock.Message{&submission{}, &order{}, &nodes.Transfer{}, announcement{}, noWork{}, &workRequest{}, heartbeat{}, &status{}, &dismissal{}}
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

var (
	announcementKind = clock.Kind{Name: "announcement", Phase: clock.Query, Perishable: true}
	noWorkKind       = clock.Kind{Name: "no_work", Phase: clock.Reply, Perishable: true}
	workRequestKind  = clock.Kind{Name: "work_request", Phase: clock.Query, Perishable: true}
)

func (announcement) Kind() *clock.Kind { return &announcementKind }
func (noWork) Kind() *clock.Kind       { return &noWorkKind }
func (*workRequest) Kind() *clock.Kind { return &workRequestKind }

// CapacityAgent returns a node's side of [Capacity]. It asks for work when it hears an
// announcement, and whenever one of its jobs ends.
func CapacityAgent(s CapacitySettings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	p := puller{s, workRequest{Node: self, Free: s.capacityOf(grid.Specs[self])}}
	if grid.Failures != nil {
		return &beater{puller: p, holds: map[nodes.Key]bool{}}
	}
	return &p
}

type puller struct {
	settings CapacitySettings
	state    workRequest
}

func (p *puller) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range slices.Concat(due.Ended, due.Rejected) {
		p.state.Free += p.settings.sizeOf(&j.Request, n.Spec())
	}
	takeAssigned(n, due.Inbox, func(j *nodes.Job) {
		size := p.settings.sizeOf(&j.Request, n.Spec())
		p.state.Free, p.state.Taken = p.state.Free-size, p.state.Taken+size
	})
	p.submitAndAsk(n, due)
}

func (p *puller) submitAndAsk(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		if p.settings.sizeOf(&j.Request, n.Spec()) == 0 {
			n.Reject(j, "no size: the broker packs by memory, and the job asks for none")
		} else {
			submit(n, j)
		}
	}
	switch i := slices.IndexFunc(due.Inbox, func(e clock.Event) bool { return e.Message.Kind() == &announcementKind }); {
	case len(due.Ended) > 0 || i >= 0 && !due.Inbox[i].Background:
		n.Send(n.Grid().Broker(), new(p.state))
	case i >= 0:
		n.SendInBackground(n.Grid().Broker(), new(p.state))
	}
}

// Capacity returns a broker from which nodes pull work. It announces a backlog, collects the nodes'
// requests for a window, and packs the backlog onto them by best fit. Nothing is reserved, so small
// jobs can starve a large one. After the capacity scheduler of oncue, by Michael Marconi.
func Capacity(s CapacitySettings, grid *nodes.Grid) nodes.Broker {
	c := &capacity{settings: s, grid: grid, sent: make([]int64, len(grid.Specs)), announces: clock.Never, closes: clock.Never}
	if grid.Failures != nil {
		c.watch = &watch{assigned: make([][]*tracked, len(grid.Specs)), jobs: map[nodes.Key]*tracked{}}
	}
	return c
}

type capacity struct {
	settings  CapacitySettings
	grid      *nodes.Grid
	backlog   []*submission // in order of arrival
	sent      []int64       // by node: the sizes of all the jobs assigned to it; with outages, of those confirmed
	announces clock.Time
	window    []*workRequest
	closes    clock.Time
	closed    pace.Queue[*workRequest]
	watch     *watch // nil if the grid has no outages
}

func (c *capacity) Act(d *nodes.BrokerContext, inbox []clock.Event) {
	if c.watch != nil {
		c.hear(d, inbox)
	}
	for _, e := range inbox {
		if s, ok := e.Message.(*submission); ok {
			c.backlog = append(c.backlog, s)
			c.announces = min(c.announces, d.Now().Add(c.settings.QuietPeriod))
		}
	}
	for _, e := range inbox {
		if r, ok := e.Message.(*workRequest); ok {
			c.collect(d, r)
		}
	}
	if c.closes <= d.Now() {
		for _, r := range c.window {
			c.closed.Add(r)
		}
		c.window, c.closes = c.window[:0], clock.Never
	}
	c.pack(d, c.closed.Decided(d.Now(), c.grid.DecisionTime))
	if c.announces <= d.Now() {
		c.announce(d)
	}
	if c.watch == nil {
		d.SetTimer(min(c.announces, c.closes, c.closed.Next()))
	} else {
		c.remindToWatch(d)
	}
}

func (c *capacity) collect(d *nodes.BrokerContext, r *workRequest) {
	if len(c.backlog) == 0 {
		d.Send(r.Node, noWork{})
		return
	}
	c.window, c.closes = append(c.window, r), min(c.closes, d.Now().Add(c.settings.Window))
}

// announce stops with the backlog. Every job in it fits some empty node, so it does empty.
func (c *capacity) announce(d *nodes.BrokerContext) {
	if c.announces = clock.Never; len(c.backlog) == 0 {
		return
	}
	c.announces = d.Now().Add(c.settings.AnnouncePeriod)
	send := d.Send
	if c.watch != nil {
		if c.watch.hopeful = c.canProgress(d); !c.watch.hopeful {
			send = d.SendInBackground
		}
	}
	for node := range c.grid.Broker() {
		send(node, announcement{})
	}
}

func (c *capacity) suits(s *submission, node clock.ActorID) bool {
	return c.grid.Specs[node].CanHold(&s.Job) && (c.watch == nil || !slices.Contains(c.watch.jobs[s.Job.Key].missed, node))
}

func (c *capacity) pack(d *nodes.BrokerContext, requests []*workRequest) {
	if len(requests) == 0 {
		return
	}
	bids := make([]bid, len(requests))
	for i, r := range requests {
		if bids[i] = (bid{r.Node, r.Free - (c.sent[r.Node] - r.Taken)}); c.watch != nil {
			bids[i].free = min(bids[i].free-c.unconfirmed(r.Node), c.room(r.Node))
		}
	}
	size := func(s *submission, node clock.ActorID) (int64, bool) {
		alive := c.watch == nil || c.watch.expires[s.Origin] >= d.Now()
		return c.settings.sizeOf(&s.Job, c.grid.Specs[node]), alive && c.suits(s, node)
	}
	c.backlog = bestFit(c.backlog, bids, size, func(s *submission, node clock.ActorID) {
		if d.Send(s.Origin, &order{s.Job.Key, node, clock.Never}); c.watch != nil {
			c.track(d, s, node)
		} else {
			c.sent[node] += c.settings.sizeOf(&s.Job, c.grid.Specs[node])
		}
	})
}
