package nodes

import "github.com/gridweave/gridweave/clock"

// MaxResources bounds the named resources of a grid.
const MaxResources = 6

// A Resource is something that a node has so many of, such as GPUs. It belongs to no one host.
type Resource struct {
	Name  string
	Count int64
}

// Needs is how many a job asks for of each of the grid's named resources.
type Needs [MaxResources]int64

// TotalMemory returns that of all hosts, or 0 if it is unlimited.
func (s *Spec) TotalMemory() Bytes { return min(s.Memory, MaxBytes/Bytes(s.Hosts)) * Bytes(s.Hosts) }

// admits reports whether the node has, besides cores, all that the job needs.
func (s *Spec) admits(r *Request, held int) bool {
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

// pool is what the running jobs of a node that is [Spec.Pooled] hold besides cores.
type pool struct {
	memory Bytes
	named  Needs
}

// countPooled adds a job (+1) or takes it away (-1). It stops the run if the policy has oversold.
func (c *Cluster) countPooled(j *Job, sign int64) {
	if c.pool == nil {
		c.pool = new(pool)
	}
	oversold := func(what string) {
		clock.Failf("%s tried to start job %s, but too little %s is free", c.proposer(), c.grid.JobName(j.Key), what)
	}
	if c.spec.Memory > 0 {
		if c.pool.memory += Bytes(sign) * j.Memory; c.pool.memory > c.spec.TotalMemory() {
			oversold("memory")
		}
	}
	for i, own := range c.spec.Resources {
		if c.pool.named[i] += sign * c.spec.NeedsOf(j.Key)[i]; c.pool.named[i] > own.Count {
			oversold(own.Name)
		}
	}
}
