package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/workload"
)

const summaryFormat = 1

// Summary is summary.json. Times are seconds and energy is joules. A pointer is nil for a value
// that does not exist. Means cover the jobs that ran, killed ones included, less the warm-up and the
// cool-down.
type Summary struct {
	Format int       `json:"format"` // the version of the file's layout
	Jobs   JobCounts `json:"jobs"`

	JobsMeasured int64 `json:"jobs_measured"` // how many jobs the means cover
	Measured     Span  `json:"measured"`      // the submit times that the means cover
	Saturated    bool  `json:"saturated"`     // whether queues kept growing, so that waits depend on the run's length

	Makespan       *float64 `json:"makespan"`        // from the first submission to the last finish
	Utilisation    *float64 `json:"utilisation"`     // the busy share of the cores' time, while their nodes were present
	MeanWait       *float64 `json:"mean_wait"`       // from submission to start
	MeanTurnaround *float64 `json:"mean_turnaround"` // from submission to finish

	// A job's bounded slowdown is its turnaround over its service time, and at least 1. A service time below the
	// scenario's slowdown bound counts as that bound.
	MeanBoundedSlowdown *float64 `json:"mean_bounded_slowdown"`
	// A job's speedup is the time that it would have run on its origin, over its turnaround.
	MeanSpeedup *float64 `json:"mean_speedup"`
	// AreaWeightedTurnaround is the mean turnaround, with each job weighted by its cores times its service time.
	AreaWeightedTurnaround *float64 `json:"area_weighted_turnaround"`
	// JainIndex is the fairness of the origins' mean bounded slowdowns: 1 if they are all equal.
	JainIndex *float64 `json:"jain_index"`

	Cost     *float64 `json:"cost"`      // what all jobs paid for cores; nil if any has used a node with no price
	MeanCost *float64 `json:"mean_cost"` // nil if Cost is
	Lost     Lost     `json:"lost"`      // the work of interrupted executions
	Outages  *Outages `json:"outages"`   // nil if the scenario has none

	// These are nil in the older folders of format 1.
	Resources     []ResourceUse `json:"resources"`
	LentCoreHours *float64      `json:"lent_core_hours"` // what jobs held on other nodes than their origins
	Network       *Network      `json:"network"`

	Loans []Loan `json:"-"` // by node, as in nodes.csv; nil if no guest ran

	Percentiles Distributions `json:"percentiles"`
	Bags        *Bags         `json:"bags"` // nil if the scenario has none

	Migrations     int64            `json:"migrations"`    // moves from one node to another
	JobsMigrated   int64            `json:"jobs_migrated"` // jobs that moved at least once
	Regrets        int64            `json:"regrets"`       // moves that came out later than their plan promised
	Withdrawals    int64            `json:"withdrawals"`   // holds that were called off
	Messages       int64            `json:"messages"`
	MessagesByType map[string]int64 `json:"messages_by_type"`
	BusiestActor   *Actor           `json:"busiest_actor"` // by messages sent and received; nil if there were none

	// MaxBusyness is the greatest share of the time from the first submission to the last that any node or broker
	// spent on messages and decisions. It is 0 if they cost nothing, and nil if they do but that time is 0.
	MaxBusyness   *float64 `json:"max_busyness"`
	BusiestServer *Server  `json:"busiest_server"` // whose that is; nil unless some node or broker worked in that time

	Traits   *Traits            `json:"traits"`   // nil in the first folders of format 1
	Counters map[string]float64 `json:"counters"` // the scheme's own, each summed over its nodes and brokers
	Tables   map[string]int64   `json:"tables"`   // the scheme's own files, each with its number of rows

	Energy    Energy            `json:"energy"`
	Workloads []WorkloadSummary `json:"workloads"`
	Notices   []string          `json:"notices"` // what the user was told about the inputs and the run

	// Digest is a SHA-256 of jobs.csv, nodes.csv and migrations.csv. It is the same whenever a run is repeated.
	Digest string `json:"digest"`
	// NotRunDigest is equal for two runs of one workload if the same jobs did not run.
	NotRunDigest string `json:"not_run_digest"`

	// These may differ between repeats, so they go into run.json.
	Engine  *Engine `json:"-"`
	Inputs  []Input `json:"-"` // the files that the run read
	Workers int     `json:"-"` // how many other processes took part
}

// A Span is a span of time, in seconds. It includes both its ends. To is nil if it has no end.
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
	Skipped    int64 `json:"skipped"` // records of a trace that gave no job
	Completed  int64 `json:"completed"`
	Killed     int64 `json:"killed"`     // stopped at their estimates
	Rejected   int64 `json:"rejected"`   // refused without running, such as those too large for any node
	Failed     int64 `json:"failed"`     // ended by an outage
	Unfinished int64 `json:"unfinished"` // given up, or still waiting when nothing was left to happen
}

// An Actor is a node or a broker, with the messages that it sent and received.
type Actor struct {
	Name     string `json:"name"`
	Broker   bool   `json:"broker"`
	Messages uint64 `json:"messages"`
}

// A Server is the side of a node or a broker that handles messages and makes decisions.
type Server struct {
	Name   string `json:"name"`
	Broker bool   `json:"broker"`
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
	Records map[workload.Rule]int64 `json:"records"` // how many odd records each rule was applied to

	OwnData bool `json:"own_data,omitempty"` // whether any of its jobs has data of its own
}
