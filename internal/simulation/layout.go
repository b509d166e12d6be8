package simulation

import (
	"runtime"

	"github.com/gridweave/gridweave/clock"
)

const (
	// nodesPerShard is about the fewest nodes whose windows can hold enough events to repay a thread.
	nodesPerShard = 500
	// nodesPerSilentShard is the same for a scheme that sends nothing, whose shards never wait for each other.
	nodesPerSilentShard = 16
	// eventsPerJob is about how many events a job causes under distributed backfilling.
	eventsPerJob = 17
	// narrowestWindow is the number of events below which shards cost more than they save.
	narrowestWindow = 24
)

// layout divides the actors among the shards that were asked for, or else among as many as make the run faster.
func (s *simulation) layout() *clock.Layout {
	size, shards := len(s.grid.Specs), s.options.Shards
	switch {
	case shards > 0:
	case s.grid.Silent:
		shards = min(runtime.GOMAXPROCS(0), size/nodesPerSilentShard)
	case len(s.grid.Brokers()) != 1: // a lone broker does most of the work, and no shard can share that
		shards = min(runtime.GOMAXPROCS(0), size/nodesPerShard)
	}
	layout, width := s.divide(shards)
	if s.options.Shards == 0 && layout.Shards() > 1 && width < narrowestWindow {
		layout, _ = s.divide(1)
	}
	return layout
}

// divide spreads the nodes over up to so many shards, each broker with the node beside it. It also returns
// about how many events a window will hold.
func (s *simulation) divide(shards int) (_ *clock.Layout, width float64) {
	shards = min(max(shards, 1), len(s.grid.Specs))
	owners := s.graph.Partition(shards)
	lookahead := clock.Forever
	if shards > 1 && !s.grid.Silent {
		lookahead = s.graph.Lookahead(owners)
	}
	for _, broker := range s.grid.Brokers() {
		owners = append(owners, owners[broker.At])
	}
	tick := s.scenario.Brokering.Scheme.Tick
	if s.outages != nil || s.grid.Churns {
		tick = 0 // an actor that comes back, joins or leaves may send at once, at no tick
	}
	if network := s.grid.Moves.Network; network != nil {
		owners = append(owners, 0)
		lookahead = min(lookahead, network.Lead)
		tick = 0 // a late job makes its node act at no tick
	}
	layout := clock.NewLayout(owners, lookahead)
	layout.Promise(tick)
	const windowsPerTick = 4
	return layout, eventsPerJob * s.workloads.Rate() * max(lookahead, tick/windowsPerTick).Seconds()
}

// notifyOfUnlistedMessages tells the author of a scheme that lists no messages, and is not declared silent, what
// that costs when a run is divided.
func (s *simulation) notifyOfUnlistedMessages(sent int64) {
	switch scheme := &s.scenario.Brokering.Scheme; {
	case scheme.Silent || !scheme.ListsNoMessages:
	case sent > 0:
		s.notify(scheme.Name + " sends messages but lists none, so its runs cannot be split among workers; fill in its Messages")
	case len(s.grid.Specs) >= 2*nodesPerSilentShard:
		s.notify(scheme.Name + " sent no message; if it never does, declare it Silent, and shards can run it faster")
	}
}
