// Package energy meters a node's hosts and divides what they use among jobs.
//
// A host's power follows SimGrid's model. With load = busy cores / cores:
//
//	load = 0:  P = idle
//	load > 0:  P = epsilon + load x (full - epsilon)
//
// For 12 cores and {90, 120, 240} W, that is 90, 130, 160 and 240 W at 0, 1, 4 and 12 busy cores.
// Energy is settled when a host changes, never by sampling. Networks, storage and cooling are
// left out.
package energy

import "github.com/gridweave/gridweave/clock"

// Watts is a power.
type Watts float64

// Joules is an amount of energy.
type Joules float64

// Over returns the energy that this power uses in d.
func (w Watts) Over(d clock.Duration) Joules { return Joules(float64(w) * d.Seconds()) }

func (w Watts) times(n int) Watts { return Watts(w * Watts(n)) }

// Power is the power model of one host.
type Power struct {
	Idle    Watts // with no busy core
	Epsilon Watts // as the load tends to 0
	Full    Watts // with every core busy
}

// At returns the power of a host that has busy of its cores at work.
func (p Power) At(busy, cores int) Watts {
	if busy == 0 {
		return p.Idle
	}
	return p.Epsilon + (p.Full-p.Epsilon).times(busy)/Watts(cores)
}

// Job is a job's energy, by three conventions.
type Job struct {
	Consumed   Joules // all that its hosts used while it ran; jobs that share a host each count it
	Attributed Joules // its hosts' energy, divided at each moment by cores held
	Dynamic    Joules // the same for the power above idle
}

// Plus returns the energy of both.
func (j Job) Plus(other Job) Job {
	return Job{j.Consumed + other.Consumed, j.Attributed + other.Attributed, j.Dynamic + other.Dynamic}
}

// Node is a node's energy. The two parts add up to the total.
type Node struct {
	Total        Joules
	Attributed   Joules // the sum over the jobs that ran there
	Unattributed Joules // used by hosts that had no job
}
