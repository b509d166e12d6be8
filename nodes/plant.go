package nodes

import (
	"cmp"
	"slices"
	"sort"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// plant is the state of a node whose frequency or tariff changes, or whose hosts sleep.
type plant struct {
	retunes  clock.Time // the next change of frequency or tariff
	speed    float64
	sleepers *sleepers // or nil
	down     bool
}

func newPlant(spec *Spec, began clock.Time) *plant {
	if spec.Script == nil && spec.Sleep == nil && spec.Site.Carbon == nil && spec.Site.Price == nil {
		return nil
	}
	p := &plant{retunes: began, speed: spec.Speed}
	if spec.Sleep != nil {
		p.sleepers = newSleepers(spec, began)
	}
	return p
}

// tendPlant comes first in a step, and restPlant last. A host that is freed and taken at one instant thus never sleeps.
func (c *Cluster) tendPlant() {
	if c.plant.retunes <= c.now {
		c.retune()
	}
	if s := c.plant.sleepers; s != nil && s.next <= c.now {
		c.switchHosts(c.now - 1)
		c.beginWoken()
	}
}

func (c *Cluster) restPlant() {
	c.ctx.WakeInBackground(c.plant.retunes)
	if s := c.plant.sleepers; s != nil && !c.plant.down {
		if s.next <= c.now {
			c.switchHosts(c.now)
		}
		c.ctx.WakeInBackground(s.next)
	}
}

// retune takes every job off the meter and puts it back under the new conditions.
func (c *Cluster) retune() {
	state, stateEnds := c.spec.stateAt(c.now)
	tariff, tariffEnds := c.spec.Site.Tariff(c.now)
	if c.sharing != nil {
		c.settleShares()
	}
	c.plant.retunes, c.plant.speed = min(stateEnds, tariffEnds), state.Speed
	c.change.Power -= c.meter.Power()
	for _, r := range c.running {
		if e := r.execution; e.share == nil && !e.waking {
			e.used = e.used.Plus(c.meter.End(c.now, &e.placement.lease))
		}
	}
	c.meter.Retune(c.now, state.Power, tariff)
	for _, r := range c.running {
		if e := r.execution; e.share == nil && !e.waking {
			c.meter.Begin(c.now, &e.placement.lease)
		}
	}
	c.change.Power += c.meter.Power()
}

func (c *Cluster) setAbsent(a energy.Absent) {
	c.change.Power -= c.meter.Power()
	c.meter.SetAbsent(c.now, a)
	c.change.Power += c.meter.Power()
}

// setDown takes all hosts out of service, or brings them back awake.
func (c *Cluster) setDown(down bool) {
	if c.plant != nil {
		if c.plant.down = down; c.plant.sleepers != nil {
			c.plant.sleepers.reset(&c.hosts, c.now)
		}
	}
	switch {
	case c.meter == nil:
	case down:
		c.setAbsent(energy.Absent{Hosts: c.spec.Hosts, Down: c.spec.Down.Times(c.spec.Hosts)})
	default:
		c.setAbsent(energy.Absent{})
	}
}

// A Frequency is the state of a node's hosts from a time on.
type Frequency struct {
	From  clock.Time
	Speed float64
	Power *energy.Power
}

// stateAt also returns when the state ends.
func (s *Spec) stateAt(t clock.Time) (Frequency, clock.Time) {
	if s.Script == nil {
		return Frequency{Speed: s.Speed, Power: s.Power}, clock.Never
	}
	next := sort.Search(len(s.Script), func(i int) bool { return s.Script[i].From > t })
	if next == len(s.Script) {
		return s.Script[next-1], clock.Never
	}
	return s.Script[next-1], s.Script[next].From
}

// lasts returns how long work takes that starts at a time. What is left carries over a change of state.
func (s *Spec) lasts(start clock.Time, work clock.Duration) clock.Duration {
	if s.Script == nil {
		return s.Scaled(work)
	}
	for t, left := start, float64(work); ; {
		state, ends := s.stateAt(t)
		if needs := roundUp(left, state.Speed); needs <= ends.Sub(t) || ends == clock.Never {
			return min(t.Sub(start)+needs, s.Scaled(work)) // rounding must not take it past its booking
		}
		t, left = ends, left-float64(float64(ends.Sub(t))*state.Speed)
	}
}

// workIn returns what is done in a span, in time at speed 1.
func (s *Spec) workIn(from, to clock.Time) clock.Duration {
	work := 0.0
	for from < to {
		state, ends := s.stateAt(from)
		work += float64(float64(min(ends, to).Sub(from)) * state.Speed)
		from = ends
	}
	return clock.Duration(work)
}

// afterwards works out the power from the last finish on, beginning from 0.
func (c *Cluster) afterwards(final clock.Time) (steps []PowerStep) {
	times, sleep := []clock.Time{final}, cmp.Or(c.spec.Sleep, &energy.Sleep{})
	var retires []clock.Time
	for _, state := range c.spec.Script {
		times = append(times, max(state.From, final))
	}
	if s := c.plant.sleepers; s != nil {
		for _, host := range s.hosts {
			retires, times = append(retires, host.retire), append(times, max(host.retire, final), max(host.retire.Add(s.Shutdown.Takes), final))
		}
	}
	slices.Sort(retires)
	slices.Sort(times)
	var before energy.Watts
	for _, t := range slices.Compact(times) {
		state, _ := c.spec.stateAt(t)
		off, _ := slices.BinarySearch(retires, t+1)
		asleep, _ := slices.BinarySearch(retires, t.Add(1-sleep.Shutdown.Takes))
		watts := state.Power.Idle.Times(c.spec.Hosts-off) + sleep.Shutdown.Power.Times(off-asleep) + sleep.Asleep.Times(asleep)
		steps, before = append(steps, PowerStep{t, watts - before}), watts
	}
	return steps
}

// resting returns the power to which a host settles if it gets no job.
func (s *Spec) resting(at clock.Time) energy.Watts {
	if s.Sleep != nil {
		return s.Sleep.Asleep
	}
	state, _ := s.stateAt(at)
	return state.Power.Idle
}
