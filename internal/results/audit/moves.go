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
	network := a.grid.Graph.Router()
	connected := a.grid.Graph.Components() == 1
	return a.stored.Each(results.MigrationsFile, func(r *results.Reader) {
		from, to := a.grid.In(r, "from"), a.grid.In(r, "to")
		at, arrival := r.Time("time"), r.Time("arrival")
		a.checkOrder(r, &last, position{at, from})
		a.hops++
		j := a.journeys[r.JobName()]
		if j == nil {
			j = &journey{from: from, left: at}
			a.journeys[r.JobName()] = j
		} else if !a.hasCopies && (from != j.to || at < j.arrives) {
			a.moves.failf(r.Place(), "the job leaves %s at %v, but is on %s from %v",
				r.Text("from"), at, a.grid.Nodes[j.to].Name, j.arrives)
		}
		j.to, j.arrives = to, arrival
		j.hops++

		linked := from != to
		if linked && !connected {
			_, linked = network.Nearest(from, func(id clock.ActorID) bool { return id == to })
		}
		if !linked {
			a.moves.failf(r.Place(), "there is no way from %s to %s", r.Text("from"), r.Text("to"))
			return
		}
		// An outage may delay a move, but nothing can hasten one.
		took, needs := arrival.Sub(at), a.transit(network.Route(from, to))
		if float64(took) <= needs-1 || float64(took) >= needs+1 && !a.hasOutages {
			a.moves.failf(r.Place(), "the move took %vs, but its route takes %ss", took.Seconds(), describe(needs/1e6))
		}
	})
}

// transit returns the time that a move takes over a route, in microseconds and before rounding up.
func (a *auditor) transit(route nodes.Route) float64 {
	m := a.grid.Migration
	return float64(route.Latency+m.Delay) + float64(m.Data)*8e6/float64(route.Bandwidth)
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
