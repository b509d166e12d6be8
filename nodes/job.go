package nodes

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/gridweave/gridweave/clock"
)

// A Key identifies a job and gives its place in submit order.
type Key struct {
	Submit   clock.Time
	Workload int32 // its place among the scenario's workloads
	Position int64 // its place in its workload
}

// Compare orders jobs by submission.
func (k Key) Compare(o Key) int {
	switch {
	case k.Submit != o.Submit:
		return cmp.Compare(k.Submit, o.Submit)
	case k.Workload != o.Workload:
		return cmp.Compare(k.Workload, o.Workload)
	}
	return cmp.Compare(k.Position, o.Position)
}

// A Request is what a job asks for. It is rigid: all its cores at once, on one node.
type Request struct {
	Key
	Cores    int
	Memory   Bytes          // in all; 0 if unknown
	Estimate clock.Duration // at speed 1; also the limit at which the job is killed
}

// A Job has one owner at any time: a node or a message.
type Job struct {
	Request
	Origin             clock.ActorID
	User, Group, Queue int32 // -1 if unknown
	Migrations         int32
	Interruptions      int32 // by outages
	RunTime            Sealed
	Arrival            clock.Time    // the end of its last migration; 0 if it has had none
	Destination        clock.ActorID // the node to which that migration led
	Recalls            int32         // how often its placement was called off, as by [Node.TryMigrate] or [Node.Recall]
	Bag                Bag           // the zero value unless the job is a task of a bag
}

// IsAt reports whether the job's submission or its last migration has brought it to a node by the time t.
func (j *Job) IsAt(node clock.ActorID, t clock.Time) bool {
	if j.Migrations == 0 {
		return node == j.Origin
	}
	return node == j.Destination && t >= j.Arrival
}

// StandIn returns a copy of the job without its run time, with which a message can describe it.
func (j *Job) StandIn() Job {
	standIn := *j
	standIn.RunTime = Sealed{}
	return standIn
}

// Sealed is a job's true run time at speed 1. Policies and brokers plan with estimates, so only
// the node that runs the job opens it.
type Sealed struct {
	runTime clock.Duration
}

// Seal wraps a true run time, so that no policy or scheme can read it.
func Seal(runTime clock.Duration) Sealed { return Sealed{runTime} }

// MarshalBinary lets a job cross a process boundary.
func (s Sealed) MarshalBinary() ([]byte, error) {
	return binary.AppendVarint(nil, int64(s.runTime)), nil
}

// UnmarshalBinary undoes MarshalBinary.
func (s *Sealed) UnmarshalBinary(data []byte) error {
	runTime, n := binary.Varint(data)
	if n <= 0 {
		return fmt.Errorf("% x is not a sealed run time", data)
	}
	s.runTime = clock.Duration(runTime)
	return nil
}

// work is how long the job runs at speed 1 before it completes or is killed.
func (j *Job) work() clock.Duration { return min(j.RunTime.runTime, j.Estimate) }

// A Source yields the jobs submitted at one node, in submit order, and then nil.
type Source interface {
	Next() *Job
}
