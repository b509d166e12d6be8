package tasks

import (
	"iter"

	"github.com/gridweave/gridweave/clock"
)

// holders is the workers that hold reservations of one bag, as far as its scheduler knows.
type holders struct {
	workers []clock.ActorID       // all that have ever held one, in that order
	counts  map[clock.ActorID]int // how many each holds now
}

func newHolders() *holders { return &holders{counts: map[clock.ActorID]int{}} }

func (h *holders) add(worker clock.ActorID) {
	if _, known := h.counts[worker]; !known {
		h.workers = append(h.workers, worker)
	}
	h.counts[worker]++
}

func (h *holders) remove(worker clock.ActorID) { h.counts[worker]-- }

// all yields each worker that holds any, once.
func (h *holders) all() iter.Seq[clock.ActorID] {
	return func(yield func(clock.ActorID) bool) {
		for _, worker := range h.workers {
			if h.counts[worker] > 0 && !yield(worker) {
				return
			}
		}
	}
}
