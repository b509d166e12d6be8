package nodes

// unqueuedJobs is the jobs that a node knows of outside its queue and its cores. Some schemes never have any, and a grid
// may have a million nodes, so a node makes room for them only when the first comes.
type unqueuedJobs struct {
	claimed    []*Waiting // the claims of which the agent has yet to hear
	parked     map[Key]*Job
	duplicated map[Key]bool // the parked jobs of which copies have been made
	expected   []expected   // in order of arrival
}

// unqueued is for reading and deleting.
func (n *Node) unqueued() unqueuedJobs {
	if n.unqueuedOrNil == nil {
		return unqueuedJobs{}
	}
	return *n.unqueuedOrNil
}

// ensureUnqueued is for any other change.
func (n *Node) ensureUnqueued() *unqueuedJobs {
	if n.unqueuedOrNil == nil {
		n.unqueuedOrNil = new(unqueuedJobs)
	}
	return n.unqueuedOrNil
}
