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
	hosts    []sleeper
	free     int          // cores, on the hosts that are not hidden
	next     clock.Time   // nothing changes earlier
	allReady clock.Time   // no host that has been woken is ready later
	waking   []*execution // that wait for their hosts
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
	hidden bool       // from allocation, since it is off or going off, and no job has asked for it
	until  clock.Time // the end of a transition
	ready  clock.Time // when it can run a job, unless it is hidden
	retire clock.Time // when it will have been idle for long enough; Never if it has a job
}

func newSleepers(spec *Spec, began clock.Time) *sleepers {
	s := &sleepers{Sleep: spec.Sleep, free: spec.Capacity(), next: began.Add(spec.Sleep.After)}
	s.hosts = slices.Repeat([]sleeper{{retire: s.next}}, spec.Hosts)
	return s
}

// reset makes every host awake and idle. None may have a job.
func (s *sleepers) reset(h *hosts, now clock.Time) {
	s.next = now.Add(s.After)
	for i := range s.hosts {
		if s.hosts[i].hidden {
			s.hide(h, i, false)
		}
		s.hosts[i] = sleeper{retire: s.next}
	}
}

func (s *sleepers) hide(h *hosts, host int, hidden bool) {
	h.empty.flip(host, 1)
	if s.hosts[host].hidden = hidden; hidden {
		s.free -= h.perHost
	} else {
		s.free += h.perHost
	}
}

// take is hosts.take that wakes no more hosts than it must. It returns when the job can start.
func (s *sleepers) take(h *hosts, p *placement, d demand, now clock.Time) clock.Time {
	for s.free < d.held {
		soonest := -1
		for i, host := range s.hosts {
			if host.hidden && (soonest < 0 || max(host.until, now) < max(s.hosts[soonest].until, now)) {
				soonest = i
			}
		}
		s.hide(h, soonest, false)
		s.hosts[soonest].ready, s.next = max(s.hosts[soonest].until, now).Add(s.Boot.Takes), now
		s.allReady = max(s.allReady, s.hosts[soonest].ready)
	}
	// Hosts that are still on their way up are passed over, if the others have room.
	var late []int
	room := s.free
	for i := 0; s.allReady > now && i < len(s.hosts); i++ {
		if free := h.freeOn(i); s.hosts[i].ready > now && !s.hosts[i].hidden && free > 0 {
			late, room = append(late, i), room-free
		}
	}
	if room < d.held {
		late = nil
	}
	for _, host := range late {
		h.flipMembership(host)
	}
	h.take(p, d)
	for _, host := range late {
		h.flipMembership(host)
	}
	s.free -= d.held
	start := now
	for host := range p.hosts(h.perHost) {
		s.hosts[host].retire, start = clock.Never, max(start, s.hosts[host].ready)
	}
	return start
}

// release comes after hosts.release.
func (s *sleepers) release(h *hosts, e *execution, now clock.Time) {
	s.free += e.held
	s.waking = slices.DeleteFunc(s.waking, func(other *execution) bool { return other == e })
	for i := range e.placement.hosts(h.perHost) {
		if host := &s.hosts[i]; h.taken[i] == 0 {
			host.retire = max(now, host.ready).Add(s.After)
			s.next = min(s.next, host.retire)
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

// switchHosts ends the transitions that are over, and stops the hosts that were to retire by a time.
func (c *Cluster) switchHosts(retiring clock.Time) {
	s := c.plant.sleepers
	if c.plant.down {
		return
	}
	var count [booting + 1]int
	s.next = clock.Never
	for i := range s.hosts {
		for s.advance(&c.hosts, i, c.now, retiring) {
		}
		switch host := &s.hosts[i]; host.phase {
		case awake:
			s.next = min(s.next, host.retire)
		case stopping, booting:
			s.next = min(s.next, host.until)
		case asleep:
		}
		count[s.hosts[i].phase]++
	}
	c.setAbsent(energy.Absent{
		Hosts: len(s.hosts) - count[awake], Asleep: s.Asleep.Times(count[asleep]),
		Switching: s.Shutdown.Power.Times(count[stopping]) + s.Boot.Power.Times(count[booting]),
	})
}

// advance moves a host to its next phase, if that is due.
func (s *sleepers) advance(h *hosts, i int, now, retiring clock.Time) bool {
	switch host := &s.hosts[i]; {
	case host.phase == awake && host.retire <= retiring:
		host.phase, host.until = stopping, now.Add(s.Shutdown.Takes)
		s.hide(h, i, true)
	case host.phase == stopping && host.until <= now:
		host.phase = asleep
	case host.phase == asleep && !host.hidden:
		host.phase, host.until = booting, host.ready
	case host.phase == booting && host.until <= now:
		host.phase = awake
	default:
		return false
	}
	return true
}

// beginWoken starts the jobs whose hosts are ready.
func (c *Cluster) beginWoken() {
	s := c.plant.sleepers
	s.waking = slices.DeleteFunc(s.waking, func(e *execution) bool {
		if e.start == c.now {
			c.begin(e)
		}
		return !e.waking
	})
}
