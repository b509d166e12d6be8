package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/nodes"
)

// A batch is some of one shard's records, in order, as a worker sends them to its client. Each has its time as the gap
// from the one before, its actor, one of these tags and then its fields.
const (
	changeTag = iota
	outcomeTag
	migrationTag
	otherTag // a rare record, as a [wire.Codec] writes it
)

// A formattedOutcome is an outcome with the row that it has if its job has no past attempts.
type formattedOutcome struct {
	nodes.Outcome
	row formattedRow
}

// A formattedMigration is a migration with its row.
type formattedMigration struct {
	nodes.Migration
	row formattedRow
}

// A Batcher makes the batches of one shard. It formats the rows, which is most of the work of writing them.
type Batcher struct {
	format  *rowFormat
	codec   *wire.Codec
	batch   wire.Packer
	last    clock.Time // of the latest record in the batch
	scratch table      // holds one row
}

// NewBatchers returns one for each of so many shards. The codec must know the types of [Records].
func NewBatchers(subject Subject, codec *wire.Codec, shards int) []*Batcher {
	format := newRowFormat(&subject)
	batchers := make([]*Batcher, shards)
	for i := range batchers {
		batchers[i] = &Batcher{format: &format, codec: codec}
	}
	return batchers
}

// Add appends a record to the batch.
func (b *Batcher) Add(e *clock.Entry) (err error) {
	b.batch.Int(int64(e.At - b.last))
	b.batch.Int(int64(e.Actor))
	b.last = e.At
	b.scratch.buffer = b.scratch.buffer[:0]
	switch r := e.Record.(type) {
	case *nodes.Change:
		b.batch.Int(changeTag)
		packChange(&b.batch, r)
	case *nodes.Outcome:
		var m measures
		b.format.measure(&m, e.Actor, r)
		b.format.formatJob(&b.scratch, e.Actor, r, &m)
		b.batch.Int(outcomeTag)
		packOutcome(&b.batch, r)
		b.batch.Bytes(b.scratch.buffer)
		b.batch.Int(int64(b.scratch.extra))
	case *nodes.Migration:
		b.format.formatMove(&b.scratch, &move{*r, e.At, r.Arrival})
		b.batch.Int(migrationTag)
		packMigration(&b.batch, r)
		b.batch.Bytes(b.scratch.buffer)
		b.batch.Int(int64(b.scratch.extra))
	default:
		b.scratch.buffer, err = b.codec.Append(b.scratch.buffer, r)
		b.batch.Int(otherTag)
		b.batch.Bytes(b.scratch.buffer)
	}
	return err
}

// End returns the batch, which is valid until the next record is added, and begins another.
func (b *Batcher) End() []byte {
	batch := b.batch
	b.batch = b.batch[:0]
	b.last = 0
	return batch
}

// A batchReader stands at one record of a batch, and knows its time and its actor.
type batchReader struct {
	fields wire.Unpacker
	at     clock.Time
	actor  clock.ActorID
}

// advance moves to the next record, and reports whether there is one.
func (r *batchReader) advance() bool {
	if !r.fields.More() {
		return false
	}
	r.at += clock.Time(r.fields.Int())
	r.actor = clock.ActorID(r.fields.Int())
	return true
}

func (r *batchReader) before(o *batchReader) bool {
	return r.at < o.at || r.at == o.at && r.actor < o.actor
}

// A merger has a heap of readers, and a place for each type of frequent record, so that reading one allocates nothing.
type merger struct {
	codec   *wire.Codec
	readers []*batchReader

	change    nodes.Change
	job       nodes.Job
	outcome   formattedOutcome
	migration formattedMigration
}

// MergeBatches passes the records of batches that cover the same span of time to a [Writer]'s sink, in the order in which
// one process would release them.
func MergeBatches(batches [][]byte, codec *wire.Codec, sink clock.Sink) (err error) {
	m := &merger{codec: codec}
	m.outcome.Job = &m.job
	for _, batch := range batches {
		if r := (&batchReader{fields: wire.Unpack(batch)}); r.advance() {
			m.readers = append(m.readers, r)
		}
	}
	for i := len(m.readers)/2 - 1; i >= 0; i-- {
		m.siftDown(i)
	}
	e := new(clock.Entry)
	for len(m.readers) > 0 {
		first := m.readers[0]
		e.At, e.Actor = first.at, first.actor
		if e.Record, err = m.read(&first.fields); err != nil {
			return err
		}
		if err := sink(e); err != nil {
			return err
		}
		if !first.advance() {
			last := len(m.readers) - 1
			m.readers[0] = m.readers[last]
			m.readers = m.readers[:last]
		}
		m.siftDown(0)
	}
	return nil
}

// read returns a record that is valid until the next is read.
func (m *merger) read(u *wire.Unpacker) (clock.Record, error) {
	switch u.Int() {
	case changeTag:
		unpackChange(u, &m.change)
		return &m.change, u.Err()
	case outcomeTag:
		unpackOutcome(u, &m.outcome.Outcome)
		m.outcome.row = formattedRow{cells: u.Bytes(), extra: int(u.Int())}
		return &m.outcome, u.Err()
	case migrationTag:
		unpackMigration(u, &m.migration.Migration)
		m.migration.row = formattedRow{cells: u.Bytes(), extra: int(u.Int())}
		return &m.migration, u.Err()
	}
	return m.codec.Decode(u.Bytes())
}

// siftDown restores the heap. It runs for every record, so it does without container/heap's calls through an interface.
func (m *merger) siftDown(i int) {
	heap := m.readers
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
