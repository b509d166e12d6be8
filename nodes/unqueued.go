package nodes

import "github.com/gridweave/gridweave/clock"

// unqueuedJobs is the jobs that a node knows of outside its queue and its cores. Some schemes never have any, and a grid
// may have a million nodes, so a node makes room for them only when the first comes.
type unqueuedJobs struct {
	claimed    []*Waiting // the claims of which the agent has yet to hear
	parked     map[Key]*Job
	duplicated map[Key]bool // the parked jobs of which copies have been made
	expected   []expected   // in order of arrival
	inflows    inflows      // empty unless transfers share the links

	promises       map[Key]clock.Time // as given to [Node.Promise], until each job starts or leaves
	brokenPromises int64
}

// unqueued is for reading and deleting.
func (c *Cluster) unqueued() unqueuedJobs {
	if c.unqueuedOrNil == nil {
		return unqueuedJobs{}
	}
	return *c.unqueuedOrNil
}

// ensureUnqueued is for any other change.
func (c *Cluster) ensureUnqueued() *unqueuedJobs {
	if c.unqueuedOrNil == nil {
		c.unqueuedOrNil = new(unqueuedJobs)
	}
	return c.unqueuedOrNil
}
