package results

import (
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/nodes"
)

const resourcesHeader = "node,resource,count,used_seconds,utilisation,lent_hours,borrowed_hours,energy,attributed_energy"

// A ResourceUse is how much the jobs held of one of the grid's named resources, interrupted executions included.
type ResourceUse struct {
	Name        string   `json:"name"`
	Count       int64    `json:"count"`        // on all nodes
	UsedSeconds float64  `json:"used_seconds"` // the number held times the time for which they were held
	Utilisation *float64 `json:"utilisation"`  // the share of the time of all of them, while their nodes were present
	LentHours   float64  `json:"lent_hours"`   // what guests held

	// These are part of the grid's energy. They are nil if the resource draws no power on any node.
	Energy           *float64 `json:"energy"`
	AttributedEnergy *float64 `json:"attributed_energy"` // what it drew while jobs held it
}

// resourceTotals is one node's use of one resource, in resource-seconds.
type resourceTotals struct {
	used, lent, borrowed float64
	offered              float64 // by the jobs that were submitted here and ran anywhere, at this node's speed
}

// resourcesOf returns a node's totals, in the order of the scenario's resources.
func (w *Writer) resourcesOf(node clock.ActorID) []resourceTotals {
	kinds := len(w.resourceNames)
	return w.resources[int(node)*kinds:][:kinds]
}

func (w *Writer) countResources(e *execution, needs *nodes.Needs) {
	here, origin := w.resourcesOf(e.node), w.resourcesOf(e.origin)
	for k := range here {
		held := float64(float64(needs[k]) * e.end.Sub(e.start).Seconds())
		here[k].used += held
		if e.node != e.origin {
			here[k].lent += held
			origin[k].borrowed += held
		}
	}
}

func (w *Writer) countOfferedResources(j *nodes.Job, atOrigin clock.Duration) {
	needs, origin := w.Grid.Specs[j.Origin].NeedsOf(j.Key), w.resourcesOf(j.Origin)
	for k := range origin {
		origin[k].offered += float64(float64(needs[k]) * atOrigin.Seconds())
	}
}

// writeResources writes no file unless the grid has named resources. A node has no row for one that it neither has nor
// has borrowed.
func (w *Writer) writeResources(final clock.Time) error {
	if len(w.resourceNames) == 0 {
		return nil
	}
	t, err := newTable(w.files, ResourcesFile, resourcesHeader)
	if err != nil {
		return err
	}
	for node := range clock.ActorID(len(w.nodes)) {
		for k, totals := range w.resourcesOf(node) {
			own := &w.Grid.Specs[node].Resources[k]
			if own.Count == 0 && totals.borrowed == 0 {
				continue
			}
			t.word(w.labels[node].name)
			t.word(escape(own.Name))
			t.integer(own.Count)
			t.decimal(totals.used)
			t.ratio(totals.used, float64(own.Count)*w.presentTime(node, final).Seconds())
			t.decimal(totals.lent / secondsPerHour)
			t.decimal(totals.borrowed / secondsPerHour)
			drawn, attributed := w.resourceEnergy(node, k, final)
			t.energy(own.Power.Busy > 0, drawn, attributed)
			if err := t.endRow(); err != nil {
				return err
			}
		}
	}
	return t.close()
}

// resourceEnergy returns what one resource of a node drew in all, and while jobs held it. Its power has only two levels,
// so this follows from its use.
func (w *Writer) resourceEnergy(node clock.ActorID, k int, final clock.Time) (total, attributed energy.Joules) {
	own, used := &w.Grid.Specs[node].Resources[k], w.resourcesOf(node)[k].used
	unused := float64(float64(own.Count)*w.poweredTime(node, final).Seconds()) - used
	attributed = energy.Joules(float64(own.Power.Busy) * used)
	return attributed + energy.Joules(float64(own.Power.Idle)*max(unused, 0)), attributed
}

func (w *Writer) summariseResources(final clock.Time) []ResourceUse {
	all := []ResourceUse{}
	for k, name := range w.resourceNames {
		use := ResourceUse{Name: name}
		var used, lent, available float64
		var drawn, attributed energy.Joules
		metered := false
		for node := range clock.ActorID(len(w.nodes)) {
			own, totals := &w.Grid.Specs[node].Resources[k], &w.resourcesOf(node)[k]
			use.Count += own.Count
			used += totals.used
			lent += totals.lent
			available += float64(float64(own.Count) * w.presentTime(node, final).Seconds())
			if own.Power.Busy > 0 {
				total, ofJobs := w.resourceEnergy(node, k, final)
				drawn += total
				attributed += ofJobs
				metered = true
			}
		}
		use.UsedSeconds = Rounded(used)
		use.Utilisation = ratio(used, available)
		use.LentHours = Rounded(lent / secondsPerHour)
		if metered {
			use.Energy = new(Rounded(float64(drawn)))
			use.AttributedEnergy = new(Rounded(float64(attributed)))
		}
		all = append(all, use)
	}
	return all
}

// writeNeeds writes what a job asked for as Slurm writes its trackable resources, such as "gpu=2,licence=1".
func (f *rowFormat) writeNeeds(t *table, j *nodes.Job) {
	if len(f.resourceNames) == 0 {
		t.empty(1)
		return
	}
	offset, listed := len(t.buffer), 0
	for k, count := range f.specs[j.Origin].NeedsOf(j.Key)[:len(f.resourceNames)] {
		if count == 0 {
			continue
		}
		if listed > 0 {
			t.buffer = append(t.buffer, ',')
		}
		t.buffer = append(append(t.buffer, f.resourceNames[k]...), '=')
		t.buffer = quantity.AppendInt(t.buffer, count)
		listed++
	}
	if listed == 1 && f.plainResourceNames { // the usual case, which is worth sparing an allocation
		t.buffer = append(t.buffer, ',')
		return
	}
	t.escapeFrom(offset)
}

// Needs returns what the job of a row of jobs.csv asked for, in the order of the grid's resources. It is nothing in the
// older folders of format 1, which lack the column.
func (g *Grid) Needs(r *Reader) (needs nodes.Needs) {
	if !r.Has("resources") {
		return needs
	}
	// The cell is read name by name, since a name may have a comma in it.
	rest := r.Text("resources")
	for k, name := range g.ResourceNames {
		after, named := strings.CutPrefix(rest, name+"=")
		digits, others, _ := strings.Cut(after, ",")
		if count, err := strconv.ParseUint(digits, 10, 40); named && err == nil {
			needs[k] = int64(count)
			rest = others
		}
	}
	if rest != "" {
		r.Failf("resources is %q, which is not a list of the scenario's resources in their order", r.Text("resources"))
	}
	return needs
}
