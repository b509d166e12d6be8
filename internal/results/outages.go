package results

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
	"github.com/gridweave/gridweave/nodes"
)

const outagesHeader = "kind,name,start,end,jobs_interrupted,lost_work,time_to_recover"

// Failures is what the writer must know of a grid with outages.
type Failures struct {
	*outage.Schedule
	Parts iter.Seq[outage.Part]
}

// Outages is those between the first submission and the last finish or submission.
type Outages struct {
	Count             int64    `json:"count"`
	MessagesLost      uint64   `json:"messages_lost"`
	Retries           uint64   `json:"retries"`
	MeanTimeToRecover *float64 `json:"mean_time_to_recover"` // of the nodes and brokers that came back
}

type outageKey struct {
	part outage.Part
	from clock.Time
}

type outageTotals struct {
	interrupted int64
	lostWork    float64
	recovery    clock.Duration
}

func (w *Writer) noteInterruption(node clock.ActorID, at clock.Time, lost float64) {
	key := outageKey{outage.Actor(node), at}
	t := w.outages[key]
	t.interrupted, t.lostWork = t.interrupted+1, t.lostWork+lost
	w.outages[key] = t
}

func (w *Writer) noteLosses(l nodes.Losses) {
	w.losses.Lost, w.losses.Retries = w.losses.Lost+l.Lost, w.losses.Retries+l.Retries
}

// noteRecovery counts a job's start for each repair that it was waiting at: of its origin, its broker, and
// the node where it ran.
func (w *Writer) noteRecovery(node clock.ActorID, o *nodes.Outcome) {
	actors := []clock.ActorID{o.Job.Origin, node}
	if len(w.Grid.Brokers()) > 0 {
		actors = append(actors, w.Grid.BrokerOf(o.Job.Origin))
	}
	for _, id := range actors {
		history := w.Failures.Of(outage.Actor(id))
		for span := history.Next(o.Job.Submit); span.To < o.Start; span = history.Next(span.To) {
			key := outageKey{outage.Actor(id), span.From}
			t := w.outages[key]
			t.recovery = max(t.recovery, o.Start.Sub(span.To))
			w.outages[key] = t
		}
	}
}

// writeOutages writes no file for a grid that has none.
func (w *Writer) writeOutages(final clock.Time) (*Outages, error) {
	if w.Failures == nil {
		return nil, nil
	}
	var keys []outageKey
	for part := range w.Failures.Parts {
		for span := range w.Failures.Within(part, w.Workloads.Began, max(final, w.totals.lastSubmit)) {
			keys = append(keys, outageKey{part, span.From})
		}
	}
	slices.SortStableFunc(keys, func(a, b outageKey) int { return cmp.Compare(a.from, b.from) })
	t, err := newTable(w.files, OutagesFile, outagesHeader)
	if err != nil {
		return nil, err
	}
	var recovered, recovery float64
	for _, key := range keys {
		kind, name, _ := strings.Cut(w.Failures.Name(key.part), " ")
		span, own := w.Failures.Of(key.part).Next(key.from), w.outages[key]
		t.word(kind)
		t.word(escape(name))
		if t.time(span.From); span.To == clock.Never {
			t.empty(1)
		} else {
			t.time(span.To)
		}
		t.integer(own.interrupted)
		t.decimal(own.lostWork)
		back := span.To <= final && !key.part.IsLink()
		if t.optional(back, own.recovery.Seconds()); back {
			recovered, recovery = recovered+1, recovery+own.recovery.Seconds()
		}
		if err := t.endRow(); err != nil {
			return nil, err
		}
	}
	return &Outages{int64(len(keys)), w.losses.Lost, w.losses.Retries, ratio(recovery, recovered)}, t.close()
}

// copies is what is known of a job that a scheme has duplicated.
type copies struct {
	alive int
	ended bool // it has its row
}

func (w *Writer) countCopies(key nodes.Key, change int, ends bool) (ended bool) {
	c, known := w.copies[key]
	if !known {
		c.alive = 1
	}
	if w.copies[key] = (copies{c.alive + change, c.ended || ends}); c.alive+change == 0 {
		delete(w.copies, key)
	}
	return c.ended
}

// supersede writes the execution of a copy whose job already has its row.
func (w *Writer) supersede(node clock.ActorID, o *nodes.Outcome) error {
	if !o.State.Ran() {
		return nil
	}
	return w.writeAttempt(node, o.Finish, &nodes.Attempt{
		Job: o.Job.Key, Origin: o.Job.Origin, Busy: o.Job.Cores, Start: o.Start, Slowed: o.Slowed, Cores: o.Cores, Energy: o.Energy, Cause: "superseded", Queue: o.Queue,
	}, true)
}
