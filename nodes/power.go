package nodes

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// powerState owns a node's meter, the frequency of its hosts and their sleep. The rest of the node takes
// and frees cores through it, and need not know which of these are modelled.
//
// A tariff may have a step every few minutes for years, so a node does not wake for each. It makes up for those
// that it has missed at its next step, with the same arithmetic.
type powerState struct {
	nextRetune clock.Time // the next change of frequency or tariff, or Never
	wakeAt     clock.Time // the next of those changes that may alter the node's power, or Never
	sleepers   *sleepers  // nil if the hosts stay on
	step       *stepScratch

	// A step that only passes messages reads nothing from here on.
	meter     *energy.Meter // nil if energy is not modelled
	stateEnds clock.Time    // the next change of frequency, or Never
	hosts     *hosts
	spec      *Spec
	speed     float64 // that of the present frequency
}

func newPowerState(spec *Spec, h *hosts, step *stepScratch, began clock.Time) powerState {
	p := powerState{
		nextRetune: clock.Never, wakeAt: clock.Never, stateEnds: clock.Never,
		step: step, hosts: h, spec: spec, speed: spec.Speed,
	}
	if spec.Power == nil {
		return p
	}
	p.meter = energy.NewMeter(spec.Power, spec.Hosts, spec.Cores, began)
	if p.varies() {
		p.meter.Follow(&spec.Site)
		p.nextRetune = began
		p.wakeAt = began
		p.stateEnds = began
	}
	if spec.Sleep != nil {
		p.sleepers = newSleepers(spec, h, began)
	}
	return p
}

// varies reports whether the node's power or its tariff can change without any job starting or ending, or whether it
// has more to meter than its hosts.
func (p *powerState) varies() bool {
	s := p.spec
	return s.Script != nil || s.Sleep != nil || s.Site.Carbon != nil || s.Site.Price != nil ||
		s.Presence != nil || s.draw().Busy > 0
}

// changesBy reports whether the frequency, the tariff or the sleep of a host is due to change.
func (p *powerState) changesBy(now clock.Time) bool {
	return p.nextRetune <= now || p.sleepers != nil && p.sleepers.next <= now
}

// updatePower comes first in a step. Hosts that have been idle for long enough stop only at its end, so
// one that is freed and taken again at one instant never sleeps.
func (c *Cluster) updatePower() {
	if c.power.nextRetune <= c.step.now && !c.sharing.hasJobs() { // Shared cores are dealt out at every change.
		c.power.catchUp(c.running)
	}
	if c.power.nextRetune == c.step.now {
		c.sharing.settle()
		c.power.retune(c.step.now, c.running)
	}
	for _, e := range c.power.wake() {
		c.begin(e)
	}
}

// catchUp goes through the changes of tariff that the node has not woken for.
func (p *powerState) catchUp(running executions) {
	now := p.step.now
	if len(running) == 0 { // an idle meter follows the tariff by itself
		_, tariffEnds := p.spec.Site.Tariff(now)
		p.nextRetune = min(p.stateEnds, tariffEnds)
		p.wakeAt = p.stateEnds
	}
	for p.nextRetune < now {
		p.retune(p.nextRetune, running)
	}
}

// retune takes every job off the meter and puts it back under the frequency and tariff of a time.
func (p *powerState) retune(now clock.Time, running executions) {
	state, stateEnds := p.spec.stateAt(now)
	tariff, tariffEnds := p.spec.Site.Tariff(now)
	p.nextRetune = min(stateEnds, tariffEnds)
	p.wakeAt = stateEnds
	p.stateEnds = stateEnds
	p.speed = state.Speed

	p.step.change.Power -= p.meter.Power()
	for _, r := range running {
		if e := r.execution; e.hasLease() {
			if e.used == nil {
				e.used = new(energy.Job)
			}
			*e.used = e.used.Plus(p.meter.End(now, &e.placement.lease))
		}
	}
	p.meter.Retune(now, state.Power, tariff)
	p.meter.SetResources(now, p.spec.draw().Idle)
	for _, r := range running {
		if e := r.execution; e.hasLease() {
			p.meter.Begin(now, &e.placement.lease)
		}
	}
	p.step.change.Power += p.meter.Power()
}

// jobsChanged wakes the node for the next change of tariff. Retuning sums the power of the new set of jobs
// afresh, which may round differently, and the timeline must hear of that in time. Doing so again changes nothing.
func (p *powerState) jobsChanged() { p.wakeAt = p.nextRetune }

// wake ends the hosts' transitions that are over, and returns the executions whose hosts are now ready.
func (p *powerState) wake() []*execution {
	now := p.step.now
	if p.sleepers == nil || p.sleepers.next > now {
		return nil
	}
	p.setAbsent(p.sleepers.advance(now, now-1))
	return p.sleepers.takeReady(now)
}

// endStep stops the hosts that have been idle for long enough, and wakes the node at the next change.
func (p *powerState) endStep() {
	p.step.ctx.WakeInBackground(p.wakeAt)
	if p.sleepers != nil {
		p.stopIdleHosts()
	}
}

