package nodes

// A proxy is a policy that stands for a scheduler in another process. It has a first pass when the grid
// begins, with or without news.
type proxy interface {
	// Killed says that a job which is ending has run past its estimate.
	Killed(*Job)
	// Drained says that no more jobs will be submitted here. A pass follows.
	Drained()
}

func (n *Node) tellDrained() {
	if n.proxy != nil {
		n.proxy.Drained()
		n.timer = n.now
	}
}

// setTimer keeps the run alive for a proxy only while jobs wait, since its scheduler may set timers for ever.
func (n *Node) setTimer() {
	if n.proxy != nil && n.queue.live == 0 {
		n.ctx.WakeInBackground(n.timer)
	} else {
		n.ctx.WakeAt(n.timer)
	}
}
