package audit

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// A journey is a job's migrations so far.
type journey struct {
	from, to      clock.ActorID
	left, arrives clock.Time
	hops          int64
	data          nodes.Bytes
}

// A position orders the rows of a table.
type position struct {
	at   clock.Time
	node clock.ActorID
}

// checkOrder checks that a row does not belong before the previous one, and moves last on to it.
func (a *auditor) checkOrder(r *results.Reader, last *position, now position) {
	if now.at < last.at || now.at == last.at && now.node < last.node {
		a.order.failf(r.Place(), "this row belongs before the last")
	}
	*last = now
}

func (a *auditor) readMigrations() error {
	var last position
	ways := a.newWayFinder()
	err := a.stored.Each(results.MigrationsFile, func(r *results.Reader) {
		m := a.readMove(r)
		a.checkOrder(r, &last, position{m.left, m.from})
		a.extendJourney(r, &m)
		if !ways.isLinked(&m) {
			a.moves.failf(r.Place(), "there is no way from %s to %s", r.Text("from"), r.Text("to"))
			return
		}
		route := ways.routes.Route(m.from, m.to)
		path, delay := ways.pathOf(&m)
		a.checkTransit(r, &m, route, delay)
		a.network.add(&m, path)
		if a.grid.SharesLinks() && m.data > 0 {
			a.addFlow(r.Place(), &m, route, path)
		}
	})
	a.finishFlows()
	return err
}

func (a *auditor) extendJourney(r *results.Reader, m *move) {
	a.hops++
	j := a.journeys[r.JobName()]
	if j == nil {
		j = &journey{from: m.from, left: m.left, data: m.data}
		a.journeys[r.JobName()] = j
	} else if !a.hasCopies && (m.from != j.to || m.left < j.arrives) {
		a.moves.failf(r.Place(), "the job leaves %s at %v, but is on %s from %v",
			r.Text("from"), m.left, a.grid.Nodes[j.to].Name, j.arrives)
	}
	if m.data != j.data {
		a.moves.failf(r.Place(), "data is %d, but it was %d in the job's first move", m.data, j.data)
	}
	j.to, j.arrives = m.to, m.arrives
	j.hops++
}

// checkJourney returns where a job's migrations leave it, and when.
func (a *auditor) checkJourney(r *results.Reader, j *job) position {
	way := a.journeys[j.name]
	if way == nil {
		way = &journey{from: j.origin, to: j.origin, left: j.submit, arrives: j.submit}
	}
	delete(a.journeys, j.name)
	stated := r.Int("migrations")
	if stated > 0 {
		a.jobs.migrated++
	}
	if stated > way.hops || stated < way.hops && !a.hasCopies {
		a.moves.failf(r.Place(), "migrations is %d, but %s has %d", stated, results.MigrationsFile, way.hops)
	}
	if way.from != j.origin || way.left < j.submit {
		a.moves.failf(r.Place(), "the job first left %s at %v, which is not where or not after it was submitted",
			a.grid.Nodes[way.from].Name, way.left)
	}
	return position{way.arrives, way.to}
}