func (p *powerState) stopIdleHosts() {
	if now := p.step.now; p.sleepers.next <= now {
		p.setAbsent(p.sleepers.advance(now, now))
	}
	p.step.ctx.WakeInBackground(p.sleepers.next)
}

// takeCores gives an execution its cores, and returns when their hosts are ready.
func (p *powerState) takeCores(e *execution) clock.Time {
	p.jobsChanged()
	d := demand{held: e.held, busy: e.job.Cores}
	if p.meter != nil && p.spec.NeedsOf != nil {
		if draw := p.spec.drawOf(e.job.Key); draw.Busy > 0 {
			e.placement.lease.Resources = new(draw)
		}
	}
	if p.sleepers != nil {
		return p.sleepers.take(e, d, p.step.now)
	}
	p.hosts.take(&e.placement, d)
	return p.step.now
}

// releaseCores undoes takeCores.
func (p *powerState) releaseCores(e *execution) {
	p.jobsChanged()
	p.hosts.release(&e.placement)
	if p.sleepers != nil {
		p.sleepers.release(e, p.step.now)
	}
}

// beginLease puts some cores to work on the meter.
func (p *powerState) beginLease(l *energy.Lease) {
	if p.meter != nil {
		p.jobsChanged()
		p.step.change.Power -= p.meter.Power()
		p.meter.Begin(p.step.now, l)
		p.step.change.Power += p.meter.Power()
	}
}

// endLease undoes beginLease, and returns the energy of those cores since then.
func (p *powerState) endLease(l *energy.Lease) (used energy.Job) {
	if p.meter != nil {
		p.step.change.Power -= p.meter.Power()
		used = p.meter.End(p.step.now, l)
		p.step.change.Power += p.meter.Power()
	}
	return used
}

// addMigration counts the energy of sending a job.
func (p *powerState) addMigration(joules energy.Joules) {
	if joules > 0 {
		p.meter.AddMigration(p.step.now, joules)
		p.step.change.Spent += joules
	}
}

// relativeSpeed returns the present speed over that by which plans go, which is the slowest.
func (p *powerState) relativeSpeed() float64 { return p.speed / p.spec.Speed }

// switchOff takes all hosts and named resources out of service. Each host then draws so much.
func (p *powerState) switchOff(watts energy.Watts) {
	if p.sleepers != nil {
		p.sleepers.reset(p.step.now, true)
	}
	if p.meter != nil {
		p.setAbsent(energy.Absent{Hosts: p.spec.Hosts, Down: watts.Times(p.spec.Hosts), Resources: true})
	}
}

// switchOn undoes switchOff. The hosts are then awake.
func (p *powerState) switchOn() {
	if p.sleepers != nil {
		p.sleepers.reset(p.step.now, false)
	}
	if p.meter != nil {
		p.setAbsent(energy.Absent{})
	}
}

func (p *powerState) setAbsent(a energy.Absent) {
	p.step.change.Power -= p.meter.Power()
	p.meter.SetAbsent(p.step.now, a)
	p.step.change.Power += p.meter.Power()
}

// close returns the node's energy up to the last finish, and how its power would go on from there.
func (p *powerState) close(began, final clock.Time) (used energy.Node, afterwards []PowerStep) {
	if p.meter == nil {
		return used, nil
	}
	used = p.meter.Close(final)
	if p.varies() {
		afterwards = p.afterwards(max(final, began))
	}
	return used, afterwards
}

// afterwards works out how the power of the idle node changes from the last finish on. The first change is
// the whole of its power at that time.
func (p *powerState) afterwards(final clock.Time) (steps []PowerStep) {
	sleep := cmp.Or(p.spec.Sleep, &energy.Sleep{})
	var stops []clock.Time
	if p.sleepers != nil {
		stops = p.sleepers.stopTimes()
	}
	times := []clock.Time{final}
	if presence := p.spec.Presence; presence != nil {
		times = append(times, max(presence.Joins, final))
		if presence.Leaves != clock.Never {
			times = append(times, max(presence.Leaves, final))
		}
		if presence.Joins > final && p.sleepers != nil {
			stops = slices.Repeat([]clock.Time{presence.Joins.Add(sleep.After)}, p.spec.Hosts)
		}
	}
	for _, state := range p.spec.Script {
		times = append(times, max(state.From, final))
	}
	for _, stop := range stops {
		times = append(times, max(stop, final), max(stop.Add(sleep.Shutdown.Takes), final))
	}
	slices.Sort(times)
	var before energy.Watts
	for _, t := range slices.Compact(times) {
		state, _ := p.spec.stateAt(t)
		off, _ := slices.BinarySearch(stops, t+1)
		asleep, _ := slices.BinarySearch(stops, t.Add(1-sleep.Shutdown.Takes))
		watts := state.Power.Idle.Times(p.spec.Hosts-off) + sleep.Shutdown.Power.Times(off-asleep) + sleep.Asleep.Times(asleep)
		watts += p.spec.draw().Idle
		if p.spec.Presence.stageAt(t) != inGrid {
			watts = 0
		}
		steps = append(steps, PowerStep{t, watts - before})
		before = watts
	}
	return steps
}
