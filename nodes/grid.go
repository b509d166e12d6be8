package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

// A Route is the path of least latency between two nodes. Of equal paths it is the widest.
type Route struct {
	Latency   clock.Duration
	Bandwidth Bandwidth // of its narrowest link
}

// A Network answers questions about the links between nodes.
type Network interface {
	// Route returns the route between two different, connected nodes.
	Route(a, b clock.ActorID) Route
	// Within returns the other nodes at most so many hops away, in ascending order. Relays add no hops.
	Within(centre clock.ActorID, hops int) []clock.ActorID
	// Nearest returns the suitable other node of least latency, then of lowest number.
	Nearest(from clock.ActorID, suitable func(clock.ActorID) bool) (clock.ActorID, bool)
}

// A Grid is what every actor may know without being told: the nodes, the links, the brokers and the costs.
// The nodes are the actors numbered from 0, and the brokers follow them. Each shard has its own copy, so an
// agent or a broker must use only the one that it was given.
type Grid struct {
	Network
	Specs []*Spec // by node
	Kinds []*Spec // each distinct spec once
	Names []string
	Seed  uint64
	Began clock.Time // the first submission anywhere
	// LastSubmit is for the simulator, which sets it only if decisions take time. A scheme must not look ahead by it.
	LastSubmit clock.Time

	MigrationDelay  clock.Duration // of a link that has none of its own
	MigrationData   Bytes          // of a job that has none of its own
	MigrationEnergy energy.Joules  // for moving that much, at the sender
	Moves           Moves

	DecisionTime clock.Duration // what each brokering decision takes, on top of its Costs
	Costs        Costs          // what messages and decisions cost those who handle them
	RandomTies   bool           // whether equally good nodes are chosen at random, and not by their numbers
	BrokerAt     clock.ActorID  // the node beside which the first broker sits
	Objective    *Objective     // nil for the earliest completion
	Failures     *Failures      // nil if there are no outages
	Silent       bool           // for the simulator: whether the scheme has promised to send no message

	// LongBag is the estimate above which the results count a bag as long, or nil if the scenario gives none.
	LongBag *clock.Duration

	// Forecasts says whether that is set in the spec of some node, and Churns whether some node has a [Presence].
	Forecasts, Churns bool

	// OriginOf returns the node at which a job was submitted. It is nil unless some node has [Guests].
	OriginOf func(Key) clock.ActorID
	// OnDefer is for the simulator, which sets it only to explain a job. It is told of each offer that defers one.
	OnDefer func(now clock.Time, job Key, o Offer)
	// JobName returns the name by which users know a job.
	JobName func(Key) string
	// IsBag reports whether all of a node's jobs are submitted at one instant, as under the model "bag". It is for
	// checking a grid, and says nothing of whether they are tasks of a [Bag].
	IsBag func(node clock.ActorID) bool

	roster  *roster
	scratch *stepScratch
}

func (g *Grid) ensureScratch() *stepScratch {
	if g.scratch == nil {
		g.scratch = newStepScratch()
	}
	return g.scratch
}

// now returns the time of the step that is under way on this copy of the grid, or Began before the first.
func (g *Grid) now() clock.Time {
	if g.scratch == nil {
		return g.Began
	}
	return max(g.scratch.now, g.Began)
}

// CanHold reports whether any node can hold the job.
func (g *Grid) CanHold(r *Request) bool {
	return slices.ContainsFunc(g.Kinds, func(s *Spec) bool { return s.CanHold(r) })
}

// NearestHolder returns the nearest other node that can hold the job.
func (g *Grid) NearestHolder(from clock.ActorID, r *Request) (clock.ActorID, bool) {
	if !g.CanHold(r) {
		return 0, false // spares a search of the whole grid
	}
	return g.NearestFor(r.Key, from, func(id clock.ActorID) bool { return g.Specs[id].CanHold(r) })
}
