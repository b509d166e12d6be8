package economy

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A resource is a node that is for sale, as one broker knows it.
type resource struct {
	node      clock.ActorID
	spec      *nodes.Spec
	grid      *nodes.Grid // nil if a job's cores alone decide how it fits
	cores     int         // how many the user may hold: all, or the guests' share
	named     nodes.Needs // the same for the named resources
	unitPrice float64     // the price of a second's work at speed 1
	width     int         // how many lanes it has: its cores times jobs_per_core
	rate      float64     // the speed at which a job seems to get through it
	sent      []*job      // the jobs that were sent to it and have not come back
	taken     int         // how many lanes those jobs hold

	leastHeld, mostHeld int // bounds on the lanes that any job of the backlog would hold here

	ledger, reported ledger // as it stands, and as it was in the last row of the table

	// The rest has a meaning only while a plan is made and carried out.
	lanes    []lane  // in order of time
	slowness float64 // 1 / rate
	finish   float64 // when the job that is being planned would end here, or +Inf if that is not feasible
	blocked  bool    // whether a job is committed to it that cannot be sent yet
}

func newResource(grid *nodes.Grid, user, node clock.ActorID, price nodes.Money, jobsPerCore int) *resource {
	spec := grid.Specs[node]
	r := &resource{
		node: node, spec: spec, cores: spec.Capacity(), leastHeld: math.MaxInt,
		unitPrice: float64(price) / spec.Speed, rate: spec.Speed / float64(jobsPerCore),
	}
	for i, own := range spec.Resources {
		r.named[i] = own.Count
	}
	if spec.Guests != nil && spec.Guests.Share != nil && user != node {
		r.cores = max(spec.Guests.Share.Cores, 1) // With none, the node accepts no job anyway.
		r.named = spec.Guests.Share.Named
	}
	if spec.Guests != nil || spec.NeedsOf != nil {
		r.grid = grid
	}
	r.width = r.cores * jobsPerCore
	return r
}

// lanesFor returns the lanes that a job would hold, which is more than the cores if the node does not accept it. A job
// that takes a greater part of some named resource than of the cores holds that part of the cores.
func (r *resource) lanesFor(j *job) int {
	lanes := r.spec.Held(&j.Request)
	if r.grid == nil {
		return lanes
	}
	if !r.grid.Accepts(r.node, &j.Request) {
		return math.MaxInt32
	}
	for i := range r.spec.Resources {
		if need := r.spec.NeedsOf(j.Key)[i]; need > 0 {
			lanes = max(lanes, int((need*int64(r.cores)+r.named[i]-1)/r.named[i]))
		}
	}
	return lanes
}

// A lane is a place for one core of a job. One value stands for all the lanes that come free together.
type lane struct {
	free  float64
	count int
}

// reset begins a plan, in which only the jobs that were sent hold lanes.
func (r *resource) reset(now float64) {
	r.slowness = 1 / r.rate
	r.lanes = r.lanes[:0]
	if r.taken != r.width {
		r.lanes = append(r.lanes, lane{now, r.width - r.taken})
	}
	for _, j := range r.sent {
		r.lanes = append(r.lanes, lane{max(now, j.sentAt.Seconds()+float64(j.length*r.slowness)), r.lanesFor(j)})
	}
	slices.SortFunc(r.lanes, func(a, b lane) int { return cmp.Compare(a.free, b.free) })
	r.blocked = false
}

// expect notes a job of the backlog.
func (r *resource) expect(j *job) {
	held := r.lanesFor(j)
	r.leastHeld = min(r.leastHeld, held)
	r.mostHeld = max(r.mostHeld, held)
}

// isOpen reports whether the present plan may yet send it a job.
func (r *resource) isOpen() bool {
	return !r.blocked && r.leastHeld <= min(r.width-r.taken, r.cores)
}

// room returns a total length of jobs that a new plan can commit to it, with any further job still sure to meet a
// deadline. While a job waits, it lacks at least one lane, so all but mostHeld - 1 of them are at work.
func (r *resource) room(longest, deadline float64) float64 {
	if r.mostHeld > r.cores {
		return 0
	}
	const margin = 1 - 1e-6 // for rounding
	span := float64(deadline*margin) - r.lanes[len(r.lanes)-1].free - float64(longest*r.slowness)
	return max(span, 0) * float64(r.width-r.mostHeld+1) / (float64(r.mostHeld) * r.slowness)
}

// free adds lanes, keeping the order of time.
func (r *resource) free(l lane) {
	i := len(r.lanes)
	r.lanes = append(r.lanes, l)
	for ; i > 0 && r.lanes[i-1].free > l.free; i-- {
		r.lanes[i] = r.lanes[i-1]
	}
	r.lanes[i] = l
}

// start returns when so many lanes are free.
func (r *resource) start(count int) float64 {
	i := 0
	for ; count > r.lanes[i].count; i++ {
		count -= r.lanes[i].count
	}
	return r.lanes[i].free
}

// occupy takes the earliest lanes until a time.
func (r *resource) occupy(count int, until float64) {
	i, left := 0, count
	for ; left > 0 && left >= r.lanes[i].count; i++ {
		left -= r.lanes[i].count
	}
	if left > 0 {
		r.lanes[i].count -= left
	}
	r.lanes = r.lanes[:copy(r.lanes, r.lanes[i:])]
	r.free(lane{until, count})
}
