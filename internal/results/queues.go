package results

import (
	"github.com/gridweave/gridweave/clock"
)

const queuesHeader = "node,queue,guaranteed_share,max_share,priority,jobs_run,used_share,mean_wait,mean_bounded_slowdown," +
	"jobs_selected,warnings,preemptions,lost_work,lost_energy"

type queueKey struct {
	node clock.ActorID
	name string
}

type queueTotals struct {
	ran, measured        int64
	busy, wait, slowdown float64
	lost                 lostTotals
}

// queue returns the totals of one of a node's queues. It is nil for the empty name, which a node with one queue uses.
func (w *Writer) queue(node clock.ActorID, name string) *queueTotals {
	if name == "" {
		return nil
	}
	key := queueKey{node, name}
	if w.queues[key] == nil {
		w.queues[key] = new(queueTotals)
	}
	return w.queues[key]
}

// writeQueues writes no file unless some node has queues.
func (w *Writer) writeQueues(final clock.Time) (err error) {
	var t *table
	for i, spec := range w.Grid.Specs {
		for _, stated := range w.nodes[i].Queues {
			if t == nil {
				if t, err = newTable(w.files, QueuesFile, queuesHeader); err != nil {
					return err
				}
			}
			q := w.queue(clock.ActorID(i), stated.Name)
			t.word(w.labels[i].name)
			t.word(escape(stated.Name))
			t.decimal(stated.Guaranteed)
			t.decimal(stated.Max)
			t.integer(int64(stated.Priority))
			t.integer(q.ran)
			t.ratio(q.busy, float64(spec.Capacity())*w.presentTime(clock.ActorID(i), final).Seconds())
			t.ratio(q.wait, float64(q.measured))
			t.ratio(q.slowdown, float64(q.measured))
			t.integer(stated.Selected)
			t.integer(stated.Warnings)
			t.integer(q.lost.attempts)
			t.decimal(q.lost.work)
			t.optional(spec.Power != nil, q.lost.joules)
			if err := t.endRow(); err != nil {
				return err
			}
		}
	}
	return t.close()
}
