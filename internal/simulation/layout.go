package simulation

import (
	"runtime"

	"github.com/gridweave/gridweave/clock"
)

const (
	// nodesPerShard is about the least for which windows can be wide enough to repay a thread.
	nodesPerShard = 500
	// eventsPerJob is about what distributed backfilling takes.
	eventsPerJob = 17
	// narrowestWindow is the number of events below which shards cost more than they save.
	narrowestWindow = 24
)

// layout divides the actors among the shards that were asked for, or as many as pay.
func (s *simulation) layout() *clock.Layout {
	size, shards := len(s.grid.Specs), s.options.Shards
	switch {
	case shards > 0:
	case s.scheme.silent():
		shards = min(runtime.GOMAXPROCS(0), size/16)
	case s.scheme.Broker == nil || s.scheme.PerNode: // a broker does most of the work alone
		shards = min(runtime.GOMAXPROCS(0), size/nodesPerShard)
	}
	layout, width := s.divide(shards)
	if s.options.Shards == 0 && layout.Shards() > 1 && width < narrowestWindow {
		layout, _ = s.divide(1)
	}
	return layout
}

// divide also returns about how many events a window will hold.
func (s *simulation) divide(shards int) (_ *clock.Layout, width float64) {
	shards = min(max(shards, 1), len(s.grid.Specs))
	owners, lookahead, tick := s.graph.Partition(shards), clock.Forever, clock.Duration(0)
	if shards > 1 && !s.scheme.silent() {
		lookahead = s.graph.Lookahead(owners)
	}
	if s.scheme.PerNode {
		owners = append(owners, owners...)
	} else if s.scheme.Broker != nil {
		owners = append(owners, owners[s.grid.BrokerAt])
	}
	layout := clock.NewLayout(owners, lookahead)
	if settings, ok := s.scenario.Brokering.Scheme.Settings.(interface{ Tick() clock.Duration }); ok && s.outages == nil { // a repair is at no tick
		tick = settings.Tick()
		layout.Promise(tick)
	}
	const windowsPerTick = 4
	return layout, eventsPerJob * s.workloads.Rate() * max(lookahead, tick/windowsPerTick).Seconds()
}
