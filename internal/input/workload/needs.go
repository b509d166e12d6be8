package workload

import (
	"github.com/gridweave/gridweave/nodes"
)

// A needsTable has the named resources that each job of a workload asks for. Jobs ask for few different things, so each
// of those is held once.
type needsTable struct {
	Distinct []nodes.Needs // the first is what the workload's own key gives
	Index    []uint32      // by position: the place in Distinct; nil if that is 0 for every job
}

// alike returns the table of jobs that all ask for the same.
func alike(needs nodes.Needs) needsTable { return needsTable{Distinct: []nodes.Needs{needs}} }

func (t *needsTable) of(position int64) *nodes.Needs {
	if t.Index == nil {
		return &t.Distinct[0]
	}
	return &t.Distinct[t.Index[position]]
}

// A needsBuilder fills a table, job after job.
type needsBuilder struct {
	needsTable
	jobs   int
	places map[nodes.Needs]uint32
}

func newNeedsBuilder(usual nodes.Needs) *needsBuilder {
	return &needsBuilder{needsTable: alike(usual), places: map[nodes.Needs]uint32{usual: 0}}
}

func (b *needsBuilder) add(needs nodes.Needs) {
	place, known := b.places[needs]
	if !known {
		place = uint32(len(b.Distinct))
		b.places[needs] = place
		b.Distinct = append(b.Distinct, needs)
	}
	if b.Index == nil && place > 0 {
		b.Index = make([]uint32, b.jobs)
	}
	if b.Index != nil {
		b.Index = append(b.Index, place)
	}
	b.jobs++
}

// NeedsOf returns the named resources that a job asks for, which the caller must not change. It is never nil. It knows
// every job, also in a worker's share and after [Set.DropTraces].
func (s *Set) NeedsOf(job nodes.Key) *nodes.Needs { return s.needs[job.Workload].of(job.Position) }

// NeedsBytes returns the memory that [Set.NeedsOf] takes, in every process of a run.
func (s *Set) NeedsBytes() (bytes int) {
	for _, t := range s.needs {
		if t.Index != nil {
			bytes += 4*len(t.Index) + 8*nodes.MaxResources*len(t.Distinct)
		}
	}
	return bytes
}
