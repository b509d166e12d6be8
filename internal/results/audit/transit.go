package audit

import (
	"math/bits"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// A move is a row of migrations.csv.
type move struct {
	from, to      clock.ActorID
	left, arrives clock.Time
	data          nodes.Bytes
	congestion    clock.Duration
}

// readMove gives the moves of an older folder the scenario's data, and no congestion.
func (a *auditor) readMove(r *results.Reader) move {
	m := move{
		from: a.grid.In(r, "from"), to: a.grid.In(r, "to"), left: r.Time("time"), arrives: r.Time("arrival"),
		data: a.grid.Migration.Data,
	}
	if r.Has("data") || a.summary.Network != nil {
		m.data = nodes.Bytes(r.Int("data"))
		m.congestion = r.Duration("congestion")
	}
	return m
}

// hasOwnData reports whether a workload's jobs may have other data than migration.data.
func (a *auditor) hasOwnData(workload string) bool {
	return slices.ContainsFunc(a.summary.Workloads, func(w results.WorkloadSummary) bool { return w.OwnData && w.Name == workload })
}

// checkTransit sets a move against its route.
func (a *auditor) checkTransit(r *results.Reader, m *move, route nodes.Route, delay clock.Duration) {
	if usual := a.grid.Migration.Data; m.data != usual && !a.hasOwnData(r.Text("workload_name")) {
		a.moves.failf(r.Place(), "data is %d, but the job has none of its own, and migration.data is %d", m.data, usual)
	}
	if m.congestion > 0 && (!a.grid.SharesLinks() || m.data == 0) {
		a.moves.failf(r.Place(), "congestion is %vs, but the move shared no link", m.congestion.Seconds())
	}
	took, needs := m.arrives.Sub(m.left), route.Latency+delay+sendingTime(m.data, route.Bandwidth)
	// An outage may delay a move, but nothing can hasten one.
	switch unhindered := took - m.congestion; {
	case unhindered == needs, unhindered > needs && a.hasOutages:
	case m.congestion == 0:
		a.moves.failf(r.Place(), "the move took %vs, but its route takes %vs", took.Seconds(), needs.Seconds())
	default:
		a.moves.failf(r.Place(), "the move took %vs, but its route takes %vs and its congestion is %vs",
			took.Seconds(), needs.Seconds(), m.congestion.Seconds())
	}
}

// sendingTime rounds up to a microsecond. Its bound is beyond any run, and keeps a sum of times from overflowing.
func sendingTime(data nodes.Bytes, bandwidth nodes.Bandwidth) clock.Duration {
	const most = clock.Forever / 4
	high, low := bits.Mul64(uint64(data), 8*uint64(clock.Second))
	if high >= uint64(bandwidth) {
		return most
	}
	whole, rest := bits.Div64(high, low, uint64(bandwidth))
	return clock.Duration(min(whole, uint64(most)) + min(rest, 1))
}

// A wayFinder gives each move its links, where those matter.
type wayFinder struct {
	grid      *results.Grid
	routes    nodes.Network
	connected bool
	needsPath bool
	path      []topology.Link
}

func (a *auditor) newWayFinder() *wayFinder {
	w := &wayFinder{grid: a.grid, routes: a.grid.Graph.Router(), connected: a.grid.Graph.Components() == 1}
	w.needsPath = a.hasLinkLoads()
	for _, l := range a.grid.Topology.Links {
		w.needsPath = w.needsPath || l.Delay != nil
	}
	return w
}

func (w *wayFinder) isLinked(m *move) bool {
	linked := m.from != m.to
	if linked && !w.connected {
		_, linked = w.routes.Nearest(m.from, func(id clock.ActorID) bool { return id == m.to })
	}
	return linked
}

// pathOf returns a move's links, which are valid until the next call, and its delay. There are no links if no check needs them.
func (w *wayFinder) pathOf(m *move) ([]topology.Link, clock.Duration) {
	if !w.needsPath {
		return nil, w.grid.Migration.Delay
	}
	w.path = w.grid.Graph.AppendPath(w.path[:0], w.routes, m.from, m.to)
	return w.path, topology.DelayOver(w.path, w.grid.Migration.Delay)
}
