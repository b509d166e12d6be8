package results

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/outage"
	"github.com/gridweave/gridweave/nodes"
)

// A Use is energy, its carbon and its cost, in that order. It holds either amounts or rates per second.
type Use [3]float64

// plus returns u + other x times.
func (u Use) plus(other Use, times float64) Use {
	for i := range u {
		u[i] += float64(other[i] * times)
	}
	return u
}

// A Mark is what the idle grid would use from the last finish up to a time.
type Mark struct {
	Time float64 `json:"time"`
	Use  Use     `json:"use"`
}

// Until returns what the grid uses up to a time after its last finish. A figure is NaN if it does not exist.
func (e *Energy) Until(end float64) Use {
	last := Mark{Time: *e.To}
	rate := Use{*e.RestingPower, OrNaN(e.RestingCarbon), OrNaN(e.RestingCost)}
	for _, m := range e.Afterwards {
		if m.Time >= end {
			rate = Use{}.plus(m.Use.plus(last.Use, -1), 1/(m.Time-last.Time))
			break
		}
		last = m
	}
	return Use{*e.Total, OrNaN(e.Carbon), OrNaN(e.Cost)}.plus(last.Use, 1).plus(rate, end-last.Time)
}

// afterwards works out what the idle grid would use after the last finish, so that runs which end at different
// times can be compared over one window. The rates are not constant, because hosts go on falling asleep, and states
// and tariffs go on changing. It looks ahead by the length of the run, and by at least a day. It also returns the
// rates after the last change.
func (w *Writer) afterwards(final clock.Time) (marks []Mark, rate Use) {
	horizon := final.Add(max(w.window(final), clock.Day))
	changes := map[clock.Time]Use{}
	for first := 0; first < len(w.Grid.Specs); {
		spec := w.Grid.Specs[first]
		var steps []nodes.PowerStep
		for ; first < len(w.Grid.Specs) && w.Grid.Specs[first] == spec; first++ {
			steps = w.addSteps(steps, clock.ActorID(first), final)
		}
		slices.SortStableFunc(steps, func(a, b nodes.PowerStep) int { return cmp.Compare(a.At, b.At) })
		addRates(changes, &spec.Site, steps, horizon)
	}
	// The first changes are all kept, since runs mostly end close together, and the later ones are thinned.
	const mostMarks = 100
	times := slices.Sorted(maps.Keys(changes))
	var sum Use
	for i, t := range times {
		if i > 0 {
			sum = sum.plus(rate, t.Sub(times[i-1]).Seconds())
		}
		rate = rate.plus(changes[t], 1)
		if i > 0 && (i <= mostMarks || (len(times)-1-i)%(1+len(times)/mostMarks) == 0) {
			marks = append(marks, Mark{t.Seconds(), Use{Rounded(sum[0]), Rounded(sum[1]), Rounded(sum[2])}})
		}
	}
	return marks, rate
}

// addSteps adds a node's changes in power, from the last finish on, to those of its group.
func (w *Writer) addSteps(steps []nodes.PowerStep, node clock.ActorID, final clock.Time) []nodes.PowerStep {
	spec, own := w.Grid.Specs[node], w.nodes[node].Afterwards
	switch {
	case spec.Power == nil:
		return steps
	case w.Failures != nil && w.Failures.Of(outage.Actor(node)).ForGood <= final:
		own = whilePresent(spec, spec.Down.Times(spec.Hosts), final)
	case own == nil:
		own = []nodes.PowerStep{{At: final, Change: spec.Power.Idle.Times(spec.Hosts)}}
	}
	if len(steps) == 0 {
		return append(steps, own...)
	}
	steps[0].Change += own[0].Change // both are at the last finish
	return append(steps, own[1:]...)
}

// whilePresent returns the steps of a node that draws one power whenever it is in the grid, from the last finish on.
func whilePresent(spec *nodes.Spec, watts energy.Watts, final clock.Time) []nodes.PowerStep {
	p := cmp.Or(spec.Presence, &nodes.Presence{Leaves: clock.Never})
	if p.Leaves <= final {
		return []nodes.PowerStep{{At: final}}
	}
	steps := []nodes.PowerStep{{At: final, Change: watts}}
	if p.Joins > final {
		steps = []nodes.PowerStep{{At: final}, {At: p.Joins, Change: watts}}
	}
	if p.Leaves != clock.Never {
		steps = append(steps, nodes.PowerStep{At: p.Leaves, Change: -watts})
	}
	return steps
}

// addRates adds the changes in the rates of some nodes of one site.
func addRates(changes map[clock.Time]Use, site *energy.Site, steps []nodes.PowerStep, horizon clock.Time) {
	if len(steps) == 0 {
		return
	}
	var watts energy.Watts
	var before Use
	for t := steps[0].At; t <= horizon; {
		for ; len(steps) > 0 && steps[0].At == t; steps = steps[1:] {
			watts += steps[0].Change
		}
		tariff, until := site.Tariff(t)
		footprint := tariff.Of(watts.Over(clock.Second))
		rate := Use{float64(watts), float64(footprint.Carbon), float64(footprint.Cost)}
		changes[t] = changes[t].plus(rate.plus(before, -1), 1)
		before = rate
		t = until
		if len(steps) > 0 {
			t = min(t, steps[0].At)
		}
	}
}
