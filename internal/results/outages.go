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

// Outages sums up the outages between the first submission and the last finish or submission.
type Outages struct {
	Count        int64  `json:"count"`
	MessagesLost uint64 `json:"messages_lost"`
	Retries      uint64 `json:"retries"` // messages that were sent again

	// MeanTimeToRecover is the mean time from the repair of a node or a broker until all the jobs that were waiting
	// for it had started.
	MeanTimeToRecover *float64 `json:"mean_time_to_recover"`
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
	t.interrupted++
	t.lostWork += lost
	w.outages[key] = t
}

func (w *Writer) noteLosses(l nodes.Losses) {
	w.losses.Lost += l.Lost
	w.losses.Retries += l.Retries
}

// noteRecovery extends the time to recover of each repair during which a job was waiting, up to the job's start.
// The repairs that count are those of its origin, its broker and the node where it ran.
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
		span := w.Failures.Of(key.part).Next(key.from)
		own := w.outages[key]
		t.word(kind)
		t.word(escape(name))
		t.time(span.From)
		if span.To == clock.Never {
			t.empty(1)
		} else {
			t.time(span.To)
		}
		t.integer(own.interrupted)
		t.decimal(own.lostWork)
		back := span.To <= final && !key.part.IsLink()
		t.optional(back, own.recovery.Seconds())
		if back {
			recovered++
			recovery += own.recovery.Seconds()
		}
		if err := t.endRow(); err != nil {
			return nil, err
		}
	}
	return &Outages{int64(len(keys)), w.losses.Lost, w.losses.Retries, ratio(recovery, recovered)}, t.close()
}
