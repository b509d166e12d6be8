package results

import (
	"errors"
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/flows"
	"github.com/gridweave/gridweave/nodes"
)

const (
	migrationsHeader     = "time,workload_name,job_id,from,to,arrival,promised_finish"
	moreMigrationsHeader = "data,congestion" // outside the digest
)

// Network sums up the moves of a run, those of the warm-up and the cool-down included.
type Network struct {
	Bytes          float64  `json:"bytes"`           // what the moves sent, each counted once
	MeanTransit    *float64 `json:"mean_transit"`    // of a move, from leaving to arriving; nil if there was none
	MeanCongestion *float64 `json:"mean_congestion"` // the part of that which sharing the links has added
	LateMoves      int64    `json:"late_moves"`      // how many it has added to

	BusiestLink *LinkLoad `json:"busiest_link"` // by utilisation; nil if no data moved
}

// A move is a row of migrations.csv.
type move struct {
	nodes.Migration            // its Arrival is as on an empty network
	left            clock.Time // when the job left
	arrived         clock.Time // when it really arrived, or Never while that is unknown
}

// moveOutput writes migrations.csv in order of departure. Over shared links, a row therefore waits until its job and all
// that left before it have arrived.
type moveOutput struct {
	table   *table
	waiting []*move
	flowing map[flows.Move][]*move // those of waiting that have not arrived
	links   *linkLoads             // nil if jobs have no data

	count, late                int64
	bytes, transit, congestion float64 // the times are in seconds
}

func newMoveOutput(files Files, subject *Subject) (moveOutput, error) {
	t, err := newTable(files, MigrationsFile, migrationsHeader)
	t.extend(moreMigrationsHeader)
	return moveOutput{table: t, flowing: map[flows.Move][]*move{}, links: newLinkLoads(subject)}, err
}

// takeMigration takes a job's departure. A row that a worker has formatted serves only if the job cannot be late.
func (w *Writer) takeMigration(at clock.Time, m *nodes.Migration, formatted *formattedRow) error {
	w.accounting.migrate(at, m)
	o, row := &w.moves, move{*m, at, m.Arrival}
	isFlow := w.Scenario.Topology.SharesLinks() && m.Data > 0
	if !isFlow && len(o.waiting) == 0 {
		return w.writeMove(&row, formatted)
	}
	kept := new(row)
	o.waiting = append(o.waiting, kept)
	if isFlow {
		kept.arrived = clock.Never
		id := flows.Move{Workload: m.Job.Workload, Position: m.Job.Position, To: m.To, Due: m.Arrival}
		o.flowing[id] = append(o.flowing[id], kept)
	}
	return nil
}

// takeArrival completes a row, and writes those that have waited for it.
func (w *Writer) takeArrival(a *flows.Arrival) (err error) {
	o := &w.moves
	copies := o.flowing[a.Move]
	copies[0].arrived = a.At
	if len(copies) == 1 {
		delete(o.flowing, a.Move)
	} else {
		o.flowing[a.Move] = copies[1:]
	}
	for err == nil && len(o.waiting) > 0 && o.waiting[0].arrived != clock.Never {
		err = w.writeMove(o.waiting[0], nil)
		o.waiting = o.waiting[1:]
	}
	return err
}

func (w *Writer) writeMove(m *move, formatted *formattedRow) error {
	o := &w.moves
	o.count++
	o.bytes += float64(m.Data)
	o.transit += m.arrived.Sub(m.left).Seconds()
	if m.arrived > m.Arrival {
		o.late++
		o.congestion += m.arrived.Sub(m.Arrival).Seconds()
	}
	o.links.add(m)
	if formatted != nil {
		return o.table.copyRow(formatted)
	}
	w.formatMove(o.table, m)
	return o.table.endRow()
}

func (f *rowFormat) formatMove(t *table, m *move) {
	t.time(m.left)
	t.word(f.workloadNames[m.Job.Workload])
	f.writeID(t, m.Job)
	t.word(f.labels[m.From].name)
	t.word(f.labels[m.To].name)
	t.time(m.arrived)
	t.optionalDuration(m.Promised != clock.Never, clock.Duration(m.Promised))
	t.endDigest()
	t.integer(int64(m.Data))
	t.duration(m.arrived.Sub(m.Arrival))
}

// finishMoves completes the tables of moves and of links.
func (w *Writer) finishMoves(final clock.Time) (*Network, error) {
	o := &w.moves
	if len(o.waiting) > 0 {
		return nil, fmt.Errorf("the data of job %s never arrived", w.Grid.JobName(o.waiting[0].Job))
	}
	busiest, err := w.writeLinks(final)
	return &Network{
		Bytes: o.bytes, MeanTransit: ratio(o.transit, float64(o.count)), MeanCongestion: ratio(o.congestion, float64(o.count)),
		LateMoves: o.late, BusiestLink: busiest,
	}, errors.Join(err, o.table.close())
}
