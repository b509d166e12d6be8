package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

const attemptsHeader = "workload_name,job_id,node,start,end,cores,energy,cause,saved,lost_work,cost,queue"

// pastAttempts is what a job's interrupted executions add to its row.
type pastAttempts struct {
	attempts int64
	saved    clock.Duration // the part of their time that checkpoints saved
	work     clock.Duration // the saved time at speed 1
	atOrigin clock.Duration // the saved time at the speed of the job's origin
	energy   usage
	cost     nodes.Money
	unpriced bool // whether any of them ran on a node with no price
}

func (p *pastAttempts) add(spec *nodes.Spec, a *nodes.Attempt, cost nodes.Money) {
	p.attempts++
	p.saved += a.Saved
	p.work += a.Work
	p.atOrigin += a.AtOrigin
	p.energy.add(spec, a.Energy)
	p.cost += cost
	p.unpriced = p.unpriced || spec.Price == nil
}

// Lost is the work of interrupted executions that no checkpoint saved.
type Lost struct {
	Attempts int64    `json:"attempts"` // the number of interrupted executions
	Work     float64  `json:"work"`     // core-seconds
	Energy   *float64 `json:"energy"`   // the share of their attributed energy that went into the lost work
}

type lostTotals struct {
	attempts     int64
	work, joules float64
}

func (l *lostTotals) add(work, joules float64) {
	l.attempts++
	l.work += work
	l.joules += joules
}

// writeAttempt counts an interrupted execution and writes its row. A late one is that of a copy whose job already
// has its row, so its cost goes straight into the totals.
func (w *Writer) writeAttempt(node clock.ActorID, end clock.Time, a *nodes.Attempt, late bool) error {
	spec := w.Grid.Specs[node]
	ran := end.Sub(a.Start)
	cost := spec.Charge(a.Busy, ran)
	if late {
		w.totals.cost += float64(cost)
		w.totals.unpriced = w.totals.unpriced || spec.Price == nil
	} else {
		p := w.pasts[a.Job]
		p.add(spec, a, cost)
		w.pasts[a.Job] = p
	}
	w.countEnergy(node, a.Origin, a.Energy)
	w.countHoldings(&execution{
		job: a.Job, node: node, origin: a.Origin, start: a.Start, end: end, busy: a.Busy, cores: a.Cores, slowed: a.Slowed,
	})

	busy := float64(float64(a.Busy) * (ran - a.Slowed).Seconds())
	lost := float64(float64(a.Busy) * (ran - a.Slowed - a.Saved).Seconds())
	joules := 0.0
	if ran > 0 {
		joules = float64(a.Energy.Attributed) * float64(ran-a.Saved) / float64(ran)
	}
	w.nodes[node].busy += busy
	w.totals.lost.add(lost, joules)
	if a.Cause == nodes.ByOutage {
		w.noteInterruption(node, end, lost)
	}
	if q := w.queue(node, a.Queue); q != nil {
		q.busy += busy
		q.lost.add(lost, joules)
	}

	t := w.attempts
	t.word(w.workloadNames[a.Job.Workload])
	w.writeID(t, a.Job)
	t.word(w.labels[node].name)
	t.time(a.Start)
	t.time(end)
	writeCores(t, w.labels[node].firstCore, a.Cores)
	t.energy(spec.Power != nil, a.Energy.Attributed)
	t.word(escape(a.Cause))
	t.duration(a.Saved)
	t.decimal(lost)
	t.optional(spec.Price != nil, float64(cost))
	t.word(escape(a.Queue))
	return t.endRow()
}
