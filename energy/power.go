// Package energy meters a node's hosts and divides what they use among jobs.
//
// A host's power follows SimGrid's model. With load = busy cores / cores:
//
//	load = 0:  P = idle
//	load > 0:  P = epsilon + load x (full - epsilon)
//
// For 12 cores and {90, 120, 240} W, that is 90, 130, 160 and 240 W at 0, 1, 4 and 12 busy cores.
// Energy is settled when a host changes, never by sampling. docs/energy.md says what is left out.
package energy

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// Watts is a power.
type Watts float64

// Joules is an amount of energy.
type Joules float64

// Over returns the energy that this power uses in d.
func (w Watts) Over(d clock.Duration) Joules { return Joules(float64(w) * d.Seconds()) }

// Times returns n times this power.
func (w Watts) Times(n int) Watts { return Watts(w * Watts(n)) }

// Power is the power model of one host.
type Power struct {
	Idle    Watts   // with no busy core
	Epsilon Watts   // as the load tends to 0
	Full    Watts   // with every core busy
	Curve   []Point // if not nil, in place of the line from Epsilon to Full
}

// A Point is part of a power curve. The loads ascend from 0 to 1, and power is linear between them.
type Point struct {
	Load  float64
	Power Watts
}

// At returns the power of a host that has busy of its cores at work.
func (p *Power) At(busy, cores int) Watts {
	if busy == 0 {
		return p.Idle
	}
	if p.Curve != nil {
		return p.onCurve(float64(busy) / float64(cores))
	}
	return p.Epsilon + (p.Full-p.Epsilon).Times(busy)/Watts(cores)
}

func (p *Power) onCurve(load float64) Watts {
	i := slices.IndexFunc(p.Curve, func(point Point) bool { return point.Load >= load })
	low, high := p.Curve[i-1], p.Curve[i]
	return high.Power - Watts((high.Power-low.Power)*Watts((high.Load-load)/(high.Load-low.Load)))
}

// Job is a job's energy, by three conventions.
type Job struct {
	Consumed   Joules // all that its hosts used while it ran; jobs that share a host each count it
	Attributed Joules // its hosts' energy, divided at each moment by cores held
	Dynamic    Joules // the same for the power above idle
	Footprint         // of the attributed energy
}

// Plus returns the energy of both.
func (j Job) Plus(other Job) Job {
	return Job{
		Consumed:   j.Consumed + other.Consumed,
		Attributed: j.Attributed + other.Attributed,
		Dynamic:    j.Dynamic + other.Dynamic,
		Footprint:  j.Footprint.Plus(other.Footprint),
	}
}

// Node is a node's energy. Attributed and Unattributed add up to Total.
type Node struct {
	Total      Joules
	Attributed Joules // the sum over the jobs that ran there

	Idle, Asleep, Switching, Down, Migration Joules
	Unattributed                             Joules // the sum of those five
	Footprint
}

// Plus returns the energy of both.
func (n Node) Plus(o *Node) Node {
	return Node{
		Total:        n.Total + o.Total,
		Attributed:   n.Attributed + o.Attributed,
		Idle:         n.Idle + o.Idle,
		Asleep:       n.Asleep + o.Asleep,
		Switching:    n.Switching + o.Switching,
		Down:         n.Down + o.Down,
		Migration:    n.Migration + o.Migration,
		Unattributed: n.Unattributed + o.Unattributed,
		Footprint:    n.Footprint.Plus(o.Footprint),
	}
}
