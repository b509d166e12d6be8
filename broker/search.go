package broker

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/gain"
	"github.com/gridweave/gridweave/nodes"
)

// A search finds the node on which a job would complete first, with the ties of [nodes.View.ImproveOrTie].
//
// It goes outward from the job's holder, and stops where even an empty node of the fastest kind would be too far away
// to win. While all the nodes that it finds are busy, that bound stays far off. A plain pass over the candidates costs
// less for each node, so the search turns to that after trying a share of their number.
//
// It keeps nothing for each node, so every broker of a run can have its own.
type search struct {
	grid   *nodes.Grid
	free   func(clock.ActorID) *nodes.Forecast // what a node has free, as the broker sees it
	kinds  []*nodes.Spec                       // the fastest first
	widest func(clock.ActorID) nodes.Bandwidth // no route from the node is wider
	visit  func(clock.ActorID) bool            // tryOutward, bound once so that a search allocates nothing

	// The rest belongs to the search that is under way.
	query
	best     nodes.Offer
	soonest  clock.Time     // the job can be at none of the untried nodes any earlier
	sending  clock.Duration // the least that a migration takes besides its latency
	shortest clock.Duration // the job's least length on any node
	budget   int            // how many more nodes to try on the way outward
	settled  bool           // whether no untried node can win
}

// A query asks where a job would complete first.
type query struct {
	job      *nodes.Request
	holder   clock.ActorID
	leaves   clock.Time               // when the job can leave its holder
	excluded func(clock.ActorID) bool // whether a node is not to get the job; nil if every node may

	// These are for choose.
	placed  bool            // whether the job has a place already
	minGain *clock.Duration // as in the settings
}

func (q *query) excludes(node clock.ActorID) bool { return q.excluded != nil && q.excluded(node) }

// A widestLinker is a network that can bound the bandwidth of the routes from a node, as the built-in ones can.
type widestLinker interface {
	WidestLink(from clock.ActorID) nodes.Bandwidth
}

// outwardShare is how many candidates it takes for a search to try one node on the way outward.
const outwardShare = 32

func newSearch(grid *nodes.Grid, free func(clock.ActorID) *nodes.Forecast) *search {
	s := &search{grid: grid, free: free, kinds: slices.Clone(grid.Kinds)}
	slices.SortStableFunc(s.kinds, func(a, b *nodes.Spec) int { return cmp.Compare(b.Speed, a.Speed) })
	s.widest = func(clock.ActorID) nodes.Bandwidth { return math.MaxInt64 }
	if network, ok := grid.Network.(widestLinker); ok {
		s.widest = network.WidestLink
	}
	s.visit = s.tryOutward
	return s
}

// choose is improve with the least gain for a move and the grid's objective. Under an objective every node is a candidate.
func (s *search) choose(home nodes.Offer, q query, candidates []clock.ActorID) nodes.Offer {
	finishAtHome := home.Finish
	if q.placed || s.grid.Objective == nil {
		home.Finish = gain.ToBeat(home.Finish, gain.Least(q.minGain, s.grid.Specs[q.holder], q.job))
	}
	best := s.improve(home, q, candidates)
	if s.grid.Objective != nil && best.Finish != clock.Never {
		choice := nodes.Choice{Job: q.job, Holder: q.holder, Leaves: q.leaves, Home: home, Earliest: best, Placed: q.placed}
		best = s.grid.Greenest(&choice, s.views)
	}
	if best.Node == home.Node && best.Finish == home.Finish {
		best.Finish = finishAtHome
	}
	return best
}

// views yields those of the nodes that may get the job.
func (s *search) views(yield func(nodes.View) bool) {
	for node := range s.grid.Broker() {
		if !s.excludes(node) && !yield(s.grid.View(node, s.free(node))) {
			return
		}
	}
}

// improve returns the best of the holder's offer and those of the other nodes. The candidates, in any order, must
// include every node that could beat the holder's offer and is not excluded: the search may try the others too.
func (s *search) improve(home nodes.Offer, q query, candidates []clock.ActorID) nodes.Offer {
	s.query = q
	s.best = home
	s.sending = s.grid.LeastTransit(q.job, s.widest(q.holder))
	s.soonest = q.leaves.Add(s.sending)
	s.budget = len(candidates) / outwardShare
	if s.budget == 0 || !s.goOutward() {
		s.try(candidates...)
	}
	return s.best
}

// goOutward tries the nearest nodes, and reports whether that has settled the search.
func (s *search) goOutward() bool {
	s.shortest = s.shortestLength()
	if s.best.Finish <= s.leaves.Add(s.sending+s.shortest) {
		return true
	}
	_, stopped := s.grid.Nearest(s.holder, s.visit)
	return !stopped || s.settled
}

func (s *search) shortestLength() clock.Duration {
	shortest := clock.Forever
	for _, kind := range s.kinds {
		if kind.Scaled(s.job.Estimate) >= shortest {
			break
		}
		if kind.CanHold(s.job) {
			shortest = min(shortest, kind.Length(s.job))
		}
	}
	return shortest
}

// tryOutward tries the next nearest node, and reports whether to go no farther.
func (s *search) tryOutward(node clock.ActorID) bool {
	s.soonest = s.leaves.Add(s.grid.Route(s.holder, node).Latency + s.sending)
	s.try(node)
	bound := s.soonest.Add(s.shortest)
	// Only a node that is just as far away as this one could still tie at the bound, and it has a higher number.
	winsTies := s.best.Node == s.holder || !s.grid.RandomTies && s.best.Node <= node
	s.settled = s.best.Finish < bound || s.best.Finish == bound && winsTies
	s.budget--
	return s.settled || s.budget == 0
}

// try asks some nodes for offers. Most lose even if the job is there at the soonest, which is cheap to see.
func (s *search) try(candidates ...clock.ActorID) {
	var (
		kind   *nodes.Spec
		held   int
		length clock.Duration
	)
	for _, node := range candidates {
		if spec := s.grid.Specs[node]; spec != kind {
			kind, held, length = spec, spec.Held(s.job), spec.Length(s.job)
		}
		if held > kind.Capacity() || node == s.holder {
			continue
		}
		free, limit := s.free(node), s.best.Finish.Add(-length)+1
		if free.Free.Earliest(s.soonest, limit, length, held) < limit && !s.excludes(node) {
			s.grid.View(node, free).ImproveOrTie(&s.best, s.job, s.holder, s.leaves)
		}
	}
}
