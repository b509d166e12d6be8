package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// CapacityAgent returns a node's side of [Capacity]. It asks for work when it hears an
// announcement, and whenever one of its jobs ends.
func CapacityAgent(s CapacitySettings, self clock.ActorID, grid *nodes.Grid) nodes.Agent {
	empty := workRequest{Node: self, Free: s.capacityOf(grid.Specs[self])}
	p := pullAgent{s, newHomeRule(s.HomeFirst, s.Fallback, grid), empty, newPoolOffer(grid, self)}
	if grid.Failures != nil {
		return &heartbeatAgent{pullAgent: p, copies: map[nodes.Key]bool{}}
	}
	return &p
}

// pullAgent is a node's side of [Capacity] in a grid without outages.
type pullAgent struct {
	settings CapacitySettings
	home     homeRule
	state    workRequest // what the node would send if it asked for work now
	pools    *poolOffer  // the same for its pools, or nil if it has none
}

func (a *pullAgent) Act(n *nodes.Node, due nodes.Instant) {
	a.free(n, due.Ended)
	a.free(n, due.Rejected)
	a.free(n, n.Evicted())
	takeAssigned(n, due.Inbox, func(j *nodes.Job) { a.take(n, j) })
	submitEvicted(n)
	a.submitAndAsk(n, due, false)
}

// free counts some jobs that are no longer on the node.
func (a *pullAgent) free(n *nodes.Node, jobs []*nodes.Job) {
	for _, j := range jobs {
		a.count(n, j, +1, 0)
	}
}

// take counts a job that the node has been given.
func (a *pullAgent) take(n *nodes.Node, j *nodes.Job) { a.count(n, j, -1, +1) }

// count adds a job, so many times each, to what the node has free and to what it has taken.
func (a *pullAgent) count(n *nodes.Node, j *nodes.Job, free, taken int32) {
	size := a.settings.sizeOf(&j.Request, n.Spec())
	a.state.Free += int64(free) * size
	a.state.Taken += int64(taken) * size
	if a.pools != nil {
		needs := poolNeeds(n.Grid(), n.ID(), &j.Request)
		a.pools.Free.Add(needs, free)
		a.pools.Taken.Add(needs, taken)
	}
}

func (a *pullAgent) request() clock.Message {
	if a.pools != nil {
		return &pooledRequest{Request: a.state, Pools: *a.pools}
	}
	return new(a.state)
}

func (a *pullAgent) update() clock.Message {
	if a.pools != nil {
		return &pooledRequest{Request: a.state, IsUpdate: true, Pools: *a.pools}
	}
	return new(capacityUpdate(a.state))
}

// submitAndAsk tells the broker of the new jobs, and asks for work after a termination or an announcement.
// An announcement in the background is answered in the background, so that neither keeps the run alive.
func (a *pullAgent) submitAndAsk(n *nodes.Node, due nodes.Instant, alone bool) {
	var sized []*nodes.Job
	for _, j := range due.Submitted {
		if a.settings.sizeOf(&j.Request, n.Spec()) == 0 {
			n.Reject(j, "no size: the broker packs by memory, and the job asks for none")
		} else {
			sized = append(sized, j)
		}
	}
	if kept := a.home.enqueueOrSubmit(n, sized, alone); kept != nil {
		for _, j := range kept {
			a.count(n, j, -1, 0)
		}
		n.Send(n.Grid().Broker(), a.update())
	}
	i := slices.IndexFunc(due.Inbox, func(e clock.Event) bool { return e.Message.Kind() == &announcementKind })
	announced := i >= 0
	switch {
	case len(due.Ended) > 0 || announced && !due.Inbox[i].Background:
		n.Send(n.Grid().Broker(), a.request())
	case announced:
		n.SendInBackground(n.Grid().Broker(), a.request())
	}
}

// heartbeatAgent is a node's side of [Capacity] in a grid with outages. It sends heartbeats, and runs
// copies of jobs, whose originals stay at their origins until they are dismissed.
type heartbeatAgent struct {
	pullAgent
	nextHeartbeat clock.Time
	copies        map[nodes.Key]bool // the jobs of which a copy is here or on its way
	status        status             // what is to be reported at this instant
}

func (a *heartbeatAgent) Act(n *nodes.Node, due nodes.Instant) {
	alone := a.home.fallsBack(n)
	gone := slices.Concat(due.Ended, due.Rejected)
	for _, i := range due.Interrupted {
		if i.Failed {
			gone = append(gone, i.Job)
		}
	}
	for _, j := range gone {
		a.release(n, j, &a.status.Ended)
	}
	if due.Returned {
		// The broker may have given the queued copies to other nodes by now.
		for w := range n.Queue() {
			if j := w.Job(); a.copies[j.Key] {
				a.release(n, n.Release(w), &a.status.Dropped)
				n.Discard(j)
			}
		}
	}
	for _, j := range n.Evicted() {
		a.handOn(n, j)
	}
	a.receive(n, due.Inbox)
	for j := range n.Arrivals() {
		n.Enqueue(j)
	}
	n.Schedule()
	if s := a.status; s.Received != nil || s.Ended != nil || s.Dropped != nil {
		s.Taken = a.state.Taken
		n.Send(n.Grid().Broker(), &s)
		a.status = status{}
	}
	if a.nextHeartbeat <= n.Now() {
		n.SendInBackground(n.Grid().Broker(), heartbeat{})
		a.nextHeartbeat = (n.Now() + 1).RoundUp(a.settings.HeartbeatPeriod)
	}
	n.SetBackgroundTimer(a.nextHeartbeat)
	a.submitAndAsk(n, due, alone)
}

// handOn deals with an evicted job. The broker makes a new copy of one that is dropped.
func (a *heartbeatAgent) handOn(n *nodes.Node, j *nodes.Job) {
	if a.copies[j.Key] && n.Grid().AnyAdmits(j) {
		a.release(n, j, &a.status.Dropped)
		n.Discard(j)
		return
	}
	a.release(n, j, &a.status.Ended)
	submit(n, j) // This rejects a copy, since no node admits it.
}

// release frees the capacity of a job. If that is a copy, and not one that the node has kept, it joins a list of the
// next status.
func (a *heartbeatAgent) release(n *nodes.Node, j *nodes.Job, list *[]nodes.Key) {
	if a.copies[j.Key] {
		delete(a.copies, j.Key)
		*list = append(*list, j.Key)
	}
	a.count(n, j, +1, 0)
}

func (a *heartbeatAgent) receive(n *nodes.Node, inbox []clock.Event) {
	for _, e := range inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			if a.accept(n, m.Job) {
				n.Expect(m)
			}
		case *order:
			if decline(n, e.From, m) {
				continue
			}
			j := n.Duplicate(m.Job)
			if m.To != n.ID() {
				n.Migrate(j, m.To, m.Promised)
			} else if a.accept(n, j) {
				n.Enqueue(j)
			}
		case *dismissal:
			n.Forget(m.Job)
		}
	}
}

// accept confirms a copy, and reports whether it is to run. It discards a second copy of a job that is still here.
func (a *heartbeatAgent) accept(n *nodes.Node, j *nodes.Job) bool {
	a.status.Received = append(a.status.Received, j.Key)
	if a.copies[j.Key] {
		n.Discard(j)
		return false
	}
	a.copies[j.Key] = true
	a.take(n, j)
	return true
}
