package tasks

import (
	"math/bits"

	"github.com/gridweave/gridweave/clock"
)

// takenWorkers is the set of workers that had a long task for each core, as the broker saw it at some time.
type takenWorkers struct {
	At   clock.Time
	Bits []uint64
	Free int // how many workers are not in it
}

func newTakenWorkers(at clock.Time, workers int) *takenWorkers {
	return &takenWorkers{At: at, Bits: make([]uint64, (workers+63)/64), Free: workers}
}

func (t *takenWorkers) add(worker clock.ActorID) {
	t.Bits[worker/64] |= 1 << (worker % 64)
	t.Free--
}

// freeWorker returns the worker that has so many others outside the set before it. That must be fewer than Free.
func (t *takenWorkers) freeWorker(rank int) clock.ActorID {
	word := 0
	for ; rank >= bits.OnesCount64(^t.Bits[word]); word++ {
		rank -= bits.OnesCount64(^t.Bits[word])
	}
	free := ^t.Bits[word]
	for range rank {
		free &= free - 1
	}
	return clock.ActorID(64*word + bits.TrailingZeros64(free))
}

// newer returns the later of two sets. Either may be nil.
func newer(a, b *takenWorkers) *takenWorkers {
	if a == nil || b != nil && b.At >= a.At {
		return b
	}
	return a
}
