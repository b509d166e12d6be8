package workload

import (
	"context"
	"errors"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/nodes"
)

// chunkSize is the number of bytes at which a [JobChunk] is full.
const chunkSize = 64 << 10

// An Outline is what a worker must know of all the workloads, although it holds the traces' jobs only for its own nodes.
// Models and lists it reads from the scenario.
type Outline struct {
	Began  clock.Time
	AtOnce []bool          // by node: what [Set.SubmitsAtOnce] says; nil if there are no traces
	Traces []*traceOutline // by workload; nil for one that is no trace
}

// A traceOutline has the ids, bags, needs, data and origins of all the jobs, since any of them may migrate to the worker.
type traceOutline struct {
	Whole   extent
	Numbers []int64
	Labels  map[int64]string
	Bags    bagTable
	Needs   needsTable
	Data    dataTable
	Origins originTable
}

// A JobChunk is some of a trace's jobs on their way to a worker.
type JobChunk struct {
	Workload int
	Total    int // how many of this trace's jobs the worker gets
	Records  wire.Packer
}

// trace returns a workload if it was read from a file, and otherwise nil.
func (s *Set) trace(workload int) *replay {
	if s.Readings[workload].File == "" {
		return nil
	}
	return s.workloads[workload].(*replay)
}

// Outline returns what every worker gets.
func (s *Set) Outline() *Outline {
	o := &Outline{Began: s.Began, Traces: make([]*traceOutline, len(s.workloads))}
	for i := range s.workloads {
		if p := s.trace(i); p != nil {
			o.Traces[i] = &traceOutline{p.whole, p.numbers, p.labels, p.bags, p.needs, p.data, p.origins}
		}
	}
	if slices.ContainsFunc(o.Traces, func(t *traceOutline) bool { return t != nil }) {
		o.AtOnce = make([]bool, len(s.specs))
		for node := range o.AtOnce {
			o.AtOnce[node] = s.SubmitsAtOnce(clock.ActorID(node))
		}
	}
	return o
}

// Deal sends each of so many workers the traces' jobs that are submitted at its nodes. Owners gives each node's worker.
// A chunk is valid during the call.
func (s *Set) Deal(workers int, owners []int, send func(worker int, chunk *JobChunk) error) (err error) {
	for i := 0; i < len(s.workloads) && err == nil; i++ {
		if p := s.trace(i); p != nil {
			err = p.deal(slices.Repeat([]JobChunk{{Workload: i}}, workers), owners, send)
		}
	}
	return err
}

func (p *replay) deal(chunks []JobChunk, owners []int, send func(worker int, chunk *JobChunk) error) error {
	for node, worker := range owners {
		chunks[worker].Total += len(p.at(clock.ActorID(node)))
	}
	for i := range p.records {
		worker := owners[p.records[i].node]
		chunk := &chunks[worker]
		p.records[i].pack(&chunk.Records)
		if len(chunk.Records) >= chunkSize {
			if err := send(worker, chunk); err != nil {
				return err
			}
			chunk.Records = chunk.Records[:0]
		}
	}
	for worker := range chunks {
		if err := send(worker, &chunks[worker]); err != nil {
			return err
		}
	}
	return nil
}

// DropTraces frees the traces' jobs once the workers have them. Their ids, bags, needs, data and origins stay.
// No [Set.Source] may be used afterwards.
func (s *Set) DropTraces() {
	for i := range s.workloads {
		if p := s.trace(i); p != nil {
			*p = replay{
				numbers: p.numbers, labels: p.labels, bags: p.bags, needs: p.needs, data: p.data,
				origins: p.origins, whole: p.whole,
			}
			s.dropped = true
		}
	}
}

// A Share is what a worker has been sent of the workloads.
type Share struct {
	outline *Outline
	records [][]record // by workload
}

// NewShare returns one that has no jobs yet.
func NewShare(outline *Outline) *Share {
	return &Share{outline, make([][]record, len(outline.Traces))}
}

// Add takes in a chunk.
func (s *Share) Add(chunk *JobChunk) error {
	if chunk.Workload < 0 || chunk.Workload >= len(s.records) || chunk.Total > maxRecords {
		return errors.New("the client sent jobs that are of no trace")
	}
	records := s.records[chunk.Workload]
	records = slices.Grow(records, max(chunk.Total-len(records), 0))
	fields := wire.Unpack(chunk.Records)
	for fields.More() {
		records = append(records, unpackRecord(&fields))
	}
	s.records[chunk.Workload] = records
	return fields.Err()
}

// Open is [Open] for a worker, and opens no file. The set has the traces' jobs only at the nodes to which they were dealt.
func (s *Share) Open(_ context.Context, scenario *config.Resolved, specs []*nodes.Spec) (*Set, error) {
	set := &Set{Began: s.outline.Began, scenario: scenario, specs: specs, atOnce: s.outline.AtOnce}
	for i := range scenario.Workloads {
		settings := &scenario.Workloads[i]
		set.Readings = append(set.Readings, newReading(settings))
		var w workload
		var err error
		if t := s.outline.Traces[i]; t != nil {
			p := &replay{
				records: s.records[i], numbers: t.Numbers, labels: t.Labels, bags: t.Bags,
				needs: t.Needs, data: t.Data, origins: t.Origins, whole: t.Whole,
			}
			p.indexByNode(len(specs))
			w = p
		} else if w, err = fromScenario(scenario, i, specs, &set.Readings[i]); err != nil {
			return nil, err
		}
		set.add(w, settings)
	}
	return set, nil
}

func (r *record) pack(p *wire.Packer) {
	p.Int(int64(r.submit))
	p.Int(int64(r.runTime))
	p.Int(int64(r.estimate))
	p.Int(int64(r.memory))
	p.Int(r.position)
	p.Int(int64(r.cores))
	p.Int(int64(r.node))
	p.Int(int64(r.user))
	p.Int(int64(r.group))
	p.Int(int64(r.queue))
	p.Int(int64(r.bag))
}

// unpackRecord names no fields, so that it does not compile if a new one is left out.
func unpackRecord(u *wire.Unpacker) record {
	return record{
		clock.Time(u.Int()), clock.Duration(u.Int()), clock.Duration(u.Int()), nodes.Bytes(u.Int()), u.Int(),
		int32(u.Int()), clock.ActorID(u.Int()), int32(u.Int()), int32(u.Int()), int32(u.Int()), int32(u.Int()),
	}
}
