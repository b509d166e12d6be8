package nodes

import (
	"fmt"
	"iter"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes/profile"
)

// A Cluster is a node as its policy sees it: the queue and the cores.
type Cluster struct {
	// What every step reads comes first, to share few cache lines.
	grid           *Grid
	free           profile.Profile // by the estimates of running jobs and reservations
	queue          queue
	nextStart      clock.Time // no reservation is earlier than this
	nextFinish     clock.Time
	timer          clock.Time // the policy's
	demand         int        // the [Spec.Demand] of all entries, claims, running and expected jobs
	id             clock.ActorID
	hadPass        bool // whether the policy has ever been called
	warned         bool // whether the node has emitted LongQueue
	awaitsLateJobs bool // whether its inflows have any, which spares most steps a look
	attendance     attendance
	step           *stepScratch
	spec           *Spec
	rejected       []*Job // the jobs that the policy has rejected, of which the agent has yet to hear

	// Each of these concerns owns its state. The pointers are nil on a node that does not have the concern.
	outages *outageState
	sharing *timeSharing
	power   powerState
	pool    *poolState

	decisions uint64 // how many starts have been decided
	running   executions
	hosts     hosts
	policy    Policy

	unqueuedOrNil *unqueuedJobs
}

// init makes the cluster that of an empty node. Its parts point to each other, so it must not be copied afterwards.
func (c *Cluster) init(id clock.ActorID, grid *Grid, policy Policy) {
	spec := grid.Specs[id]
	*c = Cluster{
		id: id, grid: grid, step: grid.ensureScratch(), spec: spec, policy: policy,
		free: spec.emptyProfile(), hosts: newHosts(spec), outages: newOutageState(id, grid), pool: newPoolState(id, grid),
		nextStart: clock.Never, nextFinish: clock.Never, timer: clock.Never,
	}
	c.power = newPowerState(spec, &c.hosts, c.step, grid.Began)
	if spec.Shared {
		c.sharing = newTimeSharing(c)
	}
	if spec.Presence != nil {
		c.attendance = present
	}
	if c.external() != nil {
		c.timer = grid.Began
	}
}

// Now returns the virtual time.
func (c *Cluster) Now() clock.Time { return c.step.now }

// ID returns the node's number.
func (c *Cluster) ID() clock.ActorID { return c.id }

// NodeName returns the name by which users know the node.
func (c *Cluster) NodeName() string { return c.grid.Names[c.id] }

// Waiting returns the length of the queue.
func (c *Cluster) Waiting() int { return c.queue.live }

// Spec describes the node.
func (c *Cluster) Spec() *Spec { return c.spec }

// Free returns the cores that no running job holds.
func (c *Cluster) Free() int { return c.hosts.free }

// Profile returns the cores expected to be free, given the running jobs' estimates and the
// reservations. It is for reading, and valid until the schedule next changes.
func (c *Cluster) Profile() profile.Profile { return c.free }

// Queue walks the waiting jobs and holds in submit order. Entries may leave during a walk, but
// none may be added.
func (c *Cluster) Queue() iter.Seq[*Waiting] {
	return func(yield func(*Waiting) bool) {
		for _, w := range c.queue.entries[c.queue.head:] {
			c.step.visited++
			if !w.gone && !yield(w) {
				return
			}
		}
	}
}

// Find returns the entry of a job that is waiting here, or nil.
func (c *Cluster) Find(key Key) *Waiting {
	for _, w := range c.queue.entries[c.queue.search(key):] {
		if w.booking.Key != key {
			break
		}
		if !w.gone && w.owned() {
			return w
		}
	}
	return nil
}

// WakeAt asks for a pass at a later time, in place of any asked for before.
func (c *Cluster) WakeAt(t clock.Time) {
	if t <= c.step.now {
		clock.Failf("%s set a timer for %v, which is not in the future", c.proposer(), t)
	}
	c.timer = t
}

// Reserve gives a job the earliest hole, or moves its reservation there. A reservation never
// moves later. The node starts the job when the time comes.
func (c *Cluster) Reserve(w *Waiting) {
	c.mustBeQueued(w, "reserve cores for")
	if c.attendance.hasLeft() {
		return // The job is about to be evicted.
	}
	b := &w.booking
	if b.Ready == clock.Never {
		return // The job is late, and gets its reservation when it arrives.
	}
	start := max(c.step.now, b.Ready)
	if c.pool == nil {
		start = c.free.Earlier(start, b.Start, b.Length, b.Held)
	} else {
		start = c.pool.free.Earlier(c.free, start, b.Start, b.Length, b.Held, new(c.pool.needs(b.Key, b.Held)))
	}
	if start == b.Start && start != clock.Never {
		return
	}
	c.unbook(w)
	c.book(w, start)
	c.nextStart = min(c.nextStart, start)
}

// Compress moves each reservation to the earliest hole, once, in submit order.
func (c *Cluster) Compress() {
	for w := range c.Queue() {
		if w.booking.Start != clock.Never {
			c.Reserve(w)
		}
	}
}

