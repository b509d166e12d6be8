package nodes

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/numbers/column"
)

// timeSharing owns the jobs of a node on which they take turns on the cores. Together they hold one
// placement, which is made anew at the end of any step in which they or the speed have changed. It is nil
// on other nodes, where settle and all do nothing and needsDealing is false.
//
// The jobs are in two classes, the older and the younger, and all of one class advance alike. Their figures are kept in
// columns, under keys that ascend in order of starting, so that no step visits every job.
type timeSharing struct {
	spec  *Spec
	hosts *hosts
	power *powerState
	step  *stepScratch

	jobs    sharers
	left    column.Column     // microseconds of work, on a core of its own at the speed that plans go by
	slowed  *column.Column    // microseconds that went to others on its core; nil if every job's finish tells that
	energy  *[5]column.Column // as in energyFigures; nil if energy is not modelled
	crowded uint64            // no job from this key on has had to share a core

	older, younger class
	placement      placement
	busy           int          // the cores of the placement
	since          clock.Time   // when the placement was made
	next           clock.Time   // when the first job finishes under it
	due            []*execution // the jobs that were found to finish now, until the node takes them
	settled        bool         // whether the placement has been given up, and the cores are yet to be dealt out again
}

// A class is the jobs that have equally many on their cores.
type class struct {
	keys  column.Keys
	crowd int // the jobs on each one's core, itself included
}

// energyFigures lists the parts of a job's energy.
func energyFigures(j *energy.Job) [5]*float64 {
	return [...]*float64{
		(*float64)(&j.Consumed), (*float64)(&j.Attributed), (*float64)(&j.Dynamic), (*float64)(&j.Carbon), (*float64)(&j.Cost),
	}
}

func newTimeSharing(c *Cluster) *timeSharing {
	s := &timeSharing{spec: c.spec, hosts: &c.hosts, power: &c.power, step: c.step, next: clock.Never}
	if c.spec.Script != nil || c.grid.Failures != nil {
		s.slowed = new(column.Column)
	}
	if c.spec.Power != nil {
		s.energy = new([5]column.Column)
	}
	return s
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
	c.sharing.deal()
	c.nextFinish = c.sharing.next
}

// takeFinishedSharers is takeFinished for a node whose cores are shared.
func (c *Cluster) takeFinishedSharers() {
	c.sharing.settle()
	c.step.due = append(c.step.due, c.sharing.due...)
	c.sharing.due = c.sharing.due[:0]
	c.nextFinish = clock.Never
}

func (s *timeSharing) needsDealing() bool { return s != nil && s.settled }

func (s *timeSharing) hasJobs() bool { return s != nil && s.jobs.live > 0 }

// all lists the jobs, for an outage to end them.
func (s *timeSharing) all() (running executions) {
	if s == nil {
		return nil
	}
	for _, slot := range s.jobs.slots {
		if slot.execution != nil {
			running = append(running, completion{execution: slot.execution})
		}
	}
	return running
}

func (s *timeSharing) join(e *execution, key uint64) {
	s.settle()
	e.share = key
	e.finish = clock.Never // until it is due
	s.jobs.add(key, e)
	s.left.Insert(key, float64(s.spec.Scaled(e.job.work())))
	if s.slowed != nil {
		s.slowed.Insert(key, 0)
	}
	if s.energy != nil {
		for i := range s.energy {
			s.energy[i].Insert(key, 0)
		}
	}
}

// leave takes a job out, and returns its energy and the time that it has lost to others.
func (s *timeSharing) leave(e *execution) (used energy.Job, slowed clock.Duration) {
	s.settle()
	s.jobs.remove(e.share)
	s.left.Remove(e.share)
	if s.slowed != nil {
		slowed = clock.Duration(math.Round(s.slowed.Remove(e.share)))
	}
	if now := s.step.now; e.finish == now && s.spec.Script == nil {
		// All its work was done at one speed, so the figure can be had with no rounding.
		slowed = max(now.Sub(e.start)-s.spec.Scaled(e.job.work()), 0)
	}
	if s.energy != nil {
		for i, figure := range energyFigures(&used) {
			*figure = s.energy[i].Remove(e.share)
		}
	}
	return used, slowed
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
	if s.next == s.step.now {
		s.findDue()
	}
	s.hosts.release(&s.placement)
	used := s.power.endLease(&s.placement.lease)
	s.creditTime()
	if s.energy != nil {
		s.creditEnergy(used)
	}
	s.step.change.Busy -= s.busy
	s.busy = 0
}

