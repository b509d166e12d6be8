package nodes

// Duplicate returns a copy of a parked job, and keeps the job itself until [Node.Forget]. It is for a scheme
// that runs a job again when it has lost track of it. The first copy to end gives the job's row, and any later
// execution is an attempt.
func (n *Node) Duplicate(key Key) *Job {
	j := n.parked[key]
	if n.duplicated == nil {
		n.duplicated = map[Key]bool{}
	}
	if n.duplicated[key] { // the first copy waits in the job's stead
		j.Interruptions++
		n.change.Waiting++
	}
	n.duplicated[key] = true
	n.ctx.Emit(Copies{key, +1})
	return n.own(new(*j))
}

// Forget drops a job of which a copy has ended.
func (n *Node) Forget(key Key) {
	delete(n.owned, n.Unpark(key))
	delete(n.duplicated, key)
	n.ctx.Emit(Copies{key, -1})
}

// Discard drops a copy that the agent owns.
func (n *Node) Discard(j *Job) {
	delete(n.owned, j)
	n.change.Waiting--
	n.ctx.Emit(Copies{j.Key, -1})
}
