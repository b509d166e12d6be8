package results

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/nodes"
)

// Energy is what the nodes that have a power model used, in joules, from the first submission to the last finish.
// Every figure is nil if no node has a power model.
type Energy struct {
	Total        *float64 `json:"total"`
	Attributed   *float64 `json:"attributed"`    // the sum of the jobs' shares
	Unattributed *float64 `json:"unattributed"`  // the rest of the total
	From         *float64 `json:"from"`          // the first submission, in seconds
	To           *float64 `json:"to"`            // the last finish, in seconds
	RestingPower *float64 `json:"resting_power"` // watts, to which the hosts settle after the last job
	Partial      bool     `json:"partial"`       // whether only some of the nodes have a power model

	// These add up to the unattributed energy.
	Idle      *float64 `json:"idle"`
	Asleep    *float64 `json:"asleep"`
	Switching *float64 `json:"switching"` // of hosts that were booting or shutting down
	Down      *float64 `json:"down"`      // of nodes in an outage
	Migration *float64 `json:"migration"` // of moving jobs' data

	Facility *float64 `json:"facility"` // the sum of each node's total times its PUE

	// Carbon and Cost are nil unless every node with a power model has a series of carbon intensity, or of
	// electricity prices. RestingCarbon and RestingCost are those of one second at the resting power.
	Carbon        *float64 `json:"carbon"`
	RestingCarbon *float64 `json:"resting_carbon"`
	Cost          *float64 `json:"cost"`
	RestingCost   *float64 `json:"resting_cost"`

	// Afterwards is what the idle grid would go on to use. It is nil if the resting rates hold from the last finish.
	Afterwards []Mark `json:"afterwards"`
}

// A Series is a series of carbon intensity or prices, with the name to use in a notice if it does not cover the run.
type Series struct {
	Name string
	*energy.Series
}

// usage is the energy of some executions, and which of its figures exist.
type usage struct {
	energy.Job
	metered           bool // whether any of them ran on a node with a power model
	noCarbon, noPrice bool // whether any of them ran on a node that lacks that series
}

func (u *usage) add(spec *nodes.Spec, e energy.Job) {
	u.Job = u.Plus(e)
	u.metered = u.metered || spec.Power != nil
	u.noCarbon = u.noCarbon || spec.Site.Carbon == nil
	u.noPrice = u.noPrice || spec.Site.Price == nil
}

func (u *usage) writeFootprint(t *table) {
	t.optional(u.metered && !u.noCarbon, float64(u.Carbon))
	t.optional(u.metered && !u.noPrice, float64(u.Cost))
}

// originUsage is what the jobs that were submitted at a node have used.
type originUsage struct {
	usage
	elsewhere energy.Joules // the part that they used on other nodes
	unmetered bool          // whether any of them ran on a node with no power model
}

func (w *Writer) countEnergy(node, from clock.ActorID, e energy.Job) {
	spec, o := w.Grid.Specs[node], &w.nodes[from].origin
	o.add(spec, e)
	if node != from {
		o.elsewhere += e.Attributed
	}
	o.unmetered = o.unmetered || spec.Power == nil
}

const moreNodesHeader = "computing_energy,idle_energy,asleep_energy,switching_energy,down_energy,migration_energy," +
	"facility_energy,carbon,energy_cost," +
	"origin_energy,origin_energy_elsewhere,origin_carbon,origin_energy_cost"

func writeNodeEnergy(t *table, spec *nodes.Spec, n *nodeTotals) {
	e := &n.Energy
	facility := e.Total * energy.Joules(spec.Site.PUE)
	t.energy(spec.Power != nil, e.Attributed, e.Idle, e.Asleep, e.Switching, e.Down, e.Migration, facility)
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
	var known usage // only its flags are used, to tell which series the nodes lack
	metered := 0
	from := w.Workloads.Began
	final = max(from, final)
	for i, spec := range w.Grid.Specs {
		if spec.Power == nil {
			continue
		}
		e := &w.nodes[i].Energy
		known.add(spec, energy.Job{})
		sum = sum.Plus(e)
		metered++
		facility += float64(float64(e.Total) * spec.Site.PUE)
	}
	if metered == 0 {
		return Energy{}
	}
	marks, resting := w.afterwards(final)
	joules := func(j energy.Joules) *float64 { return new(Rounded(float64(j))) }
	e := Energy{
		Total: joules(sum.Total), Attributed: joules(sum.Attributed), Unattributed: joules(sum.Unattributed),
		From: new(from.Seconds()), To: new(final.Seconds()),
		RestingPower: new(Rounded(resting[0])), Partial: metered < len(w.Grid.Specs),
		Idle: joules(sum.Idle), Asleep: joules(sum.Asleep), Switching: joules(sum.Switching),
		Down: joules(sum.Down), Migration: joules(sum.Migration),
		Facility: new(Rounded(facility)), Afterwards: marks,
	}
	if !known.noCarbon {
		e.Carbon = new(Rounded(float64(sum.Carbon)))
		e.RestingCarbon = &resting[1]
	}
	if !known.noPrice {
		e.Cost = new(Rounded(float64(sum.Cost)))
		e.RestingCost = &resting[2]
	}
	return e
}

// notifyOfSeries gives a notice for each series that begins after the run does, or ends before it.
func (w *Writer) notifyOfSeries(final clock.Time) {
	var seen []string
	for _, s := range w.Series {
		if slices.Contains(seen, s.Name) {
			continue
		}
		if first := s.Steps[0].At; first > w.Workloads.Began {
			w.Notify(fmt.Sprintf("the series %s begins at %v, after the first submission; "+
				"its first value holds until then", s.Name, first))
		}
		if last := s.Steps[len(s.Steps)-1].At; s.Period == 0 && last < final {
			w.Notify(fmt.Sprintf("the series %s ends at %v, before the run does; "+
				"its last value holds from then on", s.Name, last))
		}
		seen = append(seen, s.Name)
	}
}
