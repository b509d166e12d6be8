// Package policy holds the built-in local schedulers, one to a file. They count cores and plan
// with estimates; the node chooses the hosts.
package policy

import (
	"github.com/gridweave/gridweave/nodes"
)

// FCFS returns first come, first served: jobs start from the head of the queue while they fit.
func FCFS() nodes.Policy { return fcfs{} }

type fcfs struct{}

func (fcfs) Schedule(c *nodes.Cluster, _ nodes.News) { startFromHead(c) }

// startFromHead returns the first job that does not fit, or nil.
func startFromHead(c *nodes.Cluster) *nodes.Waiting {
	for w := range c.Queue() {
		if w.Booking().Held > c.Free() {
			return w
		}
		c.Start(w)
	}
	return nil
}

func (fcfs) Predict(c *nodes.Cluster, f *nodes.Forecast) {
	f.InOrder = true
	f.AddWaiting(c)
}
