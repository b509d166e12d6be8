package nodes

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// sharing is the state of a node whose jobs take turns on its cores. Together they hold one placement,
// which is made anew whenever they change.
type sharing struct {
	jobs      []*execution // in order of starting
	busy      int          // cores
	placement placement
	since     clock.Time
}

// A share is one job's part in that.
type share struct {
	left    float64 // microseconds, on a core of its own at the speed that plans go by
	slowed  float64 // microseconds that went to others on its core
	crowd   int     // the jobs on its core, itself included
	decided uint64
	energy  energy.Job
}

// Share starts a one-core job however many are running. It is for a policy that offers [SharesCores].
//
// With n jobs on p cores, k = n / p and m = n mod p, the (p - m) x k oldest run k to a core and the
// others k + 1, as in GridSim.
func (c *Cluster) Share(w *Waiting) {
	if c.mustBeQueued(w, "start"); !c.spec.Shared || !w.owned() || w.booking.Ready > c.now {
		c.refuse(w, "share cores with", "the policy does not offer that, or the job has not arrived")
	}
	c.lift(w)
	c.queue.remove(w)
	c.settleShares()
	c.decisions++
	e := c.newExecution()
	e.job, e.held, e.released, e.start = w.job, 1, false, c.now
	e.share = &share{left: float64(c.spec.Scaled(w.job.work())), decided: c.decisions}
	c.sharing.jobs = append(c.sharing.jobs, e)
	c.change.Waiting--
}

// settleShares credits each job with its progress and its energy, and frees the cores until the step ends.
func (c *Cluster) settleShares() {
	if c.sharing == nil {
		c.sharing = new(sharing)
	}
	s := c.sharing
	if c.resharing = true; s.busy == 0 {
		return
	}
	c.hosts.release(&s.placement)
	used, span := c.endLease(&s.placement), float64(c.now.Sub(s.since))
	for _, e := range s.jobs {
		own := e.share
		served := span / float64(own.crowd)
		own.left, own.slowed = own.left-float64(served*c.pace()), own.slowed+span-served
		part := energy.Joules(own.crowd * s.busy)
		own.energy = own.energy.Plus(energy.Job{
			Consumed: used.Consumed, Attributed: used.Attributed / part, Dynamic: used.Dynamic / part,
			Footprint: energy.Footprint{Carbon: used.Carbon / energy.Grams(part), Cost: used.Cost / Money(part)},
		})
	}
	c.change.Busy -= s.busy
	s.busy = 0
}

// pace returns the present speed over that by which plans go.
func (c *Cluster) pace() float64 {
	if c.plant == nil {
		return 1
	}
	return c.plant.speed / c.spec.Speed
}

// leaveShares takes a job out.
func (c *Cluster) leaveShares(e *execution) (_ energy.Job, slowed clock.Duration) {
	c.settleShares()
	c.sharing.jobs = slices.DeleteFunc(c.sharing.jobs, func(other *execution) bool { return other == e })
	c.demand -= e.held
	return e.share.energy, clock.Duration(math.Round(e.share.slowed))
}

// reshare deals out the cores again, and moves every job's finish.
func (c *Cluster) reshare() {
	s, cores := c.sharing, c.spec.Capacity()
	k, m := len(s.jobs)/cores, len(s.jobs)%cores
	c.running, c.resharing = c.running[:0], false
	for i, e := range s.jobs {
		if e.share.crowd = k; i >= (cores-m)*k {
			e.share.crowd++
		}
		const rounding = 1e-3 // of a microsecond
		lasts := math.Ceil(e.share.left*float64(e.share.crowd)/c.pace() - rounding)
		if lasts >= float64(clock.Never.Sub(c.now)) {
			clock.Failf("the schedule runs past the end of virtual time; check the run times and the speeds")
		}
		e.finish = c.now.Add(clock.Duration(max(lasts, 0)))
		c.running = append(c.running, completion{e.finish, e.share.decided, e})
	}
	c.reorder()
	if s.busy, s.since = min(len(s.jobs), cores), c.now; s.busy > 0 {
		s.placement.reset()
		c.hosts.take(&s.placement, demand{held: s.busy, busy: s.busy})
		c.beginLease(&s.placement)
		c.change.Busy += s.busy
	}
}
