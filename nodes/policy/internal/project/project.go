// Package project holds the forecast that the policies share.
package project

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Waiting gives each job that has no reservation its earliest hole in a forecast, in submit order.
func Waiting(c *nodes.Cluster, f *nodes.Forecast) {
	for w := range c.Queue() {
		if b := w.Booking(); b.Start == clock.Never {
			f.Add(c.Now(), b.Length, b.Held)
		}
	}
}
