package nodes

import "github.com/gridweave/gridweave/clock"

// A Bag describes independent jobs, its tasks, that are submitted together: at one instant, and at one node. Each task
// has a copy, so that a job holds no pointer for the garbage collector to follow.
type Bag struct {
	Number   int32          // its place among the bags of its workload, from 0
	Tasks    int32          // how many it has
	Estimate clock.Duration // the mean run time of its tasks, at speed 1; it is no limit, and kills nothing
}

// A BagID identifies a bag among all workloads.
type BagID struct {
	Workload, Number int32
}

// InBag reports whether the job is a task of a bag.
func (j *Job) InBag() bool { return j.Bag.Tasks > 0 }

// BagID returns the bag of a job that is in one.
func (j *Job) BagID() BagID { return BagID{j.Workload, j.Bag.Number} }
