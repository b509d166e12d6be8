// Package profile tracks how many cores, and how much of each other pool, are expected to be free at each future time.
// It knows only times and counts. Intervals are half-open.
package profile

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// A Step gives the free cores from its time until the next step's.
type Step struct {
	At   clock.Time
	Free int
}

// A Profile is a step function: at least one step, in order of time, with no two neighbours
// equal. The last step has every core free.
type Profile []Step

// New returns the profile of an empty node.
func New(cores int) Profile { return Profile{{0, cores}} }

// Earliest returns the first start in [from, limit) at which the cores are free for length, or
// limit if there is none. The node must have that many cores.
func (p Profile) Earliest(from, limit clock.Time, length clock.Duration, cores int) clock.Time {
	return p.search(from, limit, clock.Never, length, cores)
}

// Fits reports whether the cores are free for length from start on. The node must have that many cores.
func (p Profile) Fits(start clock.Time, length clock.Duration, cores int) bool {
	return p.Earliest(start, start+1, length, cores) == start
}

// Earlier returns the earliest start, no sooner than from, to which the reservation at start could move.
// The reservation stays in the profile during the search, since from start on it can count on its own cores.
func (p Profile) Earlier(from, start clock.Time, length clock.Duration, cores int) clock.Time {
	return p.search(from, start, start, length, cores)
}

// search is Earliest, but assumes that the cores are free from horizon on.
func (p Profile) search(from, limit, horizon clock.Time, length clock.Duration, cores int) clock.Time {
	if from >= limit {
		return limit
	}
	end := min(from.Add(length), horizon)
	for i, s := range p {
		if s.At >= end {
			break
		}
		if s.Free < cores && p[i+1].At > from {
			from = p[i+1].At
			if from >= limit {
				return limit
			}
			end = min(from.Add(length), horizon)
		}
	}
	return from
}

// FirstWith returns the first step that has the cores free.
func (p Profile) FirstWith(cores int) Step {
	return p[slices.IndexFunc(p, func(s Step) bool { return s.Free >= cores })]
}

// FreeAt returns the cores that are free at a time.
func (p Profile) FreeAt(t clock.Time) int { return p[p.locate(t)].Free }

// Take marks the cores as used from start for length. Overbooking stops the run.
func (p *Profile) Take(start clock.Time, length clock.Duration, cores int) {
	if start.Add(length) >= clock.Never {
		clock.Failf("the schedule runs past the end of virtual time; check the estimates and the speeds")
	}
	p.add(start, start.Add(length), -cores)
}

// Give undoes a Take, or the tail of one.
func (p *Profile) Give(start clock.Time, length clock.Duration, cores int) {
	p.add(start, start.Add(length), cores)
}

func (p *Profile) add(from, to clock.Time, cores int) {
	if from >= to {
		return
	}
	first := p.split(p.locate(from), from)
	s, last := *p, first
	for last+1 < len(s) && s[last+1].At <= to {
		last++
	}
	last = p.split(last, to)
	s = *p
	for i := first; i < last; i++ {
		s[i].Free += cores
		if s[i].Free < 0 {
			clock.Failf("%d cores too many are booked at %v", -s[i].Free, s[i].At)
		}
	}
	p.join(last)
	p.join(first)
}

// locate returns the step that holds at t.
func (p Profile) locate(t clock.Time) int {
	low, high := 0, len(p)
	for high-low > 8 {
		if middle := (low + high) / 2; p[middle].At <= t {
			low = middle
		} else {
			high = middle
		}
	}
	for low+1 < high && p[low+1].At <= t {
		low++
	}
	return low
}

// split cuts step i at t, and returns the step that begins there.
func (p *Profile) split(i int, t clock.Time) int {
	if (*p)[i].At == t {
		return i
	}
	s := append(*p, Step{})
	copy(s[i+1:], s[i:])
	s[i+1].At = t
	*p = s
	return i + 1
}

// join removes step i if it equals the one before.
func (p *Profile) join(i int) {
	if s := *p; i > 0 && s[i].Free == s[i-1].Free {
		*p = s[:i+copy(s[i:], s[i+1:])]
	}
}

// Forget makes the profile begin at now. Earlier times must not be used again.
func (p *Profile) Forget(now clock.Time) {
	if s := *p; len(s) > 1 && s[1].At <= now {
		*p = s[:copy(s, s[s.locate(now):])]
	}
	(*p)[0].At = now
}

// CloseUntil leaves no core free before t.
func (p *Profile) CloseUntil(t clock.Time) {
	if first := (*p)[0].At; first < t {
		p.Forget(t)
		*p = slices.Insert(*p, 0, Step{first, 0})
		p.join(1)
	}
}

// Close leaves no core free from one time until another.
func (p *Profile) Close(from, to clock.Time) {
	for from < to {
		i, end := p.locate(from), to
		if i+1 < len(*p) {
			end = min(end, (*p)[i+1].At)
		}
		p.add(from, end, -(*p)[i].Free)
		from = end
	}
}
