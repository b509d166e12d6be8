package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

const attemptsHeader = "workload_name,job_id,node,start,end,cores,energy,cause,saved,lost_work,cost,queue"

// past is what a job's interrupted executions add to its row.
type past struct {
	attempts       int64
	saved          clock.Duration // of their time
	work, atOrigin clock.Duration // the same at speed 1, and at its origin's
	energy         usage
	cost           nodes.Money
	notForSale     bool // some node of theirs was
}

// Lost is the work of interrupted executions that no checkpoint saved.
type Lost struct {
	Attempts int64    `json:"attempts"`
	Work     float64  `json:"work"`   // core-seconds
	Energy   *float64 `json:"energy"` // their attributed energy, in proportion
}

type lostTotals struct {
	attempts     int64
	work, joules float64
}

func (l *lostTotals) add(work, joules float64) {
	l.attempts, l.work, l.joules = l.attempts+1, l.work+work, l.joules+joules
}

// writeAttempt is told if the attempt is late: that of a copy, whose job already has its row.
func (w *Writer) writeAttempt(node clock.ActorID, end clock.Time, a *nodes.Attempt, late bool) error {
	spec, ran, p := w.Grid.Specs[node], end.Sub(a.Start), w.pasts[a.Job]
	p.attempts, p.saved, p.work, p.atOrigin = p.attempts+1, p.saved+a.Saved, p.work+a.Work, p.atOrigin+a.AtOrigin
	p.energy.add(spec, a.Energy)
	p.cost, p.notForSale = p.cost+spec.Charge(a.Busy, ran), p.notForSale || spec.Price == nil
	if late {
		w.totals.cost, w.totals.notForSale = w.totals.cost+float64(spec.Charge(a.Busy, ran)), w.totals.notForSale || spec.Price == nil
	} else {
		w.pasts[a.Job] = p
	}
	w.countEnergy(node, a.Origin, a.Energy)

	busy, lost, joules := float64(float64(a.Busy)*(ran-a.Slowed).Seconds()), float64(float64(a.Busy)*(ran-a.Slowed-a.Saved).Seconds()), 0.0
	if ran > 0 {
		joules = float64(a.Energy.Attributed) * float64(ran-a.Saved) / float64(ran)
	}
	w.nodes[node].busy += busy
	if w.totals.lost.add(lost, joules); a.Cause == nodes.ByOutage {
		w.noteInterruption(node, end, lost)
	}
	if q := w.queue(node, a.Queue); q != nil {
		q.busy += busy
		q.lost.add(lost, joules)
	}

	t := w.attempts
	t.word(w.workloadNames[a.Job.Workload])
	w.writeID(t, a.Job)
	t.word(w.nodes[node].name)
	t.time(a.Start)
	t.time(end)
	writeCores(t, w.nodes[node].firstCore, a.Cores)
	t.energy(spec.Power != nil, a.Energy.Attributed)
	t.word(escape(a.Cause))
	t.duration(a.Saved)
	t.decimal(lost)
	t.optional(spec.Price != nil, float64(spec.Charge(a.Busy, ran)))
	t.word(escape(a.Queue))
	return t.endRow()
}
