package gvt

import (
	"slices"
	"sort"

	"github.com/gridweave/gridweave/clock"
)

const (
	// batchRecords is how many records some worker must have made for all to send a batch. That is about 200 KB.
	batchRecords = 2048
	// batchRounds is how often they send one all the same, so that a run of thin windows shows its progress.
	batchRounds = 1024
	// maxHeld is the number of records at which a shard pauses until GVT catches up.
	maxHeld = 4 * batchRecords
	// roundsPerWindow is over about how many rounds the records of one window are written. A few windows make most of the
	// records, but every round has a wait to fill.
	roundsPerWindow = 3
)

// An Output takes a worker's records, and sends them in batches. All workers end each batch at the same virtual time,
// so merging their n-th batches gives the next stretch of the run's records.
type Output interface {
	// Write adds the next records of each of the worker's shards to the batch. They are valid during the call.
	Write(byShard [][]clock.Entry) error
	// Flush sends the batch. The last one comes with the worker's part of the statistics.
	Flush(last *clock.Stats) error
}

// heldRecords are those of a worker's records that it has yet to write.
type heldRecords struct {
	output   Output
	byShard  [][]clock.Entry
	released [][]clock.Entry // reused for each write
	unsent   int             // how many were made since the last batch
}

func newHeldRecords(output Output, shards int) heldRecords {
	return heldRecords{output: output, byShard: make([][]clock.Entry, shards), released: make([][]clock.Entry, shards)}
}

func (h *heldRecords) add(shard int, entries []clock.Entry) {
	h.byShard[shard] = append(h.byShard[shard], entries...)
	h.unsent += len(entries)
}

// room returns how many records a shard may make before it pauses.
func (h *heldRecords) room(shard int) int { return maxHeld - len(h.byShard[shard]) }

// write divides the records from before gvt into so many equal parts, and writes the earliest part.
func (h *heldRecords) write(gvt clock.Time, parts int) error {
	for i, held := range h.byShard {
		complete := sort.Search(len(held), func(k int) bool { return held[k].At >= gvt })
		h.released[i] = held[:(complete+parts-1)/parts]
	}
	err := h.output.Write(h.released)
	for i, held := range h.byShard {
		h.byShard[i] = slices.Delete(held, 0, len(h.released[i]))
	}
	return err
}

// flush sends a batch that ends at gvt.
func (h *heldRecords) flush(gvt clock.Time, last *clock.Stats) error {
	if err := h.write(gvt, 1); err != nil {
		return err
	}
	h.unsent = 0
	return h.output.Flush(last)
}

// AddStats adds one worker's part of the statistics to those of the run.
func AddStats(sum, part *clock.Stats) {
	if sum.Messages == nil {
		sum.Messages = map[string]int64{}
	}
	sum.Final = max(sum.Final, part.Final)
	sum.Events += part.Events
	sum.Windows += part.Windows
	sum.CrossShard += part.CrossShard
	for kind, n := range part.Messages {
		sum.Messages[kind] += n
	}
	sum.Traffic.Merge(&part.Traffic)
}
