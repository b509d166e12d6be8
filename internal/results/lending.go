package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

const (
	lendingHeader = "lent_core_hours,borrowed_core_hours,lent_weighted_core_hours,borrowed_weighted_core_hours"

	secondsPerHour = 3600
)

// A Loan is the core-hours that guests held on a node, and that its own jobs held on other nodes.
type Loan struct {
	Lent, Borrowed float64
}

// loanTotals is a node's loans, in core-seconds.
type loanTotals struct {
	lent, borrowed   float64
	weightedBorrowed float64 // each part times the speed of the node that lent it
}

// An execution is one stretch of a job on a node, whether or not it was interrupted.
type execution struct {
	job          nodes.Key
	node, origin clock.ActorID
	start, end   clock.Time
	busy         int               // cores
	cores        []nodes.CoreRange // nil if they were shared
	slowed       clock.Duration
}

// heldCoreSeconds returns what the execution kept from other jobs. On a shared core that is only its own share of the time.
func (e *execution) heldCoreSeconds() float64 {
	held := 0
	for _, r := range e.cores {
		held += int(r.Count)
	}
	return float64(float64(max(held, e.busy)) * (e.end.Sub(e.start) - e.slowed).Seconds())
}

// countHoldings counts what an execution held of its node, and for whom.
func (w *Writer) countHoldings(e *execution) {
	spec := w.Grid.Specs[e.node]
	if spec.Presence != nil && e.end > spec.Presence.Leaves {
		w.lastEnds[e.node] = max(w.lastEnds[e.node], e.end)
	}
	if spec.NeedsOf != nil {
		w.countResources(e, spec.NeedsOf(e.job))
	}
	if e.node == e.origin {
		return
	}
	if w.loans == nil {
		w.loans = make([]loanTotals, len(w.nodes))
	}
	held := e.heldCoreSeconds()
	w.loans[e.node].lent += held
	w.loans[e.origin].borrowed += held
	w.loans[e.origin].weightedBorrowed += float64(held * spec.Speed)
}

func (w *Writer) writeLoans(t *table, node clock.ActorID) {
	var own loanTotals
	if w.loans != nil {
		own = w.loans[node]
	}
	t.decimal(own.lent / secondsPerHour)
	t.decimal(own.borrowed / secondsPerHour)
	t.decimal(own.lent * w.Grid.Specs[node].Speed / secondsPerHour)
	t.decimal(own.weightedBorrowed / secondsPerHour)
}

// summariseLoans returns the core-hours that were lent in all, and each node's loans.
func (w *Writer) summariseLoans() (lentCoreHours *float64, byNode []Loan) {
	lent := 0.0
	if w.loans != nil {
		byNode = make([]Loan, len(w.loans))
	}
	for i, own := range w.loans {
		lent += own.lent
		byNode[i] = Loan{Rounded(own.lent / secondsPerHour), Rounded(own.borrowed / secondsPerHour)}
	}
	return new(Rounded(lent / secondsPerHour)), byNode
}
