package energy

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// Sleep is how idle hosts switch off and on again.
type Sleep struct {
	After          clock.Duration
	Asleep         Watts
	Shutdown, Boot Transition
}

// A Transition is a change of state that takes time and power.
type Transition struct {
	Takes clock.Duration
	Power Watts
}

// Absent describes the hosts that can take no job, and what they draw together.
type Absent struct {
	Hosts                   int
	Asleep, Switching, Down Watts
	Resources               bool // whether the named resources are off
}

// conditions is the part of a meter that exists only if hosts sleep or fail, their energy has a footprint, or the node
// has named resources that draw power.
type conditions struct {
	absent Absent
	tariff Tariff
	extra  Node // the parts of the node's energy that are not in a baseEnergy

	resources     resourceMeter
	resourcePower Watts // of all the named resources, as it follows from the above

	site       *Site      // whose tariff an idle meter follows, or nil
	tariffEnds clock.Time // when the site's tariff is next to be looked up

	// checkpoints has the meter's state before each change since its last job. The window that is measured
	// ends at the grid's last finish, and nobody knows that a finish is the last until later.
	checkpoints []checkpoint
}

// beforeChange settles the meter ahead of a change of its conditions, and returns them.
func (m *Meter) beforeChange(now clock.Time) *conditions {
	if m.conditions == nil {
		m.conditions = new(conditions)
	}
	if m.occupied == 0 && now > m.settled {
		m.checkpoints = append(m.checkpoints, checkpoint{m.power, m.settled, m.energy, m.extra, m.absent, m.tariff, m.tariffEnds})
	}
	m.settle(now)
	return m.conditions
}

// A checkpoint is a state of the meter that rewind can return to.
type checkpoint struct {
	power      *Power
	settled    clock.Time
	energy     baseEnergy
	extra      Node
	absent     Absent
	tariff     Tariff
	tariffEnds clock.Time
}

// rewind undoes the changes after a time.
func (m *Meter) rewind(to clock.Time) {
	if m.conditions == nil {
		return
	}
	for _, s := range slices.Backward(m.checkpoints) {
		if m.settled > to {
			m.power = s.power
			m.settled = s.settled
			m.energy = s.energy
			m.extra = s.extra
			m.absent = s.absent
			m.sumResourcePower()
			m.tariff = s.tariff
			m.tariffEnds = s.tariffEnds
		}
	}
}

// Follow makes a new meter take its tariff from a site whenever no job is on its hosts. While there are jobs, each
// change of tariff still needs [Meter.Retune].
func (m *Meter) Follow(site *Site) {
	m.conditions = &conditions{site: site, tariffEnds: m.settled}
}

// followTariff settles an idle meter at each change of its site's tariff, up to a time.
func (m *Meter) followTariff(to clock.Time) {
	for m.tariffEnds <= to {
		m.accrue(m.tariffEnds)
		m.tariff, m.tariffEnds = m.site.Tariff(m.settled)
	}
}

// SetAbsent says which hosts are asleep, switching or down from now on.
func (m *Meter) SetAbsent(now clock.Time, a Absent) {
	m.beforeChange(now).absent = a
	m.sumResourcePower()
}

// Retune changes the hosts' power model and the tariff. No job may be on them: end each lease before, and
// begin it again after.
func (m *Meter) Retune(now clock.Time, p *Power, t Tariff) {
	m.beforeChange(now).tariff = t
	m.power = p
}

// AddMigration counts the energy of sending a job.
func (m *Meter) AddMigration(now clock.Time, j Joules) {
	c := m.beforeChange(now)
	m.energy.Total += j
	c.extra.Migration += j
	c.extra.Footprint = c.extra.Footprint.Plus(c.tariff.Of(j))
}
