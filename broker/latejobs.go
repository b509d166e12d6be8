package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file is what [Central] does about jobs that shared links make late. It follows the rule of a node that keeps its own
// reservations: an overdue job keeps its start until that falls due, and is neither brought forward nor sent on.

// A lateReport tells the broker which of a node's jobs have become overdue, and which of those have now arrived.
type lateReport struct {
	Overdue, Arrived []nodes.Key
}

var lateReportKind = clock.Kind{Name: "late_report", Phase: clock.Reply}

func (*lateReport) Kind() *clock.Kind { return &lateReportKind }

// lateJobs follows the jobs that are in transit to a node.
type lateJobs struct {
	inTransit []followedTransfer
	recalled  map[nodes.Key]bool // those that have been taken out of the plan, until they arrive
}

type followedTransfer struct {
	*nodes.Transfer
	reported bool // whether the broker has been told that it is overdue
}

func (l *lateJobs) expect(n *nodes.Node, t *nodes.Transfer) {
	if n.Grid().Moves.Network != nil {
		l.inTransit = append(l.inTransit, followedTransfer{Transfer: t})
	}
}

// takeRecalled reports whether a job that has arrived must be submitted again.
func (l *lateJobs) takeRecalled(job nodes.Key) bool {
	recalled := l.recalled[job]
	delete(l.recalled, job)
	return recalled
}

// reportLateJobs must come before the report of terminations, on which the broker would bring overdue jobs forward.
func (a *centralAgent) reportLateJobs(n *nodes.Node) {
	var report lateReport
	inTransit := a.late.inTransit[:0]
	for _, t := range a.late.inTransit {
		switch overdue := t.Arrival == clock.Never; {
		case overdue && a.isOrdered(n, t.Job):
			a.recall(n, t.Job)
		case t.Arrival > n.Now():
			if overdue && !t.reported {
				report.Overdue = append(report.Overdue, t.Job.Key)
			}
			inTransit = append(inTransit, followedTransfer{t.Transfer, overdue})
		case t.reported:
			report.Arrived = append(report.Arrived, t.Job.Key)
		}
	}
	a.late.inTransit = inTransit
	if report.Overdue != nil || report.Arrived != nil {
		n.Send(n.Grid().Broker(), new(report))
	}
}

// isOrdered reports whether a valid order waits for a job, other than one to stay.
func (a *centralAgent) isOrdered(n *nodes.Node, j *nodes.Job) bool {
	return slices.ContainsFunc(a.deferred[j.Key], func(m clock.Message) bool {
		move, isMove := m.(*order)
		return attemptOf(m) >= j.Recalls && (!isMove || move.To != n.ID())
	})
}

// recall reports an overdue job as ended, so that the broker can use its cores.
func (a *centralAgent) recall(n *nodes.Node, j *nodes.Job) {
	if a.late.recalled == nil {
		a.late.recalled = map[nodes.Key]bool{}
	}
	a.late.recalled[j.Key] = true
	j.Recalls++ // This voids the orders that other nodes have for it.
	a.planned.remove(j.Key)
	a.reporter.noteEnd(n, j.Key)
}

// noteLateJobs takes an overdue job to be in transit until its start. One that has arrived gets the earliest hole on its node.
func (p *gridPlan) noteLateJobs(now clock.Time, node clock.ActorID, report *lateReport) {
	for _, key := range report.Overdue {
		if e := p.waiting.find(key); e != nil && e.node == node {
			e.Ready = e.Start
		}
	}
	for _, key := range report.Arrived {
		e := p.waiting.find(key)
		if e == nil || e.node != node {
			continue
		}
		e.Ready = min(now, e.Start)
		e.looked = unseen
		if orderArrives := now.Add(p.latency[node]); e.Start > orderArrives {
			start := p.view(node).OfferAgain(&e.Booking, orderArrives).Start
			p.release(now, e)
			e.Start = start
			p.take(now, e)
		}
	}
}
