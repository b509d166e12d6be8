package nodes

import (
	"fmt"
	"iter"

	"golang.org/x/sys/cpu"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/nodes/profile"
)

// A Policy is a node's local scheduler.
type Policy interface {
	// Schedule is one pass. It may start waiting jobs, or reserve a start for them.
	Schedule(c *Cluster, news News)
}

// Abilities is what a policy offers a brokering scheme, beyond running its jobs.
type Abilities uint8

// The abilities.
const (
	Reserves        Abilities = 1 << iota // it gives every job a reservation as it arrives
	Predicts                              // it is a [Predictor]
	HoldsBack                             // it never gives up a job, so some may be tentative: see [Node.Propose]
	RunsOnce                              // it runs every job once, to its end
	SharesCores                           // it starts its jobs with [Cluster.Share]
	CountsResources                       // it keeps within the node's memory and named resources itself: see [Spec.Pooled]
)

// A MultiQueuePolicy is a policy that divides its node among named queues, by which results are then given too.
type MultiQueuePolicy interface {
	// QueueOf names the queue of a job that is running, or has ended since the last pass.
	QueueOf(*Job) string
	// Queues is called when the run ends.
	Queues(*Cluster) []QueueTotals
}

// News is what has happened since a policy's last pass. It is valid during the pass.
type News struct {
	Ended   []*Job
	Arrived []*Waiting
	Freed   bool // a job has ended or left, so there may be room for others
}

func (n *News) clear() { n.Ended, n.Arrived, n.Freed = n.Ended[:0], n.Arrived[:0], false }

// A Cluster is a node as its policy sees it: the queue and the cores.
type Cluster struct {
	// What every step reads comes first, to share few cache lines.
	grid       *Grid
	free       profile.Profile // by the estimates of running jobs and reservations
	queue      queue
	nextStart  clock.Time // no reservation is earlier
	nextFinish clock.Time
	timer      clock.Time
	id         clock.ActorID
	*turn

	spec      *Spec
	rejected  []*Job // by the policy; the agent has yet to hear of them
	decisions uint64
	demand    int // the cores of all entries, claims, running and expected jobs
	running   executions
	meter     *energy.Meter // nil if energy is not modelled
	plant     *plant        // nil unless its conditions change
	hosts     hosts

	owned map[*Job]bool // wherever its agent keeps them; nil unless the node may go down for good

	// Each is nil unless the policy needs it.
	divider MultiQueuePolicy
	proxy   proxy
	sharing *sharing
	pool    *pool
}

// turn is what a node needs only during a step. The nodes of a shard take turns, so they share one,
// and it is always in the cache.
type turn struct {
	ctx    *clock.Context
	now    clock.Time
	policy string // its name while its pass runs, for errors
	news   News
	change Change

	resharing bool // the shared cores are to be dealt out again

	due              []*execution
	ended, submitted []*Job
	claims           []*Waiting // tentative entries that have started in this step

	spare      []*execution
	changes    slab[Change]
	outcomes   slab[Outcome]
	migrations slab[Migration]
	ranges     slab[CoreRange]

	_ cpu.CacheLinePad // shards run on different cores
}

// newTurn gives the lists whole cache lines, which small allocations would share with another shard's.
func newTurn() *turn {
	const room = 16
	return &turn{
		news: News{Ended: make([]*Job, 0, room), Arrived: make([]*Waiting, 0, room)},
		due:  make([]*execution, 0, room), ended: make([]*Job, 0, room), submitted: make([]*Job, 0, room),
	}
}

// Now returns the virtual time.
func (c *Cluster) Now() clock.Time { return c.now }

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
	if t <= c.now {
		clock.Failf("%s set a timer for %v, which is not in the future", c.proposer(), t)
	}
	c.timer = t
}

// Reserve gives a job the earliest hole, or moves its reservation there. A reservation never
// moves later. The node starts the job when the time comes.
func (c *Cluster) Reserve(w *Waiting) {
	c.mustBeQueued(w, "reserve cores for")
	b := &w.booking
	start := c.free.Earlier(max(c.now, b.Ready), b.Start, b.Length, b.Held)
	if start == b.Start && start != clock.Never {
		return
	}
	c.lift(w)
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
	case b.Hold || b.Ready > c.now:
		c.refuse(w, "start", "it has not arrived")
	case c.spec.Shared:
		c.refuse(w, "start", "the node's cores are shared")
	case b.Held > c.hosts.free:
		c.refuse(w, "start", fmt.Sprintf("it needs %d cores and %d are free", b.Held, c.hosts.free))
	case b.Start != c.now:
		c.lift(w)
		if c.free.Earliest(c.now, c.now+1, b.Length, b.Held) != c.now {
			c.refuse(w, "start", "it would delay a reservation")
		}
		c.book(w, c.now)
	}
	c.queue.remove(w)
	if w.tentative {
		c.hosts.free -= w.booking.Held
		c.claims = append(c.claims, w)
		return
	}
	c.launch(w)
}

// Release takes an entry out of the queue, with its reservation. The caller now owns the job,
// which is nil for a hold.
func (c *Cluster) Release(w *Waiting) *Job {
	c.mustBeQueued(w, "release")
	c.lift(w)
	c.queue.remove(w)
	c.demand -= w.booking.Held
	c.news.Freed = true
	return w.job
}

// Reject gives up a job that the caller owns.
func (c *Cluster) Reject(j *Job, reason string) { c.abandon(j, Rejected, reason) }

// GiveUp is Reject for a job that could have run, but for some limit. It ends as unfinished.
func (c *Cluster) GiveUp(j *Job, reason string) { c.abandon(j, Unfinished, reason) }

func (c *Cluster) queueOf(j *Job) string {
	if c.divider == nil {
		return ""
	}
	return c.divider.QueueOf(j)
}

func (c *Cluster) abandon(j *Job, state State, reason string) {
	if c.change.Waiting--; c.policy != "" {
		c.rejected = append(c.rejected, j)
	}
	delete(c.owned, j)
	c.ctx.Emit(&Outcome{Job: j, State: state, Reason: reason})
}

func (c *Cluster) admit(r *Request, j *Job, ready clock.Time) *Waiting {
	w := &Waiting{job: j, booking: Booking{
		Request: *r, Held: c.spec.Held(r), Length: c.spec.Length(r), Ready: ready, Start: clock.Never, Hold: j == nil,
	}}
	if w.booking.Held > c.spec.Capacity() {
		c.refuse(w, "queue", "it is too large for this node")
	}
	c.queue.insert(w)
	c.demand += w.booking.Held
	return w
}

func (c *Cluster) book(w *Waiting, start clock.Time) {
	c.free.Take(start, w.booking.Length, w.booking.Held)
	c.decisions++
	w.booking.Start, w.decided = start, c.decisions
}

func (c *Cluster) lift(w *Waiting) {
	if b := &w.booking; b.Start != clock.Never {
		c.free.Give(b.Start, b.Length, b.Held)
		b.Start = clock.Never
	}
}

// startReserved starts the jobs whose time has come, and returns when to look again.
func (c *Cluster) startReserved() clock.Time {
	if c.queue.live == 0 {
		c.nextStart = clock.Never
	}
	if c.nextStart <= c.now {
		c.nextStart = clock.Never
		for w := range c.Queue() {
			switch {
			case w.booking.Start != c.now:
				c.nextStart = min(c.nextStart, w.booking.Start)
			case w.booking.Hold && c.grid.Failures != nil:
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
	if c.policy == "" {
		return "the brokering scheme"
	}
	return "policy " + c.policy
}
