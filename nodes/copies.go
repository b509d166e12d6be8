package nodes

// Duplicate returns a copy of a parked job, and keeps the job itself until [Node.Forget]. It is for a scheme
// that runs a job again when it has lost track of it. The first copy to end gives the job's row, and any later
// execution is an attempt.
func (n *Node) Duplicate(key Key) *Job {
	u := n.ensureUnqueued()
	j := u.parked[key]
	if u.duplicated == nil {
		u.duplicated = map[Key]bool{}
	}
	// The first copy counts as the job that was already waiting. Each further one is a new attempt.
	if u.duplicated[key] {
		j.Interruptions++
		n.step.change.Waiting++
	}
	u.duplicated[key] = true
	n.step.ctx.Emit(Copies{key, +1})
	duplicate := new(*j)
	n.outages.own(duplicate)
	return duplicate
}

// Forget drops a job of which a copy has ended.
func (n *Node) Forget(key Key) {
	n.outages.disown(n.Unpark(key))
	delete(n.unqueued().duplicated, key)
	n.step.ctx.Emit(Copies{key, -1})
}

// Discard drops a copy that the agent owns.
func (n *Node) Discard(j *Job) {
	n.disown(j)
	n.step.change.Waiting--
	n.step.ctx.Emit(Copies{j.Key, -1})
}
