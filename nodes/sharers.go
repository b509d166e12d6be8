package nodes

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gridweave/gridweave/internal/numbers/column"
)

// sharers lists the jobs of a time-shared node in order of starting, and finds one by its rank. Removal leaves a gap,
// until half the list is gaps.
type sharers struct {
	live  int
	slots []sharer
}

type sharer struct {
	key       uint64
	execution *execution // nil for a gap
	// count makes the slots a Fenwick tree. Numbered from 1, slot i counts the jobs in the last i & -i slots up to itself.
	count int
}

// add lists a job whose key is above all others.
func (s *sharers) add(key uint64, e *execution) {
	count := 1
	for i, width := len(s.slots)+1, 1; width < i&-i; width *= 2 {
		count += s.slots[i-width-1].count
	}
	s.slots = append(s.slots, sharer{key, e, count})
	s.live++
}

func (s *sharers) remove(key uint64) {
	slot := s.search(key)
	s.slots[slot].execution = nil
	s.live--
	for i := slot + 1; i <= len(s.slots); i += i & -i {
		s.slots[i-1].count--
	}
	if 2*s.live < len(s.slots) {
		s.compact()
	}
}

func (s *sharers) compact() {
	old := s.slots
	*s = sharers{slots: old[:0]}
	for _, slot := range old {
		if slot.execution != nil {
			s.add(slot.key, slot.execution)
		}
	}
}

func (s *sharers) search(key uint64) int {
	i, _ := slices.BinarySearchFunc(s.slots, key, func(slot sharer, key uint64) int { return cmp.Compare(slot.key, key) })
	return i
}

func (s *sharers) find(key uint64) *execution { return s.slots[s.search(key)].execution }

// keyAt returns the key of the job that has so many before it, or one above all keys if there is no such job.
func (s *sharers) keyAt(rank int) uint64 {
	if rank >= s.live {
		return column.End
	}
	before := 0 // slots
	for width := 1 << bits.Len(uint(len(s.slots))); width > 0; width /= 2 {
		if i := before + width; i <= len(s.slots) && s.slots[i-1].count <= rank {
			rank -= s.slots[i-1].count
			before = i
		}
	}
	return s.slots[before].key
}
