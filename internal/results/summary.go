package results

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/nodes"
)

const summaryFormat = 1

// Summary is summary.json. Times are seconds and energy is joules. A pointer is nil for a value
// that does not exist. Means cover the jobs that ran, killed ones included, less the warm-up and the
// cool-down.
type Summary struct {
	Format int       `json:"format"`
	Jobs   JobCounts `json:"jobs"`

	JobsMeasured int64 `json:"jobs_measured"`
	Measured     Span  `json:"measured"` // their submit times
	Saturated    bool  `json:"saturated"`

	Makespan               *float64 `json:"makespan"`
	Utilisation            *float64 `json:"utilisation"`
	MeanWait               *float64 `json:"mean_wait"`
	MeanTurnaround         *float64 `json:"mean_turnaround"`
	MeanBoundedSlowdown    *float64 `json:"mean_bounded_slowdown"`
	MeanSpeedup            *float64 `json:"mean_speedup"`
	AreaWeightedTurnaround *float64 `json:"area_weighted_turnaround"`
	JainIndex              *float64 `json:"jain_index"` // of the origins' mean bounded slowdowns

	Cost     *float64 `json:"cost"` // of all jobs; nil if any has used a node with no price
	MeanCost *float64 `json:"mean_cost"`
	Lost     Lost     `json:"lost"`
	Outages  *Outages `json:"outages"` // nil if the scenario has none

	Percentiles Distributions `json:"percentiles"`

	Migrations     int64            `json:"migrations"`
	JobsMigrated   int64            `json:"jobs_migrated"`
	Regrets        int64            `json:"regrets"`
	Withdrawals    int64            `json:"withdrawals"`
	Messages       int64            `json:"messages"`
	MessagesByType map[string]int64 `json:"messages_by_type"`
	BusiestActor   *Actor           `json:"busiest_actor"`

	Traits   *Traits            `json:"traits"`   // nil in the first folders of format 1
	Counters map[string]float64 `json:"counters"` // the scheme's own, each summed over its nodes and brokers
	Tables   map[string]int64   `json:"tables"`   // the scheme's own files, each with its number of rows

	Energy       Energy            `json:"energy"`
	Workloads    []WorkloadSummary `json:"workloads"`
	Notices      []string          `json:"notices"`
	Digest       string            `json:"digest"`
	NotRunDigest string            `json:"not_run_digest"` // equal for two runs of one workload if the same jobs did not run

	// These may differ between repeats, so they go into run.json.
	Engine  *Engine `json:"-"`
	Inputs  []Input `json:"-"`
	Workers int     `json:"-"`
}

// A Span includes both its ends. To is nil if it has no end.
type Span struct {
	From float64  `json:"from"`
	To   *float64 `json:"to"`
}

// Includes reports whether an instant is in the span.
func (s Span) Includes(t clock.Time) bool {
	return s.From <= t.Seconds() && (s.To == nil || t.Seconds() <= *s.To)
}

// JobCounts accounts for every job: Read is the sum of the others.
type JobCounts struct {
	Read       int64 `json:"read"`
	Skipped    int64 `json:"skipped"`
	Completed  int64 `json:"completed"`
	Killed     int64 `json:"killed"`
	Rejected   int64 `json:"rejected"`
	Failed     int64 `json:"failed"`
	Unfinished int64 `json:"unfinished"`
}

// An Actor is a node or the broker, with the messages that it sent and received.
type Actor struct {
	Name     string `json:"name"`
	Broker   bool   `json:"broker"`
	Messages uint64 `json:"messages"`
}

// Distributions gives percentiles, which are below the exact ones by at most RelativeError.
type Distributions struct {
	RelativeError   float64      `json:"relative_error"`
	Wait            *Percentiles `json:"wait"`
	Turnaround      *Percentiles `json:"turnaround"`
	BoundedSlowdown *Percentiles `json:"bounded_slowdown"`
}

