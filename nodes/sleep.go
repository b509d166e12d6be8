package nodes

import (
	"iter"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// sleepers is the hosts of a node on which idle ones switch off.
//
// Policies know nothing of it. A job is given its cores as ever, and if some must be woken it keeps them all and
// starts when they are ready. Every booking allows for that, so none is overrun.
type sleepers struct {
	*energy.Sleep
	cores    *hosts
	hosts    []sleeper
	free     int          // the free cores of the hosts that are not hidden
	next     clock.Time   // no host changes its phase before this
	allReady clock.Time   // every host that has been woken is ready by this
	waking   []*execution // the executions that wait for their hosts
}

type phase uint8

const (
	awake phase = iota
	stopping
	asleep
	booting
)

type sleeper struct {
	phase  phase
	hidden bool       // whether allocation passes it over: it is off or going off, and no job has asked for it
	until  clock.Time // the end of a transition
	ready  clock.Time // when it can run a job, unless it is hidden
	stops  clock.Time // when it will have been idle for long enough; Never if it has a job
}

func newSleepers(spec *Spec, cores *hosts, began clock.Time) *sleepers {
	s := &sleepers{Sleep: spec.Sleep, cores: cores, free: spec.Capacity(), next: began.Add(spec.Sleep.After)}
	s.hosts = slices.Repeat([]sleeper{{stops: s.next}}, spec.Hosts)
	return s
}

// reset makes every host awake and idle, as the node goes down or returns. None may have a job.
func (s *sleepers) reset(now clock.Time, down bool) {
	s.next = now.Add(s.After)
	for i := range s.hosts {
		if s.hosts[i].hidden {
			s.setHidden(i, false)
		}
		s.hosts[i] = sleeper{stops: s.next}
	}
	if down {
		s.next = clock.Never
	}
}

func (s *sleepers) setHidden(host int, hidden bool) {
	s.cores.empty.flip(host, 1)
	s.hosts[host].hidden = hidden
	if hidden {
		s.free -= s.cores.perHost
	} else {
		s.free += s.cores.perHost
	}
}

// take is hosts.take that wakes no more hosts than it must. It returns when the execution can start.
func (s *sleepers) take(e *execution, d demand, now clock.Time) clock.Time {
	for s.free < d.held {
		s.wakeOne(now)
	}
	late := s.lateHosts(d.held, now)
	for _, host := range late {
		s.cores.flipMembership(host)
	}
	s.cores.take(&e.placement, d)
	for _, host := range late {
		s.cores.flipMembership(host)
	}
	s.free -= d.held
	start := now
	for host := range e.placement.hosts(s.cores.perHost) {
		s.hosts[host].stops = clock.Never
		start = max(start, s.hosts[host].ready)
	}
	if start > now {
		s.waking = append(s.waking, e)
	}
	return start
}

// wakeOne asks for the hidden host that can be ready first.
func (s *sleepers) wakeOne(now clock.Time) {
	soonest := -1
	for i, host := range s.hosts {
		if host.hidden && (soonest < 0 || max(host.until, now) < max(s.hosts[soonest].until, now)) {
			soonest = i
		}
	}
	s.setHidden(soonest, false)
	host := &s.hosts[soonest]
	host.ready = max(host.until, now).Add(s.Boot.Takes)
	s.allReady = max(s.allReady, host.ready)
	s.next = now
}

// lateHosts returns the hosts that are still on their way up, if the others have room for so many cores.
// A job then passes them over.
func (s *sleepers) lateHosts(cores int, now clock.Time) (late []int) {
	if s.allReady <= now {
		return nil
	}
	room := s.free
	for i, host := range s.hosts {
		if free := s.cores.freeOn(i); host.ready > now && !host.hidden && free > 0 {
			late = append(late, i)
			room -= free
		}
	}
	if room < cores {
		return nil
	}
	return late
}

// release starts the idle time of the hosts that an execution has left empty. It comes after hosts.release.
func (s *sleepers) release(e *execution, now clock.Time) {
	s.free += e.held
	s.waking = slices.DeleteFunc(s.waking, func(other *execution) bool { return other == e })
	for i := range e.placement.hosts(s.cores.perHost) {
		if host := &s.hosts[i]; s.cores.taken[i] == 0 {
			host.stops = max(now, host.ready).Add(s.After)
			s.next = min(s.next, host.stops)
		}
	}
}

func (p *placement) hosts(perHost int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, r := range p.cores {
			for host := int(r.First) / perHost; host*perHost < int(r.First+r.Count); host++ {
				if !yield(host) {
					return
				}
			}
		}
	}
}

// advance ends the transitions that are over, and stops the hosts that were to stop by a given time. It
// returns the hosts that are then not awake, with their power.
func (s *sleepers) advance(now, stopBy clock.Time) energy.Absent {
	var count [booting + 1]int
	s.next = clock.Never
	for i := range s.hosts {
		for s.advanceHost(i, now, stopBy) {
			// A transition may take no time, so a host can pass through several phases.
		}
		host := &s.hosts[i]
		switch host.phase {
		case awake:
			s.next = min(s.next, host.stops)
		case stopping, booting:
			s.next = min(s.next, host.until)
		case asleep:
		}
		count[host.phase]++
	}
	return energy.Absent{
		Hosts:     len(s.hosts) - count[awake],
		Asleep:    s.Asleep.Times(count[asleep]),
		Switching: s.Shutdown.Power.Times(count[stopping]) + s.Boot.Power.Times(count[booting]),
	}
}

// advanceHost moves a host to its next phase if that is due, and reports whether it was.
func (s *sleepers) advanceHost(i int, now, stopBy clock.Time) bool {
	switch host := &s.hosts[i]; {
	case host.phase == awake && host.stops <= stopBy:
		host.phase = stopping
		host.until = now.Add(s.Shutdown.Takes)
		s.setHidden(i, true)
	case host.phase == stopping && host.until <= now:
		host.phase = asleep
	case host.phase == asleep && !host.hidden:
		host.phase = booting
		host.until = host.ready
	case host.phase == booting && host.until <= now:
		host.phase = awake
	default:
		return false
	}
	return true
}

// takeReady returns the executions whose hosts are ready now, and waits for them no longer.
func (s *sleepers) takeReady(now clock.Time) (ready []*execution) {
	for _, e := range s.waking {
		if e.start == now {
			ready = append(ready, e)
		}
	}
	s.waking = slices.DeleteFunc(s.waking, func(e *execution) bool { return e.start == now })
	return ready
}

// stopTimes returns when each host begins, or began, to switch off, in ascending order.
func (s *sleepers) stopTimes() []clock.Time {
	times := make([]clock.Time, len(s.hosts))
	for i, host := range s.hosts {
		times[i] = host.stops
	}
	slices.Sort(times)
	return times
}
