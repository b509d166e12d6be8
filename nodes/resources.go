package nodes

import (
	"math"

	"github.com/gridweave/gridweave/energy"
)

// MaxResources bounds the named resources of a grid.
const MaxResources = 6

// A Resource is something that a node has so many of, such as GPUs. It belongs to no one host.
type Resource struct {
	Name  string
	Count int64
	Power energy.Draw // of each one
}

// Needs is how many a job asks for of each of the grid's named resources.
type Needs [MaxResources]int64

// TotalMemory returns the memory of all hosts, or 0 if it is unlimited.
func (s *Spec) TotalMemory() Bytes { return min(s.Memory, MaxBytes/Bytes(s.Hosts)) * Bytes(s.Hosts) }

// provides reports whether the node has, besides cores, all that the job needs.
func (s *Spec) provides(r *Request, held int) bool {
	if s.Shared && held > 1 || s.Pooled && s.Memory > 0 && r.Memory > s.TotalMemory() {
		return false
	}
	if s.NeedsOf != nil {
		needs := s.NeedsOf(r.Key)
		for i, own := range s.Resources {
			if needs[i] > own.Count {
				return false
			}
		}
	}
	return true
}

// Demand returns the job's size in cores, for judging a node's load. That is the cores that it would hold or, if it
// would hold a greater share of some named resource, that share of the cores.
func (s *Spec) Demand(r *Request) int { return s.demand(r.Key, s.Held(r)) }

func (s *Spec) demand(job Key, held int) int {
	if s.NeedsOf == nil {
		return held
	}
	return max(held, s.dominantShare(s.NeedsOf(job)))
}

func (s *Spec) dominantShare(needs *Needs) (cores int) {
	for i, own := range s.Resources {
		if needs[i] > 0 && own.Count > 0 {
			cores = max(cores, int(scaleUp(needs[i], int64(s.Capacity()), own.Count, math.MaxInt32)))
		}
	}
	return cores
}

// drawOf returns the power of the named resources that a job holds.
func (s *Spec) drawOf(job Key) (draw energy.Draw) {
	for i, own := range s.Resources {
		count := int(s.NeedsOf(job)[i])
		draw.Idle += own.Power.Idle.Times(count)
		draw.Busy += own.Power.Busy.Times(count)
	}
	return draw
}

// draw returns the power of all the node's named resources.
func (s *Spec) draw() (draw energy.Draw) {
	for _, own := range s.Resources {
		draw.Idle += own.Power.Idle.Times(int(own.Count))
		draw.Busy += own.Power.Busy.Times(int(own.Count))
	}
	return draw
}
