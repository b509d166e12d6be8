package nodes

import (
	"iter"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/nodes/profile"
)

// An Objective has a job placed where it adds the least energy or carbon, among the nodes on which it would
// complete within an allowance of the earliest.
type Objective struct {
	Carbon    bool // whether it is carbon that counts, and not energy
	Allowance clock.Duration
}

// Reconsider replaces the earliest offer for a job by the best under the grid's objective. Home is the
// offer of its holder. A job that has a reservation is never put off beyond that, so allowances do not add up.
// Ties go to the holder, then to the earliest offer, then in the order of the others, or by their
// [Grid.TieRank] if the grid has RandomTies.
func (g *Grid) Reconsider(
	best *Offer, home Offer, reserved bool, r *Request, holder clock.ActorID, leaves clock.Time,
	others iter.Seq2[clock.ActorID, profile.Profile],
) {
	latest := best.Finish.Add(g.Objective.Allowance)
	if reserved {
		latest = min(latest, home.Finish)
	}
	least := g.footprint(best, r, holder, leaves)
	if home.Finish <= latest {
		if b := g.footprint(&home, r, holder, leaves); b <= least {
			*best, least = home, b
		}
	}
	byRank := false // whether the best offer can lose a tie
	for id, free := range others {
		offer := Offer{Finish: latest + 1}
		if id == holder || !g.Improve(&offer, r, holder, leaves, id, free) {
			continue
		}
		// Rounding must not send a job to and fro between equals.
		const tolerance = 1e-9
		switch b := g.footprint(&offer, r, holder, leaves); {
		case b < float64(least*(1-tolerance)):
			*best, least = offer, b
			byRank = g.RandomTies
		case byRank && b <= float64(least*(1+tolerance)) && g.TieRank(r.Key, id) < g.TieRank(r.Key, best.Node):
			*best = offer
		}
	}
}

// footprint estimates what a job adds by taking an offer: its cores' share of the power above the hosts' resting
// power, and its migration. The scale is that of joules or of grams.
func (g *Grid) footprint(o *Offer, r *Request, holder clock.ActorID, leaves clock.Time) float64 {
	weigh := func(s *Spec, j energy.Joules, from, to clock.Time) float64 {
		if g.Objective.Carbon {
			return float64(float64(j) * s.Site.PUE * s.Site.Carbon.Mean(from, max(to, from+1)))
		}
		return float64(float64(j) * s.Site.PUE)
	}
	spec := g.Specs[o.Node]
	state, _ := spec.stateAt(o.Start)
	watts := (state.Power.Full - spec.resting(o.Start)).Times(r.Cores) / energy.Watts(spec.Cores)
	lasts := spec.lasts(o.Start, r.Estimate)
	footprint := weigh(spec, watts.Over(lasts), o.Start, o.Start.Add(lasts))
	if o.Node != holder {
		footprint += weigh(g.Specs[holder], g.MigrationEnergy, leaves, leaves)
	}
	return footprint
}
