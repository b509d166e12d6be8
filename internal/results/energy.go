package results

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/nodes"
)

// Energy is that of the nodes that have a power model, over one window. It is partial if only some have.
type Energy struct {
	Total        *float64 `json:"total"`
	Attributed   *float64 `json:"attributed"`
	Unattributed *float64 `json:"unattributed"`
	From         *float64 `json:"from"`
	To           *float64 `json:"to"`
	RestingPower *float64 `json:"resting_power"` // watts, to which the hosts settle after the last job
	Partial      bool     `json:"partial"`

	// These add up to the unattributed energy.
	Idle      *float64 `json:"idle"`
	Asleep    *float64 `json:"asleep"`
	Switching *float64 `json:"switching"`
	Down      *float64 `json:"down"`
	Migration *float64 `json:"migration"`

	Facility *float64 `json:"facility"` // the total times each node's PUE
	// Each pair is nil unless every metered node has that series. The second is for a second at the resting power.
	Carbon        *float64 `json:"carbon"`
	RestingCarbon *float64 `json:"resting_carbon"`
	Cost          *float64 `json:"cost"`
	RestingCost   *float64 `json:"resting_cost"`

	Afterwards []Mark `json:"afterwards"` // nil if the resting rates hold from the last finish on
}

// A Series is one that may not cover the run.
type Series struct {
	Name string
	*energy.Series
}

// usage is the energy of some executions, and which of its figures exist.
type usage struct {
	energy.Job
	metered           bool // some node of theirs was
	noCarbon, noPrice bool // some node of theirs lacks that series
}

func (u *usage) add(spec *nodes.Spec, e energy.Job) {
	u.Job, u.metered = u.Plus(e), u.metered || spec.Power != nil
	u.noCarbon, u.noPrice = u.noCarbon || spec.Site.Carbon == nil, u.noPrice || spec.Site.Price == nil
}

func (u *usage) writeFootprint(t *table) {
	t.optional(u.metered && !u.noCarbon, float64(u.Carbon))
	t.optional(u.metered && !u.noPrice, float64(u.Cost))
}

// origin is what the jobs that were submitted at a node have used.
type origin struct {
	usage
	elsewhere energy.Joules
	unmetered bool // some ran where energy is not modelled
}

func (w *Writer) countEnergy(node, from clock.ActorID, e energy.Job) {
	spec, o := w.Grid.Specs[node], &w.nodes[from].origin
	if o.add(spec, e); node != from {
		o.elsewhere += e.Attributed
	}
	o.unmetered = o.unmetered || spec.Power == nil
}

const moreNodesHeader = "computing_energy,idle_energy,asleep_energy,switching_energy,down_energy,migration_energy,facility_energy,carbon,energy_cost," +
	"origin_energy,origin_energy_elsewhere,origin_carbon,origin_energy_cost"

func writeNodeEnergy(t *table, spec *nodes.Spec, n *nodeTotals) {
	e := &n.Energy
	t.energy(spec.Power != nil, e.Attributed, e.Idle, e.Asleep, e.Switching, e.Down, e.Migration, e.Total*energy.Joules(spec.Site.PUE))
	t.optional(spec.Site.Carbon != nil, float64(e.Carbon))
	t.optional(spec.Site.Price != nil, float64(e.Cost))
	o := n.origin
	if !o.metered && !o.unmetered { // none of its jobs ran
		o.add(spec, energy.Job{})
	}
	t.energy(o.metered && !o.unmetered, o.Attributed, o.elsewhere)
	o.writeFootprint(t)
}

func (w *Writer) energy(final clock.Time) Energy {
	var sum energy.Node
	var facility float64
	from, metered, known := w.Workloads.Began, 0, usage{}
	final = max(from, final)
	for i, spec := range w.Grid.Specs {
		if spec.Power == nil {
			continue
		}
		e := &w.nodes[i].Energy
		known.add(spec, energy.Job{})
		sum, metered, facility = sum.Plus(e), metered+1, facility+float64(float64(e.Total)*spec.Site.PUE)
	}
	if metered == 0 {
		return Energy{}
	}
	marks, resting := w.afterwards(final)
	joules := func(j energy.Joules) *float64 { return new(Rounded(float64(j))) }
	e := Energy{
		Total: joules(sum.Total), Attributed: joules(sum.Attributed), Unattributed: joules(sum.Unattributed),
		From: new(from.Seconds()), To: new(final.Seconds()), RestingPower: new(Rounded(resting[0])), Partial: metered < len(w.Grid.Specs),
		Idle: joules(sum.Idle), Asleep: joules(sum.Asleep), Switching: joules(sum.Switching), Down: joules(sum.Down), Migration: joules(sum.Migration),
		Facility: new(Rounded(facility)), Afterwards: marks,
	}
	if !known.noCarbon {
		e.Carbon, e.RestingCarbon = new(Rounded(float64(sum.Carbon))), &resting[1]
	}
	if !known.noPrice {
		e.Cost, e.RestingCost = new(Rounded(float64(sum.Cost))), &resting[2]
	}
	return e
}

func (w *Writer) notifyOfSeries(final clock.Time) {
	var told []string
	for _, s := range w.Series {
		if first := s.Steps[0].At; !slices.Contains(told, s.Name) && first > w.Workloads.Began {
			w.Notify(fmt.Sprintf("the series %s begins at %v, after the first submission; its first value holds until then", s.Name, first))
		}
		if last := s.Steps[len(s.Steps)-1].At; !slices.Contains(told, s.Name) && s.Period == 0 && last < final {
			w.Notify(fmt.Sprintf("the series %s ends at %v, before the run does; its last value holds from then on", s.Name, last))
		}
		told = append(told, s.Name)
	}
}
