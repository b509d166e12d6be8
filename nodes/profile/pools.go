package profile

import "github.com/gridweave/gridweave/clock"

// MaxPools bounds the pools of one node.
const MaxPools = 13

// Pools has a profile for each thing besides cores of which a node has only so many, such as its GPUs. It is nil for a
// node that has none. Separate profiles keep a search among cores alone as fast as if there were no pools.
type Pools []Profile

// Counts has a number for each pool.
type Counts [MaxPools]int32

// Within reports whether no count is above the other's.
func (c *Counts) Within(other *Counts) bool {
	for i := range c {
		if c[i] > other[i] {
			return false
		}
	}
	return true
}

// Add adds the other's counts, so many times.
func (c *Counts) Add(other *Counts, times int32) {
	for i := range c {
		c[i] += times * other[i]
	}
}

// Earliest is [Profile.Earliest] for a job that needs some of each pool as well as its cores.
func (p Pools) Earliest(cores Profile, from, limit clock.Time, length clock.Duration, held int, needs *Counts) clock.Time {
	return p.search(cores, from, limit, clock.Never, length, held, needs)
}

// Earlier is [Profile.Earlier] for such a job.
func (p Pools) Earlier(cores Profile, from, start clock.Time, length clock.Duration, held int, needs *Counts) clock.Time {
	return p.search(cores, from, start, start, length, held, needs)
}

// search lets each profile in turn put the start off, until they all agree.
func (p Pools) search(
	cores Profile, from, limit, horizon clock.Time, length clock.Duration, held int, needs *Counts,
) clock.Time {
	for {
		start := cores.since(from).search(from, limit, horizon, length, held)
		from = start
		for i, pool := range p {
			if needs[i] > 0 {
				from = pool.since(from).search(from, limit, horizon, length, int(needs[i]))
			}
		}
		if from == start {
			return start
		}
	}
}

// since leaves out the steps that end by t.
func (p Profile) since(t clock.Time) Profile { return p[p.locate(t):] }

// FreeAt returns what is free of each pool at a time.
func (p Pools) FreeAt(t clock.Time) (free Counts) {
	for i, pool := range p {
		free[i] = int32(pool.FreeAt(t))
	}
	return free
}

// Take is [Profile.Take] for each pool.
func (p Pools) Take(start clock.Time, length clock.Duration, needs *Counts) {
	for i := range p {
		if needs[i] > 0 {
			p[i].Take(start, length, int(needs[i]))
		}
	}
}

// Give undoes a Take, or the tail of one.
func (p Pools) Give(start clock.Time, length clock.Duration, needs *Counts) {
	for i := range p {
		if needs[i] > 0 {
			p[i].Give(start, length, int(needs[i]))
		}
	}
}

// Forget is [Profile.Forget] for each pool.
func (p Pools) Forget(now clock.Time) {
	for i := range p {
		p[i].Forget(now)
	}
}

// Clone returns a copy.
func (p Pools) Clone() Pools {
	if p == nil {
		return nil
	}
	return p.CopyOver(nil)
}

// CopyOver returns a copy, which reuses the memory of some pools that are no longer needed. Those may be nil.
func (p Pools) CopyOver(old Pools) Pools {
	if len(p) != len(old) {
		old = make(Pools, len(p))
	}
	for i := range p {
		old[i] = append(old[i][:0], p[i]...)
	}
	return old
}
