package energy

import "github.com/gridweave/gridweave/clock"

// A Draw is the power of some named resources, such as GPUs, while no job holds them and while one does.
type Draw struct {
	Idle, Busy Watts
}

// resourceMeter is the state of a node's named resources. They belong to no host, so they stay on while hosts sleep.
type resourceMeter struct {
	idle    Watts // of them all, if no job held any
	held    Draw  // of those that jobs hold
	holders int
}

// SetResources says what all the node's named resources draw while they are idle. It must come before any lease that
// has some.
func (m *Meter) SetResources(now clock.Time, idle Watts) {
	m.beforeChange(now).resources.idle = idle
	m.sumResourcePower()
}

func (m *Meter) holdResources(draw *Draw, sign int) {
	r := &m.resources
	r.holders += sign
	r.held.Idle += draw.Idle.Times(sign)
	r.held.Busy += draw.Busy.Times(sign)
	if r.holders == 0 {
		r.held = Draw{} // This drops the rounding errors of the running sums.
	}
	m.sumResourcePower()
}

func (c *conditions) idleResourcePower() Watts {
	if c.absent.Resources {
		return 0
	}
	return c.resources.idle - c.resources.held.Idle
}

// sumResourcePower follows every change, so that [Meter.Power] stays small enough to be inlined.
func (c *conditions) sumResourcePower() {
	c.resourcePower = c.idleResourcePower() + c.resources.held.Busy
}
