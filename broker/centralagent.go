package broker

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// lenient is a node's side of [Central] in a grid with outages, where orders and jobs may come late.
//
// An order waits for its job. A job starts only at its planned time, so the plan never oversells a core. One
// that has missed that time, or was interrupted, is reported as ended and submitted again from here.
type lenient struct {
	deferred map[nodes.Key][]clock.Message
	ended    []nodes.Key
	again    []*nodes.Job
}

func (l *lenient) Act(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Ended {
		l.ended = append(l.ended, j.Key)
	}
	for _, i := range due.Interrupted {
		if l.ended = append(l.ended, i.Job.Key); !i.Failed {
			l.again = append(l.again, n.Release(n.Find(i.Job.Key)))
		}
	}
	var touched []nodes.Key
	for _, e := range due.Inbox {
		switch m := e.Message.(type) {
		case *nodes.Transfer:
			n.Expect(m)
		case *order:
			l.deferred[m.Job], touched = append(l.deferred[m.Job], m), append(touched, m.Job)
		case *startOrder:
			l.deferred[m.Job], touched = append(l.deferred[m.Job], m), append(touched, m.Job)
		}
	}
	for j := range n.Arrivals() {
		n.Park(j)
		touched = append(touched, j.Key)
	}
	for _, key := range touched {
		l.obey(n, key)
	}
	if l.ended != nil {
		n.Send(n.Grid().Broker(), &termination{l.ended})
	}
	for _, j := range slices.Concat(l.again, due.Submitted) {
		submit(n, j)
	}
	l.ended, l.again = nil, nil
}

// obey carries out a job's next order, if both are here.
func (l *lenient) obey(n *nodes.Node, key nodes.Key) {
	orders := l.deferred[key]
	if len(orders) == 0 || !n.Parked(key) {
		return
	}
	if l.deferred[key] = orders[1:]; len(orders) == 1 {
		delete(l.deferred, key)
	}
	switch j := n.Unpark(key); m := orders[0].(type) {
	case *order:
		n.Migrate(j, m.To, m.Promised)
	case *startOrder:
		if m.At == n.Now() {
			n.Start(n.Enqueue(j))
		} else {
			l.ended, l.again = append(l.ended, key), append(l.again, j)
		}
	}
}
