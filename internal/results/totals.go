package results

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

type jobTotals struct {
	ended, migrated    int64
	rejectedAway       int64 // the jobs that a node other than their origin has rejected
	byState            [len(successAndState)]int64
	firstReason        [len(successAndState)]string
	lost               lostTotals
	cost, measuredCost float64
	unpriced           bool // whether any job has used a node with no price
	byWorkload         []int64
	lastSubmit         clock.Time
	notRun             [16]byte // the XOR of a hash of each job that did not run, so their order does not matter

	turnaround, speedup, area, weightedTurnaround float64
	waits, turnarounds, slowdowns                 histogram
}

// count adds a job that has ended to the totals of the grid, its nodes and its queue.
func (w *Writer) count(node clock.ActorID, o *nodes.Outcome, m *measures) {
	t := &w.totals
	t.ended++
	t.lastSubmit = max(t.lastSubmit, o.Job.Submit)
	t.byState[o.State]++
	t.byWorkload[o.Job.Workload]++
	if t.byState[o.State] == 1 {
		t.firstReason[o.State] = o.Reason
	}
	t.cost += float64(m.cost)
	t.unpriced = t.unpriced || m.unpriced
	if o.Job.Migrations > 0 {
		t.migrated++
	}
	if o.State == nodes.Rejected && node != o.Job.Origin {
		t.rejectedAway++
	}
	if !o.State.Ran() {
		sum := sha256.Sum256(fmt.Append(nil, o.Job.Workload, o.Job.Position))
		subtle.XORBytes(t.notRun[:], t.notRun[:], sum[:len(t.notRun)])
		return
	}
	area := float64(float64(o.Job.Cores) * m.service.Seconds())
	turnaround := m.turnaround.Seconds()
	here, origin := &w.nodes[node], &w.nodes[o.Job.Origin]
	here.ranHere++
	w.countEnergy(node, o.Job.Origin, o.Energy)
	w.countHoldings(&execution{
		job: o.Job.Key, node: node, origin: o.Job.Origin, start: o.Start, end: o.Finish,
		busy: o.Job.Cores, cores: o.Cores, slowed: o.Slowed,
	})
	if len(w.resources) > 0 {
		w.countOfferedResources(o.Job, m.atOrigin)
	}
	if w.Failures != nil {
		w.noteRecovery(node, o)
	}
	busy := float64(float64(o.Job.Cores) * (m.execution - o.Slowed).Seconds()) // its attempts have been counted
	here.busy += busy
	q := w.queue(node, o.Queue)
	if q != nil {
		q.ran++
		q.busy += busy
	}
	origin.offered += float64(float64(o.Job.Cores) * m.atOrigin.Seconds())
	origin.lastSubmit = max(origin.lastSubmit, o.Job.Submit)
	if !o.Job.InBag() { // The tasks of a bag wait alike, so they count as one.
		w.addToTrend(o.Job, m.wait)
	}
	if !m.measured {
		return
	}
	if q != nil {
		q.measured++
		q.wait += m.wait.Seconds()
		q.slowdown += m.slowdown
	}
	origin.measured++
	t.measuredCost += float64(m.cost)
	t.area += area
	origin.wait += m.wait.Seconds()
	origin.slowdown += m.slowdown
	t.turnaround += turnaround
	t.speedup += m.speedup
	t.weightedTurnaround += float64(area * turnaround)
	t.waits.add(m.wait.Seconds())
	t.turnarounds.add(turnaround)
	t.slowdowns.add(m.slowdown)
}

func (w *Writer) summarise(stats *clock.Stats) *Summary {
	t := &w.totals
	s := &Summary{
		Format: summaryFormat, Migrations: w.moves.count, JobsMigrated: t.migrated, MessagesByType: stats.Messages,
		Jobs: JobCounts{
			Completed: t.byState[nodes.Completed], Killed: t.byState[nodes.Killed],
			Rejected: t.byState[nodes.Rejected], Failed: t.byState[nodes.Failed],
			Unfinished: t.byState[nodes.Unfinished],
		},
		Percentiles: Distributions{
			RelativeError: percentileError, Wait: t.waits.percentiles(),
			Turnaround: t.turnarounds.percentiles(), BoundedSlowdown: t.slowdowns.percentiles(),
		},
		Energy: w.energy(stats.Final), BusiestActor: w.busiest(), Traits: w.traits(),
	}
	s.MaxBusyness, s.BusiestServer = w.maxBusyness()
	s.Measured.From = w.Measured.From.Seconds()
	if w.Measured.To != clock.Never {
		s.Measured.To = new(w.Measured.To.Seconds())
	}
	var busy, wait, slowdown float64
	var fairness Fairness
	for i := range w.nodes {
		n := &w.nodes[i]
		s.Jobs.Read += n.Submitted
		fairness.Add(n.slowdown / float64(n.measured))
		s.Regrets += n.Regrets
		s.Withdrawals += n.Withdrawals
		busy += n.busy
		wait += n.wait
		slowdown += n.slowdown
	}
	for _, n := range stats.Messages {
		s.Messages += n
	}
	for i, r := range w.Workloads.Readings {
		s.Jobs.Read += r.Skipped
		s.Jobs.Skipped += r.Skipped
		read := r.Skipped + t.byWorkload[i]
		s.Workloads = append(s.Workloads, WorkloadSummary{r.Name, read, r.Skipped, r.Counts, w.Workloads.HasDataIn(i)})
	}
	s.JainIndex = fairness.Index()
	s.NotRunDigest = hex.EncodeToString(t.notRun[:])
	s.JobsMeasured = t.waits.count
	measured := float64(s.JobsMeasured)
	makespan := w.window(stats.Final).Seconds()
	if s.Jobs.Completed+s.Jobs.Killed > 0 {
		s.Makespan = new(makespan)
	}
	s.Utilisation = ratio(busy, w.presentCoreSeconds(stats.Final))
	s.Resources = w.summariseResources(stats.Final)
	s.LentCoreHours, s.Loans = w.summariseLoans()
	s.AreaWeightedTurnaround = ratio(t.weightedTurnaround, t.area)
	if !t.unpriced && slices.ContainsFunc(w.Grid.Specs, func(spec *nodes.Spec) bool { return spec.Price != nil }) {
		s.Cost = new(Rounded(t.cost))
		s.MeanCost = ratio(t.measuredCost, measured)
	}
	s.Lost = Lost{Attempts: t.lost.attempts, Work: Rounded(t.lost.work)}
	if s.Energy.Total != nil {
		s.Lost.Energy = new(Rounded(t.lost.joules))
	}
	s.MeanWait = ratio(wait, measured)
	s.MeanTurnaround = ratio(t.turnaround, measured)
	s.MeanBoundedSlowdown = ratio(slowdown, measured)
	s.MeanSpeedup = ratio(t.speedup, measured)
	return s
}

func (w *Writer) busiest() (most *Actor) {
	consider := func(a Actor) {
		if a.Messages > 0 && (most == nil || a.Messages > most.Messages) {
			most = &a
		}
	}
	consider(w.busiestBroker)
	for i := range w.nodes {
		consider(Actor{w.Scenario.Names[i], false, w.nodes[i].Sent + w.nodes[i].Received})
	}
	return most
}
