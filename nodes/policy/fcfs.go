// Package policy holds the built-in local schedulers, one to a file. They count cores and pools, and
// plan with estimates; the node chooses the hosts.
package policy

import (
	"github.com/gridweave/gridweave/nodes"
)

// FCFS returns first come, first served: jobs start from the head of the queue while they fit.
func FCFS() nodes.Policy { return fcfs{} }

type fcfs struct{}

// Schedule passes over a guest that would exceed the guests' share, and the guests behind it. The share is there to
// protect the node's own jobs, so it must not hold them up.
func (fcfs) Schedule(c *nodes.Cluster, _ nodes.News) {
	guestsWait := false
	for w := range c.Queue() {
		switch guest, overShare := c.GuestsShare(w); {
		case guest && (overShare || guestsWait):
			guestsWait = true
		case c.Fits(w):
			c.Start(w)
		default:
			return
		}
	}
}

func (fcfs) Predict(c *nodes.Cluster, f *nodes.Forecast) {
	f.InOrder = true
	f.AddWaiting(c)
}