// Percentiles describes one measure. Max is exact.
type Percentiles struct {
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
	P95 float64 `json:"p95"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

// WorkloadSummary is what became of one workload's input.
type WorkloadSummary struct {
	Name    string                  `json:"name"`
	Read    int64                   `json:"read"`
	Skipped int64                   `json:"skipped"`
	Records map[workload.Rule]int64 `json:"records"`
}

type jobTotals struct {
	ended, migrations, migrated int64
	byState                     [len(successAndState)]int64
	firstReason                 [len(successAndState)]string
	lost                        lostTotals
	cost, measuredCost          float64
	notForSale                  bool // a job has used a node with no price
	byWorkload                  []int64
	lastSubmit                  clock.Time
	notRun                      [16]byte

	turnaround, speedup, area, weightedTurnaround float64
	waits, turnarounds, slowdowns                 histogram
}

func (w *Writer) count(node clock.ActorID, o *nodes.Outcome, m *measures) {
	t := &w.totals
	t.ended, t.lastSubmit = t.ended+1, max(t.lastSubmit, o.Job.Submit)
	t.byState[o.State]++
	t.byWorkload[o.Job.Workload]++
	if t.byState[o.State] == 1 {
		t.firstReason[o.State] = o.Reason
	}
	t.cost, t.notForSale = t.cost+float64(m.cost), t.notForSale || m.notForSale
	if o.Job.Migrations > 0 {
		t.migrated++
	}
	if !o.State.Ran() {
		sum := sha256.Sum256(fmt.Append(nil, o.Job.Workload, o.Job.Position))
		subtle.XORBytes(t.notRun[:], t.notRun[:], sum[:len(t.notRun)]) // whatever their order
		return
	}
	area, turnaround := float64(float64(o.Job.Cores)*m.service.Seconds()), m.turnaround.Seconds()
	here, origin := &w.nodes[node], &w.nodes[o.Job.Origin]
	here.ranHere++
	if w.countEnergy(node, o.Job.Origin, o.Energy); w.Failures != nil {
		w.noteRecovery(node, o)
	}
	busy := float64(float64(o.Job.Cores) * (m.execution - o.Slowed).Seconds()) // its attempts have been counted
	here.busy += busy
	q := w.queue(node, o.Queue)
	if q != nil {
		q.ran, q.busy = q.ran+1, q.busy+busy
	}
	origin.offered += float64(float64(o.Job.Cores) * m.atOrigin.Seconds())
	origin.lastSubmit = max(origin.lastSubmit, o.Job.Submit)
	origin.trend.add(o.Job.Submit.Sub(w.Workloads.Began).Seconds(), m.wait.Seconds())
	if !m.measured {
		return
	}
	if q != nil {
		q.measured, q.wait, q.slowdown = q.measured+1, q.wait+m.wait.Seconds(), q.slowdown+m.slowdown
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
		Format: summaryFormat, Migrations: t.migrations, JobsMigrated: t.migrated, MessagesByType: stats.Messages,
		Jobs: JobCounts{
			Completed: t.byState[nodes.Completed], Killed: t.byState[nodes.Killed],
			Rejected: t.byState[nodes.Rejected], Failed: t.byState[nodes.Failed], Unfinished: t.byState[nodes.Unfinished],
		},
		Percentiles: Distributions{percentileError, t.waits.percentiles(), t.turnarounds.percentiles(), t.slowdowns.percentiles()},
		Energy:      w.energy(stats.Final), BusiestActor: w.busiest(), Traits: w.traits(),
	}
	if s.Measured.From = w.Measured.From.Seconds(); w.Measured.To != clock.Never {
		s.Measured.To = new(w.Measured.To.Seconds())
	}
	var cores, busy, wait, slowdown float64
	var fairness Fairness
	for i := range w.nodes {
		n := &w.nodes[i]
		s.Jobs.Read += n.Submitted
		fairness.Add(n.slowdown / float64(n.measured))
		s.Regrets, s.Withdrawals = s.Regrets+n.Regrets, s.Withdrawals+n.Withdrawals
		cores, busy, wait, slowdown = cores+float64(w.Grid.Specs[i].Capacity()), busy+n.busy, wait+n.wait, slowdown+n.slowdown
	}
	for _, n := range stats.Messages {
		s.Messages += n
	}
	for i, r := range w.Workloads.Readings {
		s.Jobs.Read, s.Jobs.Skipped = s.Jobs.Read+r.Skipped, s.Jobs.Skipped+r.Skipped
		s.Workloads = append(s.Workloads, WorkloadSummary{r.Name, r.Skipped + t.byWorkload[i], r.Skipped, r.Counts})
	}
	s.JainIndex, s.NotRunDigest = fairness.Index(), hex.EncodeToString(t.notRun[:])
	ran, makespan := float64(t.waits.count), w.window(stats.Final).Seconds()
	if s.JobsMeasured = t.waits.count; s.Jobs.Completed+s.Jobs.Killed > 0 {
		s.Makespan = new(makespan)
	}
	s.Utilisation, s.AreaWeightedTurnaround = ratio(busy, cores*makespan), ratio(t.weightedTurnaround, t.area)
	if !t.notForSale && slices.ContainsFunc(w.Grid.Specs, func(spec *nodes.Spec) bool { return spec.Price != nil }) {
		s.Cost, s.MeanCost = new(Rounded(t.cost)), ratio(t.measuredCost, ran)
	}
	if s.Lost = (Lost{Attempts: t.lost.attempts, Work: Rounded(t.lost.work)}); s.Energy.Total != nil {
		s.Lost.Energy = new(Rounded(t.lost.joules))
	}
	s.MeanWait, s.MeanTurnaround = ratio(wait, ran), ratio(t.turnaround, ran)
	s.MeanBoundedSlowdown, s.MeanSpeedup = ratio(slowdown, ran), ratio(t.speedup, ran)
	return s
}

func (w *Writer) busiest() (most *Actor) {
	consider := func(a Actor) {
		if a.Messages > 0 && (most == nil || a.Messages > most.Messages) {
			most = &a
		}
	}
	consider(w.broker)
	for i := range w.nodes {
		consider(Actor{w.Scenario.Names[i], false, w.nodes[i].Sent + w.nodes[i].Received})
	}
	return most
}

// Fairness works out Jain's index: 1 if all values are equal, 1/n if one has it all.
type Fairness struct {
	n, sum, squares float64
}

// Add passes over NaN.
func (f *Fairness) Add(x float64) {
	if !math.IsNaN(x) {
		f.n, f.sum, f.squares = f.n+1, f.sum+x, f.squares+float64(x*x)
	}
}

// Index is nil if there was no value.
func (f *Fairness) Index() *float64 { return ratio(f.sum*f.sum, f.n*f.squares) }

func ratio(sum, count float64) *float64 {
	if count == 0 {
		return nil
	}
	return new(Rounded(sum / count))
}

// Rounded keeps six decimals, as the tables do.
func Rounded(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// OrNaN returns NaN for a value that does not exist.
func OrNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}
