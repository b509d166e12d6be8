package nodes

import "github.com/gridweave/gridweave/energy"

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

// resourcePool owns what the running jobs of a [Spec.Pooled] node hold besides cores. It is nil on other
// nodes, where its methods do nothing.
type resourcePool struct {
	spec   *Spec
	memory Bytes
	named  Needs
}

// take counts a job that starts. It returns the name of something that is then oversold, or "".
func (p *resourcePool) take(j *Job) (oversold string) {
	if p == nil {
		return ""
	}
	p.add(j, +1)
	return p.oversold()
}

// release undoes take.
func (p *resourcePool) release(j *Job) {
	if p != nil {
		p.add(j, -1)
	}
}

func (p *resourcePool) add(j *Job, sign int64) {
	if p.spec.Memory > 0 {
		p.memory += Bytes(sign) * j.Memory
	}
	for i := range p.spec.Resources {
		p.named[i] += sign * p.spec.NeedsOf(j.Key)[i]
	}
}

func (p *resourcePool) oversold() string {
	if p.memory > p.spec.TotalMemory() {
		return "memory"
	}
	for i, own := range p.spec.Resources {
		if p.named[i] > own.Count {
			return own.Name
		}
	}
	return ""
}
