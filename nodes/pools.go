package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes/profile"
)

// A pool is something besides cores of which the jobs on a node can hold only so much at once. The first pools are the
// grid's named resources. On a node whose guests have a share, the guests' cores and the guests' named resources
// follow. A guest holds some of both, so one rule keeps reservations and forecasts within every limit.

// This does not compile if a node could have more pools than a profile has room for.
const _ = uint(profile.MaxPools - (2*MaxResources + 1))

// guestCores returns the index of the pool of the guests' cores.
func (s *Spec) guestCores() int { return len(s.Resources) }

func (s *Spec) guestShare() *GuestShare {
	if s.Guests == nil {
		return nil
	}
	return s.Guests.Share
}

// emptyPools returns the pools of a node that has no job, or nil if it has none.
func (s *Spec) emptyPools() (pools profile.Pools) {
	share := s.guestShare()
	if share == nil && !slices.ContainsFunc(s.Resources, func(r Resource) bool { return r.Count > 0 }) {
		return nil
	}
	for _, own := range s.Resources {
		pools = append(pools, profile.New(int(own.Count)))
	}
	if share != nil {
		pools = append(pools, profile.New(share.Cores))
		for i := range s.Resources {
			pools = append(pools, profile.New(int(share.Named[i])))
		}
	}
	return pools
}

func (s *Spec) poolName(pool int) string {
	switch first := s.guestCores(); {
	case pool < first:
		return s.Resources[pool].Name
	case pool > first:
		return "of the guests' share of " + s.Resources[pool-first-1].Name
	}
	return "of the guests' share of the cores"
}

// PoolNeeds returns what a job that holds so many cores on a node also holds of each of its pools.
func (g *Grid) PoolNeeds(node clock.ActorID, job Key, held int) (needs profile.Counts) {
	spec := g.Specs[node]
	first := spec.guestCores()
	if spec.NeedsOf != nil {
		for i, count := range spec.NeedsOf(job)[:first] {
			needs[i] = int32(count)
		}
	}
	if spec.guestShare() != nil && g.OriginOf(job) != node {
		needs[first] = int32(held)
		copy(needs[first+1:], needs[:first])
	}
	return needs
}

// poolState owns what a node's jobs hold besides cores. It is nil on a node that has no pools, and whose memory is not
// [Spec.Pooled].
type poolState struct {
	grid *Grid
	node clock.ActorID
	free profile.Pools // by the estimates of running jobs and reservations

	// These go by what the running jobs really hold, so they check the profiles as well as the policy.
	unused profile.Counts
	memory Bytes
}

func newPoolState(node clock.ActorID, grid *Grid) *poolState {
	spec := grid.Specs[node]
	pools := spec.emptyPools()
	if pools == nil && !spec.Pooled {
		return nil
	}
	return &poolState{grid: grid, node: node, free: pools, unused: pools.FreeAt(0), memory: spec.TotalMemory()}
}

func (p *poolState) profiles() profile.Pools {
	if p == nil {
		return nil
	}
	return p.free
}

func (p *poolState) needs(job Key, held int) profile.Counts {
	return p.grid.PoolNeeds(p.node, job, held)
}

// shortage returns the first pool that lacks room for a booking from a time on, or -1.
func (p *poolState) shortage(b *Booking, start clock.Time) int {
	if p == nil {
		return -1
	}
	needs := p.needs(b.Key, b.Held)
	for i, pool := range p.free {
		if needs[i] > 0 && !pool.Fits(start, b.Length, int(needs[i])) {
			return i
		}
	}
	return -1
}

// launch counts a job that starts. It returns the name of something that is then oversold, or "".
func (p *poolState) launch(j *Job, held int) (oversold string) {
	p.add(j, held, -1)
	if p.memory < 0 {
		return "memory"
	}
	if i := slices.IndexFunc(p.unused[:], func(count int32) bool { return count < 0 }); i >= 0 {
		return p.grid.Specs[p.node].poolName(i)
	}
	return ""
}

// release undoes launch.
func (p *poolState) release(j *Job, held int) { p.add(j, held, +1) }

func (p *poolState) add(j *Job, held int, sign int32) {
	if spec := p.grid.Specs[p.node]; spec.Pooled && spec.Memory > 0 {
		p.memory += Bytes(sign) * j.Memory
	}
	needs := p.needs(j.Key, held)
	p.unused.Add(&needs, sign)
}

// Pools is [Cluster.Profile] for the node's named resources and its guests' share. It is nil if it has neither.
func (c *Cluster) Pools() profile.Pools { return c.pool.profiles() }

// PoolNeeds returns what a waiting job would hold of each of the [Cluster.Pools].
func (c *Cluster) PoolNeeds(w *Waiting) profile.Counts {
	return c.grid.PoolNeeds(c.id, w.booking.Key, w.booking.Held)
}

// Fits reports whether a waiting job that has no reservation finds its cores free now, and room in every pool.
func (c *Cluster) Fits(w *Waiting) bool {
	return w.booking.Held <= c.hosts.free && (c.pool == nil || c.pool.shortage(&w.booking, c.step.now) < 0)
}

// GuestsShare reports whether a waiting job counts against a share for guests, and if so whether it would now exceed that.
func (c *Cluster) GuestsShare(w *Waiting) (counts, exceeds bool) {
	if c.spec.guestShare() == nil {
		return false, false
	}
	needs, free, first := c.PoolNeeds(w), c.pool.free.FreeAt(c.step.now), c.spec.guestCores()
	clear(needs[:first])
	return needs[first] > 0, !needs.Within(&free)
}

// book is [profile.Pools.Take] for what a job holds of the pools.
func (p *poolState) book(job Key, held int, start clock.Time, length clock.Duration) {
	p.free.Take(start, length, new(p.needs(job, held)))
}

// unbook undoes book, or the tail of it.
func (p *poolState) unbook(job Key, held int, start clock.Time, length clock.Duration) {
	p.free.Give(start, length, new(p.needs(job, held)))
}
