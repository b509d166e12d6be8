package energy

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/prefetch"
)

// A Lease is the hosts that one job holds.
type Lease struct {
	// WholeHosts is the number of hosts on which the job keeps every core busy. Their power is
	// constant, so a wide job costs no more to meter than a narrow one.
	WholeHosts int
	Shares     []Share // every other host that it holds, once each
	Resources  *Draw   // of the named resources that it holds; nil if they draw nothing

	began   clock.Time
	opening counters // its shares' counters at that time
}

type counters struct{ Consumed, Attributed, Dynamic Joules }

// A Share is a job's part of one host. Cores held only for their memory are not busy.
type Share struct {
	Host, Held, Busy int
}

// A Meter measures one node.
type Meter struct {
	power        *Power
	*conditions      // nil until they are first changed
	hosts, cores int // cores of one host
	shared       sharedHosts

	settled   clock.Time // energy is counted up to this time
	occupied  int        // hosts with a job
	aboveIdle Watts      // of all hosts
	energy    baseEnergy
}

// baseEnergy is the parts of a node's energy that it has without any conditions.
type baseEnergy struct{ Total, Attributed, Idle Joules }

// NewMeter starts to meter idle hosts of the given number of cores each.
func NewMeter(power *Power, hosts, cores int, from clock.Time) *Meter {
	return &Meter{power: power, hosts: hosts, cores: cores, settled: from}
}

// Power returns the node's present power.
func (m *Meter) Power() Watts {
	if c := m.conditions; c != nil {
		a := &c.absent
		return m.power.Idle.Times(m.hosts-a.Hosts) + m.aboveIdle + a.Asleep + a.Switching + a.Down + c.resourcePower
	}
	return m.power.Idle.Times(m.hosts) + m.aboveIdle
}

// Prefetch has the counters of the meter's hosts brought into the cache: see [clock.StagedPrefetcher]. It returns 0.
func (m *Meter) Prefetch() int {
	prefetch.Slice(m.shared.places)
	prefetch.Slice(m.shared.hosts)
	return 0
}

// Begin puts a job on its hosts.
func (m *Meter) Begin(now clock.Time, l *Lease) {
	if m.shared.places == nil && len(l.Shares) > 0 {
		m.shared.places = make([]int32, m.hosts)
	}
	l.began = now
	l.opening = m.change(now, l, +1)
}

// End takes a job off its hosts and returns its energy.
func (m *Meter) End(now clock.Time, l *Lease) Job {
	closing := m.change(now, l, -1)
	ran := now.Sub(l.began)
	whole := m.power.Full.Times(l.WholeHosts).Over(ran)
	job := Job{
		Consumed:   whole + (closing.Consumed - l.opening.Consumed),
		Attributed: whole + (closing.Attributed - l.opening.Attributed),
		Dynamic:    (m.power.Full - m.power.Idle).Times(l.WholeHosts).Over(ran) + (closing.Dynamic - l.opening.Dynamic),
	}
	if draw := l.Resources; draw != nil {
		job.Consumed += draw.Busy.Over(ran)
		job.Attributed += draw.Busy.Over(ran)
		job.Dynamic += (draw.Busy - draw.Idle).Over(ran)
	}
	m.energy.Attributed += job.Attributed
	if m.conditions != nil {
		job.Footprint = m.tariff.Of(job.Attributed)
		m.checkpoints = m.checkpoints[:0]
	}
	return job
}

// change adds or removes a lease, and returns the reading of its shares' counters.
func (m *Meter) change(now clock.Time, l *Lease, sign int) (reading counters) {
	m.settle(now)
	m.occupied += sign * l.WholeHosts
	m.aboveIdle += (m.power.Full - m.power.Idle).Times(sign * l.WholeHosts)
	for _, s := range l.Shares {
		h := m.shared.find(s.Host)
		before := m.power.At(int(h.busy), m.cores)
		if h.held == 0 {
			m.occupied++
		} else {
			span, held := now.Sub(h.settled), Joules(h.held)
			h.used += before.Over(span)
			h.perCore += before.Over(span) / held
			h.dynamic += (before - m.power.Idle).Over(span) / held
		}
		reading.Consumed += h.used
		reading.Attributed += Joules(h.perCore * Joules(s.Held))
		reading.Dynamic += Joules(h.dynamic * Joules(s.Held))

		h.settled = now
		h.held += int32(sign * s.Held)
		h.busy += int32(sign * s.Busy)
		m.aboveIdle += m.power.At(int(h.busy), m.cores) - before
		if h.held == 0 {
			m.occupied--
			m.shared.drop(h)
		}
	}
	if l.Resources != nil {
		m.holdResources(l.Resources, sign)
	}
	if m.occupied == 0 {
		m.aboveIdle = 0 // drop the rounding errors of the running sum
	}
	return reading
}

// settle adds the energy used since the meter was last settled.
func (m *Meter) settle(now clock.Time) {
	if m.conditions != nil && m.site != nil && m.occupied == 0 {
		m.followTariff(now)
	}
	m.accrue(now)
}

// accrue is settle for a span in which the tariff has not changed.
func (m *Meter) accrue(now clock.Time) {
	span, e := now.Sub(m.settled), &m.energy
	used := m.Power().Over(span)
	e.Total += used
	m.settled = now
	if m.conditions == nil {
		e.Idle += m.power.Idle.Times(m.hosts - m.occupied).Over(span)
		return
	}
	a := &m.absent
	e.Idle += (m.power.Idle.Times(m.hosts-a.Hosts-m.occupied) + m.idleResourcePower()).Over(span)
	extra := &m.extra
	extra.Asleep += a.Asleep.Over(span)
	extra.Switching += a.Switching.Over(span)
	extra.Down += a.Down.Over(span)
	extra.Footprint = extra.Footprint.Plus(m.tariff.Of(used))
}

// Close ends the metering once every job has ended. The total and its parts are measured
// independently, and the run stops if they disagree.
func (m *Meter) Close(to clock.Time) Node {
	m.rewind(to)
	m.settle(max(to, m.settled))
	var e Node
	if m.conditions != nil {
		e = m.extra
	}
	e.Total = m.energy.Total
	e.Attributed = m.energy.Attributed
	e.Idle = m.energy.Idle
	e.Unattributed = e.Idle + e.Asleep + e.Switching + e.Down + e.Migration
	if gap := math.Abs(float64(e.Total - e.Attributed - e.Unattributed)); !(gap <= 1e-9*float64(e.Total)) {
		clock.Failf("energy does not add up: %g J attributed and %g J unattributed of %g J",
			e.Attributed, e.Unattributed, e.Total)
	}
	return e
}
