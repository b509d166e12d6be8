package nodes

// An externalPolicy stands for a scheduler in another process. It has a first pass when the grid begins,
// with or without news.
type externalPolicy interface {
	// Killed says that a job which is ending has run past its estimate.
	Killed(*Job)
	// Drained says that no more jobs will be submitted here. A pass follows.
	Drained()
}

// external returns the node's policy if it is an external one, and otherwise nil.
func (c *Cluster) external() externalPolicy {
	policy, _ := c.policy.(externalPolicy)
	return policy
}

func (c *Cluster) tellKilled(j *Job) {
	if policy := c.external(); policy != nil {
		policy.Killed(j)
	}
}

func (c *Cluster) tellDrained() {
	if policy := c.external(); policy != nil {
		policy.Drained()
		c.timer = c.step.now
	}
}

// wakeForPolicy asks for a step at the policy's timer. An external scheduler may set timers for ever, so
// its timer keeps the run alive only while jobs wait.
func (c *Cluster) wakeForPolicy() {
	if c.external() != nil && c.queue.live == 0 {
		c.step.ctx.WakeInBackground(c.timer)
	} else {
		c.step.ctx.WakeAt(c.timer)
	}
}
