package nodes

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/nodes/profile"
)

// An Objective has a job placed where it adds the least energy, carbon or cost, among the nodes on which it would
// complete within an allowance of the earliest.
type Objective struct {
	Carbon    bool // whether it is carbon that counts, and not energy
	Allowance clock.Duration
	Price     bool // whether it is the price of the electricity that counts
	Defer     bool // whether a job may also start later than it could; only with Carbon or Price
}

// Defers reports whether the grid's objective may have a job start later than it could.
func (g *Grid) Defers() bool { return g.Objective != nil && g.Objective.Defer }

// series returns what a site's energy is weighed by, or nil.
func (o *Objective) series(site *energy.Site) *energy.Series {
	switch {
	case o.Carbon:
		return site.Carbon
	case o.Price:
		return site.Price
	}
	return nil
}

// A Choice is a job for which the earliest offer has been found, and is now to be weighed by the grid's objective.
type Choice struct {
	Job    *Request
	Holder clock.ActorID
	Leaves clock.Time // when the job can leave its holder

	Home, Earliest Offer // the holder's offer, and the earliest of all
	// Placed says that the job has been given a place before. It is then never put off beyond that, so that
	// allowances do not add up.
	Placed bool
}

// Greenest returns the best offer under the grid's objective. Ties go to the holder, then to the earliest offer, then in
// the order of the views, or by their [Grid.TieRank] if the grid has RandomTies.
//
// Under [Objective.Defer] a job that has not been placed may get a later start, if that is strictly better. The views
// must then include the holder's, and the job must be kept from starting until the offer's Ready.
func (g *Grid) Greenest(c *Choice, views iter.Seq[View]) Offer {
	latest := c.Earliest.Finish.Add(g.Objective.Allowance)
	if c.Placed {
		latest = min(latest, c.Home.Finish)
	}
	best, least := c.Earliest, g.footprint(c, &c.Earliest)
	if c.Home.Finish <= latest {
		if b := g.footprint(c, &c.Home); b <= least {
			best, least = c.Home, b
		}
	}
	byRank := false // whether the best offer can lose a tie
	consider := func(offer Offer) {
		switch b := g.footprint(c, &offer); {
		case isLess(b, least):
			best, least = offer, b
			byRank = g.RandomTies && offer.Node != c.Holder
		case byRank && !isLess(least, b) && g.TieRank(c.Job.Key, offer.Node) < g.TieRank(c.Job.Key, best.Node):
			best = offer
		}
	}
	var deferred []Offer
	for v := range views {
		offer := Offer{Finish: latest + 1}
		if v.node == c.Holder {
			offer = c.Home
		} else if v.Improve(&offer, c.Job, c.Holder, c.Leaves) {
			consider(offer)
		}
		if offer.Finish <= latest && g.Objective.Defer && !c.Placed {
			deferred = append(deferred, v.laterOffers(c, offer, latest)...)
		}
	}
	byRank = false // A job is never kept waiting for an equal footprint.
	undeferred := best
	slices.SortStableFunc(deferred, c.compareDeferred)
	for _, offer := range deferred {
		byRank = byRank && offer.Start == best.Start
		consider(offer)
	}
	if best != undeferred && g.OnDefer != nil {
		g.OnDefer(g.now(), c.Job.Key, best)
	}
	return best
}

// compareDeferred puts the earlier start first, and then the holder's offer.
func (c *Choice) compareDeferred(a, b Offer) int {
	isAway := func(o Offer) int {
		if o.Node == c.Holder {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(isAway(a), isAway(b)))
}

// isLess allows for rounding, which must not send a job to and fro between equals. Prices may be negative.
func isLess(a, b float64) bool {
	const tolerance = 1e-9
	return a < min(float64(b*(1-tolerance)), float64(b*(1+tolerance)))
}

// laterOffers returns the offers after a node's first among which the best must be. The footprint changes evenly with
// the start, except where the job's start or end meets a step of the series. So the best start is at such a point, or at
// an end of a span of possible starts.
func (v View) laterOffers(c *Choice, first Offer, latest clock.Time) (offers []Offer) {
	r, spec, length := c.Job, v.grid.Specs[v.node], first.Length()
	// The time that a job must wait anyway counts too. It may be waiting for deferred jobs, and allowances would add up.
	last := min(latest.Add(-length), c.Leaves.Add(v.grid.Objective.Allowance))
	if spec.Presence != nil {
		last = min(last, spec.Presence.Leaves-1)
	}
	starts := []clock.Time{last}
	series, lasts := v.grid.Objective.series(&spec.Site), spec.lasts(first.Start, r.Estimate)
	for _, step := series.At(first.Start); step <= latest; _, step = series.At(step) {
		starts = append(starts, step, step.Add(-lasts))
	}
	for _, free := range append([]profile.Profile{v.forecast.Free}, v.forecast.Pools...) {
		for _, step := range free {
			starts = append(starts, step.At, step.At.Add(-length))
		}
	}
	slices.Sort(starts)
	for _, start := range slices.Compact(starts) {
		offer := Offer{v.node, start, start, start.Add(length), first.Held}
		if first.Start < start && start <= last && v.HasRoom(r.Key, &offer) {
			offers = append(offers, offer)
		}
	}
	return offers
}

// footprint estimates what a job adds by taking an offer: its cores' share of the power above the hosts' resting
// power, the same for its named resources, and its migration. It is in proportion to joules, grams or money.
func (g *Grid) footprint(c *Choice, o *Offer) float64 {
	weigh := func(s *Spec, j energy.Joules, from, to clock.Time) float64 {
		if series := g.Objective.series(&s.Site); series != nil {
			return float64(float64(j) * s.Site.PUE * series.Mean(from, max(to, from+1)))
		}
		return float64(float64(j) * s.Site.PUE)
	}
	spec := g.Specs[o.Node]
	state, _ := spec.stateAt(o.Start)
	watts := (state.Power.Full - spec.resting(o.Start)).Times(c.Job.Cores) / energy.Watts(spec.Cores)
	resources := spec.drawOf(c.Job.Key)
	watts += resources.Busy - resources.Idle
	lasts := spec.lasts(o.Start, c.Job.Estimate)
	footprint := weigh(spec, watts.Over(lasts), o.Start, o.Start.Add(lasts))
	if o.Node != c.Holder {
		footprint += weigh(g.Specs[c.Holder], g.migrationEnergy(c.Job), c.Leaves, c.Leaves)
	}
	return footprint
}
