package nodes

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// timeSharing owns the jobs of a node on which they take turns on the cores. Together they hold one
// placement, which is made anew at the end of any step in which they or the speed have changed. It is nil
// on other nodes, where settle does nothing and needsDealing is false.
type timeSharing struct {
	spec  *Spec
	hosts *hosts
	power *powerState
	step  *stepScratch

	jobs      []*execution // in order of starting
	placement placement
	busy      int        // the cores of the placement
	since     clock.Time // when the placement was made
	settled   bool       // whether the placement has been given up, and the cores are yet to be dealt out again
}

// A share is one job's part in the shared cores.
type share struct {
	left    float64 // microseconds of work, on a core of its own at the speed that plans go by
	slowed  float64 // microseconds that went to others on its core
	crowd   int     // the jobs on its core, itself included
	decided uint64  // as in Waiting
	energy  energy.Job
}

// Share starts a one-core job however many are running. It is for a policy that offers [SharesCores].
//
// With n jobs on p cores, k = n / p and m = n mod p, the (p - m) x k oldest run k to a core and the
// others k + 1, as in GridSim.
func (c *Cluster) Share(w *Waiting) {
	c.mustBeQueued(w, "start")
	if !c.spec.Shared || !w.owned() || w.booking.Ready > c.step.now {
		c.refuse(w, "share cores with", "the policy does not offer that, or the job has not arrived")
	}
	c.unbook(w)
	c.queue.remove(w)
	c.decisions++
	c.sharing.join(c.newExecution(w.job, 1), c.decisions)
	c.step.change.Waiting--
}

// dealSharedCores moves the finish of every job that shares cores.
func (c *Cluster) dealSharedCores() {
	c.running = c.sharing.deal(c.running[:0])
	c.reorder()
}

func (s *timeSharing) needsDealing() bool { return s != nil && s.settled }

func (s *timeSharing) join(e *execution, decided uint64) {
	s.settle()
	e.share = &share{left: float64(s.spec.Scaled(e.job.work())), decided: decided}
	s.jobs = append(s.jobs, e)
}

// leave takes a job out, and returns its energy and the time that it has lost to others.
func (s *timeSharing) leave(e *execution) (_ energy.Job, slowed clock.Duration) {
	s.settle()
	s.jobs = slices.DeleteFunc(s.jobs, func(other *execution) bool { return other == e })
	if now := s.step.now; e.finish == now && s.spec.Script == nil {
		// All its work was done at one speed, so the figure can be had with no rounding.
		return e.share.energy, max(now.Sub(e.start)-s.spec.Scaled(e.job.work()), 0)
	}
	return e.share.energy, clock.Duration(math.Round(e.share.slowed))
}

// settle credits each job with its progress and its energy, and frees the cores until they are dealt out again.
func (s *timeSharing) settle() {
	if s == nil {
		return
	}
	s.settled = true
	if s.busy == 0 {
		return
	}
	s.hosts.release(&s.placement)
	used := s.power.endLease(&s.placement.lease)
	span := float64(s.step.now.Sub(s.since))
	speed := s.power.relativeSpeed()
	for _, e := range s.jobs {
		own := e.share
		served := span / float64(own.crowd)
		own.left -= float64(served * speed)
		own.slowed = own.slowed + span - served
		parts := energy.Joules(own.crowd * s.busy)
		own.energy = own.energy.Plus(energy.Job{
			Consumed: used.Consumed, Attributed: used.Attributed / parts, Dynamic: used.Dynamic / parts,
			Footprint: energy.Footprint{Carbon: used.Carbon / energy.Grams(parts), Cost: used.Cost / Money(parts)},
		})
	}
	s.step.change.Busy -= s.busy
	s.busy = 0
}

// deal gives out the cores again, and appends each job's new completion.
func (s *timeSharing) deal(completions executions) executions {
	const rounding = 1e-3 // of a microsecond
	now, cores := s.step.now, s.spec.Capacity()
	speed := s.power.relativeSpeed()
	k, m := len(s.jobs)/cores, len(s.jobs)%cores
	for i, e := range s.jobs {
		e.share.crowd = k
		if i >= (cores-m)*k {
			e.share.crowd++
		}
		lasts := math.Ceil(e.share.left*float64(e.share.crowd)/speed - rounding)
		if lasts >= float64(clock.Never.Sub(now)) {
			clock.Failf("the schedule runs past the end of virtual time; check the run times and the speeds")
		}
		e.finish = now.Add(clock.Duration(max(lasts, 0)))
		completions = append(completions, completion{e.finish, e.share.decided, e})
	}
	s.settled = false
	s.since = now
	s.busy = min(len(s.jobs), cores)
	if s.busy > 0 {
		s.placement.reset()
		s.hosts.take(&s.placement, demand{held: s.busy, busy: s.busy})
		s.power.beginLease(&s.placement.lease)
		s.step.change.Busy += s.busy
	}
	return completions
}
