// Shortest is gridweave with one more local policy: shortest job first, without starvation.
//
//	go run . run scenario.yaml
//	go run . sweep scenario.yaml --vary nodes.0.overtakes=0,10,1000
package main

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/cmd"
	"github.com/gridweave/gridweave/nodes"
)

func main() {
	cmd.Main(gridweave.Policy[settings]{
		Name: "shortest",
		New:  func(s settings) nodes.Policy { return &shortest{settings: s} },
	})
}

// settings become keys of a node's entry, which are checked and can be swept like any other.
type settings struct {
	// Overtakes is how many jobs may start ahead of the oldest. With 0 the policy is FCFS.
	Overtakes int `key:"overtakes" default:"10" min:"0"`
}

// shortest is one node's policy, so its state needs no lock.
type shortest struct {
	settings
	overtaken int // how many jobs have overtaken since the oldest job last started
}

// Schedule is called when jobs have arrived or ended. The node chooses the hosts, and stops the run
// if a job is started that does not fit.
func (s *shortest) Schedule(c *nodes.Cluster, _ nodes.News) {
	for c.Waiting() > 0 {
		queue := slices.Collect(c.Queue()) // in submit order
		oldest := queue[0]
		if s.overtaken >= s.Overtakes {
			queue = queue[:1] // the node drains until it fits
		}
		fitting := slices.DeleteFunc(queue, func(w *nodes.Waiting) bool { return w.Booking().Held > c.Free() })
		if len(fitting) == 0 {
			return
		}
		// A policy sees estimates, never run times. Of equal ones, MinFunc takes the first.
		next := slices.MinFunc(fitting, func(a, b *nodes.Waiting) int {
			return cmp.Compare(a.Booking().Length, b.Booking().Length)
		})
		if next == oldest {
			s.overtaken = 0
		} else {
			s.overtaken++
		}
		c.Start(next)
	}
}
