package workload

import (
	"context"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A Checklist knows which of a set's jobs have been marked. It takes a bit for each job.
//
// A model's nodes number their jobs in turn, and one may have far more jobs than another. Each of those
// nodes therefore has bits of its own, so that none are wasted. A trace's positions have no gaps.
type Checklist struct {
	set    *Set
	marked [][][]uint64 // by workload, then by node of a model
}

// NewChecklist returns one on which no job is marked.
func (s *Set) NewChecklist() *Checklist {
	c := &Checklist{set: s, marked: make([][][]uint64, len(s.workloads))}
	for i, w := range s.workloads {
		sequences := 1
		if m, ok := w.(*model); ok {
			sequences = int(m.stride())
		}
		c.marked[i] = make([][]uint64, sequences)
	}
	return c
}

// Mark marks a job, and reports whether that is the first time.
func (c *Checklist) Mark(job nodes.Key) (first bool) {
	word, bit := c.find(job)
	first = *word&bit == 0
	*word |= bit
	return first
}

// FirstMissing returns the earliest job that has not been marked, or nil. It goes through all the jobs,
// and reads the traces again if they were dropped.
func (c *Checklist) FirstMissing() (missing *nodes.Job) {
	set := c.set
	if set.dropped {
		var err error
		if set, err = Open(context.Background(), set.scenario, set.specs); err != nil {
			return nil
		}
	}
	for node := range set.specs {
		source := set.Source(clock.ActorID(node))
		for j := source.Next(); j != nil && (missing == nil || j.Compare(missing.Key) < 0); j = source.Next() {
			if word, bit := c.find(j.Key); *word&bit == 0 {
				missing = j
			}
		}
	}
	return missing
}

func (c *Checklist) find(job nodes.Key) (word *uint64, bit uint64) {
	sequences := c.marked[job.Workload]
	words := &sequences[job.Position%int64(len(sequences))]
	index := job.Position / int64(len(sequences))
	for int64(len(*words)) <= index/64 {
		*words = append(*words, 0)
	}
	return &(*words)[index/64], 1 << (index % 64)
}
