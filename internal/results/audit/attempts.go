package audit

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// An attempt is a row of attempts.csv.
type attempt struct {
	allocation
	saved                  clock.Duration
	energy, lostWork, cost float64
	cause                  string
}

// An allocation is some cores of a node, held for a time.
type allocation struct {
	place      string
	node       clock.ActorID
	start, end clock.Time
	cores      [][2]int64
}

func (t *allocation) held() (cores int64) {
	for _, interval := range t.cores {
		cores += interval[1] - interval[0]
	}
	return cores
}

func (a *auditor) readAttempts() error {
	var last position
	err := a.stored.Each(results.AttemptsFile, func(r *results.Reader) {
		t := &attempt{
			allocation{r.Place(), a.grid.In(r, "node"), r.Time("start"), r.Time("end"), r.Cores("cores")},
			r.Duration("saved"), r.Number("energy"), r.Number("lost_work"), r.Number("cost"), r.Text("cause"),
		}
		a.checkOrder(r, &last, position{t.end, t.node})
		name := r.JobName()
		a.attempts = append(a.attempts, t)
		a.byJob[name] = append(a.byJob[name], t)
		a.jobs.end = max(a.jobs.end, t.end)
	})
	slices.SortStableFunc(a.attempts, func(x, y *attempt) int { return x.compare(&y.allocation) })
	return err
}

// compare orders executions as the rows are, by their ends and nodes. One that took no time comes after those that
// made room for it.
func (t *allocation) compare(o *allocation) int {
	instantLast := cmp.Compare(min(o.end-o.start, 1), min(t.end-t.start, 1))
	return cmp.Or(cmp.Compare(t.end, o.end), cmp.Compare(t.node, o.node), instantLast)
}

// checkAttemptCores checks the cores of the attempts that come no later than an execution. This merges the attempts
// with the jobs, in the order of ending that checkCores relies on.
func (a *auditor) checkAttemptCores(until *allocation) {
	for a.attemptsChecked < len(a.attempts) && a.attempts[a.attemptsChecked].compare(until) <= 0 {
		a.checkCores(&a.attempts[a.attemptsChecked].allocation)
		a.attemptsChecked++
	}
}

// A history sums up a job's attempts.
type history struct {
	end          clock.Time // the end of the last attempt, or the submission if there was none
	saved        clock.Duration
	work         float64 // what was saved, in seconds at speed 1
	energy, cost float64 // the energy is NaN if none was metered, and the cost if any had no price
	count        int64
	scripted     bool // whether any of them ran on a node whose speed changes
}

func (a *auditor) checkAttempts(r *results.Reader, j *job) history {
	h := history{end: j.submit, energy: math.NaN()}
	stated := r.Int("interruptions")
	for _, t := range a.byJob[j.name] {
		if t.start < j.submit || t.start < h.end && !a.hasCopies || t.end.Sub(t.start) < t.saved {
			a.times.failf(t.place, "the attempt begins before the job was waiting, or saved more than it ran")
		}
		cost := a.checkAttempt(j, t, &h)
		if a.hasCopies && h.count == stated {
			a.jobs.cost += cost // of a copy that ended after the job had its row
			continue
		}
		node := &a.grid.Nodes[t.node]
		h.end = t.end
		h.saved += t.saved
		h.work += float64(t.saved.Seconds() * node.Speed)
		h.energy = plus(h.energy, t.energy)
		h.cost += cost
		h.count++
		h.scripted = h.scripted || node.Scripted
	}
	delete(a.byJob, j.name)
	if stated != h.count {
		a.accounted.failf(r.Place(), "interruptions is %d, but %s has %d", stated, results.AttemptsFile, h.count)
	}
	return h
}

// checkAttempt checks the figures of one attempt, counts it, and returns its cost.
func (a *auditor) checkAttempt(j *job, t *attempt, before *history) float64 {
	place := func() string { return t.place }
	ran := t.end.Sub(t.start)
	node := &a.grid.Nodes[t.node]
	if t.held() < j.cores && !node.Shared {
		a.cores.failf(t.place, "the job asked for %d cores and held %d", j.cores, t.held())
	}
	busy := float64(float64(j.cores) * ran.Seconds())
	cost := float64(node.Price * float64(j.cores) * ran.Seconds())
	if node.Shared && t.lostWork >= 0 {
		busy = min(busy, t.lostWork) // the rest went to others on its core
	}
	lost := busy - float64(float64(j.cores)*t.saved.Seconds())
	a.figures.equal(place, "lost_work", t.lostWork, lost, 0)
	a.figures.equal(place, "cost", t.cost, cost, 0)
	if math.IsNaN(t.energy) != math.IsNaN(node.Energy) || t.energy < 0 {
		a.energy.failf(t.place, "the energy is negative, or does not go with the node's")
	} else if !math.IsNaN(t.energy) {
		a.attribute(j, t.node, t.energy)
		a.checkExecutionPower(j, &t.allocation, t.energy, 0)
	}
	if t.cause == nodes.ByOutage {
		a.chargeToOutage(t)
	}
	a.checkExecution(j, &t.allocation, before, busy)
	a.addToTimeline(before.end, t.start, t.end, j.cores)
	a.nodes[t.node].busy += busy
	a.jobs.lostWork += lost
	return cost
}

// plus adds two figures, and leaves out one that is NaN.
func plus(x, y float64) float64 {
	switch {
	case math.IsNaN(x):
		return y
	case math.IsNaN(y):
		return x
	}
	return x + y
}