// findDue lists the jobs that finish now, in order of starting. It goes by their work when the cores were dealt out.
func (s *timeSharing) findDue() {
	now := s.step.now
	for _, c := range [...]class{s.older, s.younger} {
		for key := range s.left.Small(c.keys, func(left float64) bool { return s.finish(c, left) <= now }) {
			e := s.jobs.find(key)
			e.finish = now
			s.due = append(s.due, e)
		}
	}
	slices.SortFunc(s.due, func(a, b *execution) int { return cmp.Compare(a.share, b.share) })
}

func (s *timeSharing) creditTime() {
	span, speed, split := float64(s.step.now.Sub(s.since)), s.power.relativeSpeed(), s.younger.keys.From
	older, younger := span/float64(s.older.crowd), span/float64(s.younger.crowd) // the time that a job has had its core
	s.left.Add(split, -float64(older*speed), -float64(younger*speed))
	switch {
	case s.slowed == nil:
	case s.jobs.live > s.busy:
		s.crowded = s.jobs.keyAt(s.jobs.live-1) + 1
		s.slowed.Add(split, span, span)
		s.slowed.Add(split, -older, -younger)
	default: // Nobody is slowed, and only a figure that is not 0 can be rounded.
		s.slowed.Add(s.crowded, span, 0)
		s.slowed.Add(s.crowded, -span, 0)
	}
}

// creditEnergy divides the energy of the placement among the jobs.
func (s *timeSharing) creditEnergy(used energy.Job) {
	older, younger := used, used
	divide(&older, s.older.crowd*s.busy)
	divide(&younger, s.younger.crowd*s.busy)
	ofOlder, ofYounger := energyFigures(&older), energyFigures(&younger)
	for i := range s.energy {
		s.energy[i].Add(s.younger.keys.From, *ofOlder[i], *ofYounger[i])
	}
}

// divide leaves one of so many equal parts of some energy. What is consumed counts in full for every job.
func divide(j *energy.Job, parts int) {
	j.Attributed /= energy.Joules(parts)
	j.Dynamic /= energy.Joules(parts)
	j.Carbon /= energy.Grams(parts)
	j.Cost /= Money(parts)
}

// finish returns when a job that had so much work left as the cores were dealt out will have done it, or Never.
func (s *timeSharing) finish(c class, left float64) clock.Time {
	const rounding = 1e-3 // of a microsecond
	lasts := math.Ceil(left*float64(c.crowd)/s.power.relativeSpeed() - rounding)
	if lasts >= float64(clock.Never.Sub(s.since)) {
		return clock.Never
	}
	return s.since.Add(clock.Duration(max(lasts, 0)))
}

// deal gives out the cores again, and works out when the first job will finish.
func (s *timeSharing) deal() {
	cores := s.spec.Capacity()
	s.settled = false
	s.since = s.step.now
	s.next = clock.Never
	s.busy = min(s.jobs.live, cores)
	if s.busy == 0 {
		return
	}
	k, m := s.jobs.live/cores, s.jobs.live%cores
	split := uint64(0) // With fewer jobs than cores, all are in the younger class.
	if k > 0 {
		split = s.jobs.keyAt((cores - m) * k)
	}
	s.older = class{column.Keys{To: split}, max(k, 1)}
	s.younger = class{column.Keys{From: split, To: column.End}, k + 1}
	s.next = min(s.firstFinish(s.older), s.firstFinish(s.younger))
	if s.next == clock.Never {
		clock.Failf("the schedule runs past the end of virtual time; check the run times and the speeds")
	}
	s.placement.reset()
	s.hosts.take(&s.placement, demand{held: s.busy, busy: s.busy})
	s.power.beginLease(&s.placement.lease)
	s.step.change.Busy += s.busy
}

func (s *timeSharing) firstFinish(c class) clock.Time { return s.finish(c, s.left.Least(c.keys)) }
