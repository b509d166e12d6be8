package policy

import "github.com/gridweave/gridweave/nodes"

// TimeShared returns the policy that starts every job as it arrives, and lets them share the cores.
func TimeShared() nodes.Policy { return timeShared{} }

type timeShared struct{}

func (timeShared) Schedule(c *nodes.Cluster, _ nodes.News) {
	for w := range c.Queue() {
		c.Share(w)
	}
}