// Start starts a waiting job now.
func (c *Cluster) Start(w *Waiting) {
	c.mustBeQueued(w, "start")
	switch b := &w.booking; {
	case b.Hold || b.Ready > c.step.now:
		c.refuse(w, "start", "it has not arrived")
	case c.attendance.isAbsent():
		c.refuse(w, "start", "the node is not in the grid")
	case c.spec.Shared:
		c.refuse(w, "start", "the node's cores are shared")
	case b.Held > c.hosts.free:
		c.refuse(w, "start", fmt.Sprintf("it needs %d cores and %d are free", b.Held, c.hosts.free))
	case b.Start != c.step.now:
		c.unbook(w)
		if !c.free.Fits(c.step.now, b.Length, b.Held) {
			c.refuse(w, "start", "it would delay a reservation")
		}
		if pool := c.pool.shortage(b, c.step.now); pool >= 0 {
			c.refuse(w, "start", "too little "+c.spec.poolName(pool)+" is free")
		}
		c.book(w, c.step.now)
	}
	c.queue.remove(w)
	if w.tentative {
		c.hosts.free -= w.booking.Held
		c.step.claims = append(c.step.claims, w)
		return
	}
	c.launch(w)
}

// Release takes an entry out of the queue, and drops its reservation. The caller now owns the job,
// which is nil for a hold.
func (c *Cluster) Release(w *Waiting) *Job {
	c.mustBeQueued(w, "release")
	c.unbook(w)
	c.queue.remove(w)
	c.demand -= c.spec.demand(w.booking.Key, w.booking.Held)
	c.takePromise(w.booking.Key)
	if w.regretted && c.unqueuedOrNil != nil {
		c.unqueuedOrNil.inflows.noteRegret(w.booking.Key)
	}
	c.step.news.Freed = true
	return w.job
}

// Reject gives up a job that the caller owns.
func (c *Cluster) Reject(j *Job, reason string) { c.abandon(j, Rejected, reason) }

// GiveUp is Reject for a job that could have run, but for some limit. It ends as unfinished.
func (c *Cluster) GiveUp(j *Job, reason string) { c.abandon(j, Unfinished, reason) }

func (c *Cluster) queueOf(j *Job) string {
	if multiQueue, ok := c.policy.(MultiQueuePolicy); ok {
		return multiQueue.QueueOf(j)
	}
	return ""
}

func (c *Cluster) abandon(j *Job, state State, reason string) {
	c.step.change.Waiting--
	if c.step.policy != "" {
		c.rejected = append(c.rejected, j)
	}
	c.disown(j)
	c.step.ctx.Emit(&Outcome{Job: j, State: state, Reason: reason})
}

// disown notes that a job has ended or left.
func (c *Cluster) disown(j *Job) {
	c.outages.disown(j)
	if c.unqueuedOrNil != nil && j.Arrival > c.step.now {
		c.unqueuedOrNil.inflows.forget(j)
	}
}

// admit adds an entry to the queue, with no reservation. The job is nil for a hold.
func (c *Cluster) admit(r *Request, j *Job, ready clock.Time) *Waiting {
	w := &Waiting{job: j, booking: Booking{
		Request: *r, Held: c.spec.Held(r), Length: c.spec.Length(r),
		Ready: ready, Start: clock.Never, Hold: j == nil,
	}}
	if w.booking.Held > c.spec.Capacity() {
		c.refuse(w, "queue", "it is too large for this node")
	}
	if c.spec.Guests != nil && !c.grid.Accepts(c.id, r) {
		c.refuse(w, "queue", "the node does not take it as a guest; ask Grid.Admits first")
	}
	c.queue.insert(w)
	c.demand += c.spec.demand(r.Key, w.booking.Held)
	return w
}

func (c *Cluster) book(w *Waiting, start clock.Time) {
	c.free.Take(start, w.booking.Length, w.booking.Held)
	if c.pool != nil {
		c.pool.book(w.booking.Key, w.booking.Held, start, w.booking.Length)
	}
	c.decisions++
	w.booking.Start = start
	w.decided = c.decisions
}

func (c *Cluster) unbook(w *Waiting) {
	if b := &w.booking; b.Start != clock.Never {
		c.free.Give(b.Start, b.Length, b.Held)
		if c.pool != nil {
			c.pool.unbook(b.Key, b.Held, b.Start, b.Length)
		}
		b.Start = clock.Never
	}
}

// startReserved starts the jobs whose time has come, and returns when to look again.
func (c *Cluster) startReserved() clock.Time {
	if c.queue.live == 0 {
		c.nextStart = clock.Never
	}
	if c.nextStart <= c.step.now {
		c.nextStart = clock.Never
		for w := range c.Queue() {
			switch {
			case w.booking.Start != c.step.now:
				c.nextStart = min(c.nextStart, w.booking.Start)
			case w.booking.Hold && c.grid.MayBeLate():
				c.Release(w) // its job is late, or the withdrawal was lost
			default:
				c.Start(w)
			}
		}
	}
	return c.nextStart
}

func (c *Cluster) mustBeQueued(w *Waiting, action string) {
	if w.gone {
		c.refuse(w, action, "it is no longer waiting")
	}
}

func (c *Cluster) refuse(w *Waiting, action, reason string) {
	clock.Failf("%s tried to %s job %s, but %s", c.proposer(), action, c.grid.JobName(w.booking.Key), reason)
}

func (c *Cluster) proposer() string {
	if c.step.policy == "" {
		return "the brokering scheme"
	}
	return "policy " + c.step.policy
}
