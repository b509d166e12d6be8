package experiment

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/results"
)

// A Measure is a figure by which settings are compared, under its name in the files.
type Measure string

// The measures.
const (
	JobsNotRun      Measure = "jobs_not_run"
	Wait            Measure = "mean_wait"
	Turnaround      Measure = "mean_turnaround"
	BoundedSlowdown Measure = "mean_bounded_slowdown"
	Speedup         Measure = "mean_speedup"
	Utilisation     Measure = "utilisation"
	MigratedShare   Measure = "migrated_share"
	MessagesPerJob  Measure = "messages_per_job"
	BusiestActor    Measure = "busiest_actor_messages"
	Energy          Measure = "energy"
	Carbon          Measure = "carbon"
	EnergyCost      Measure = "energy_cost"
	Retries         Measure = "retries"
	TimeToRecover   Measure = "mean_time_to_recover"
	Fairness        Measure = "jain_index"
	Cost            Measure = "cost"
	MeanCost        Measure = "mean_cost"
	LostWork        Measure = "lost_work"

	P95Wait            Measure = "p95_wait"
	P99Wait            Measure = "p99_wait"
	P95Turnaround      Measure = "p95_turnaround"
	P99Turnaround      Measure = "p99_turnaround"
	P99BoundedSlowdown Measure = "p99_bounded_slowdown"
	MaxBusyness        Measure = "max_busyness"
	LentCoreHours      Measure = "lent_core_hours"
)

type measure struct {
	name   Measure
	column string // its column in runs.csv; "" if the figures of the run's summary include it
	ofJobs bool   // whether it is a mean or a percentile over jobs, which can be compared only over the same jobs
	of     func(*run) float64
}

// The columns of these measures come before a table's other columns, so no new measure belongs here.
var leadingMeasures = []measure{
	{JobsNotRun, "jobs_not_run", false, (*run).jobsNotRun},
	{Wait, "paired_mean_wait", true, func(r *run) float64 { return r.wait }},
	{Turnaround, "paired_mean_turnaround", true, func(r *run) float64 { return r.turnaround }},
	{BoundedSlowdown, "paired_mean_bounded_slowdown", true, func(r *run) float64 { return r.slowdown }},
	{Speedup, "paired_mean_speedup", true, func(r *run) float64 { return r.speedup }},
	{Utilisation, "", false, func(r *run) float64 { return results.OrNaN(r.summary.Utilisation) }},
	{MigratedShare, "migrated_share", false, (*run).migratedShare},
	{MessagesPerJob, "messages_per_job", false, (*run).messagesPerJob},
	{BusiestActor, "busiest_actor_messages", false, (*run).busiest},
	{Energy, "common_window_energy", false, func(r *run) float64 { return r.energy }},
	{Fairness, "jain_index", false, func(r *run) float64 { return r.fairness }},
	{Cost, "cost", false, func(r *run) float64 { return results.OrNaN(r.summary.Cost) }},
	{MeanCost, "paired_mean_cost", true, func(r *run) float64 { return r.cost }},
	{LostWork, "lost_work", false, func(r *run) float64 { return r.summary.Lost.Work }},
	{Carbon, "common_window_carbon", false, func(r *run) float64 { return r.carbon }},
	{EnergyCost, "common_window_energy_cost", false, func(r *run) float64 { return r.energyCost }},
	{Retries, "retries", false, ofOutages(func(o *results.Outages) float64 { return float64(o.Retries) })},
	{TimeToRecover, "mean_time_to_recover", false, ofOutages(timeToRecover)},
}

var tailMeasures = []measure{
	{P95Wait, "paired_p95_wait", true, waitAt(p95)},
	{P99Wait, "paired_p99_wait", true, waitAt(p99)},
	{P95Turnaround, "paired_p95_turnaround", true, turnaroundAt(p95)},
	{P99Turnaround, "paired_p99_turnaround", true, turnaroundAt(p99)},
	{P99BoundedSlowdown, "paired_p99_bounded_slowdown", true, slowdownAt(p99)},
}

// The columns of these measures come last but for the resources, the counters, the bags and the network, so that
// scripts find every other column in its place.
var trailingMeasures = slices.Concat(tailMeasures, []measure{
	{MaxBusyness, "max_busyness", false, func(r *run) float64 { return results.OrNaN(r.summary.MaxBusyness) }},
	{LentCoreHours, "lent_core_hours", false, func(r *run) float64 { return results.OrNaN(r.summary.LentCoreHours) }},
})

var measures = slices.Concat(leadingMeasures, trailingMeasures)

func timeToRecover(o *results.Outages) float64 { return results.OrNaN(o.MeanTimeToRecover) }

func ofOutages(figure func(*results.Outages) float64) func(*run) float64 {
	return func(r *run) float64 {
		if r.summary.Outages == nil {
			return math.NaN()
		}
		return figure(r.summary.Outages)
	}
}

// sample returns a figure of each run, which is NaN for one that failed.
func sample(runs []run, of func(*run) float64) []float64 {
	values := make([]float64, len(runs))
	for i := range runs {
		values[i] = math.NaN()
		if runs[i].summary != nil {
			values[i] = of(&runs[i])
		}
	}
	return values
}

func (r *run) submitted() float64 { return float64(r.summary.Jobs.Read - r.summary.Jobs.Skipped) }

func (r *run) jobsNotRun() float64 {
	return r.submitted() - float64(r.summary.Jobs.Completed+r.summary.Jobs.Killed)
}

func (r *run) migratedShare() float64 { return float64(r.summary.JobsMigrated) / r.submitted() }

func (r *run) messagesPerJob() float64 { return float64(r.summary.Messages) / r.submitted() }

func (r *run) busiest() float64 {
	if r.summary.BusiestActor == nil {
		return 0
	}
	return float64(r.summary.BusiestActor.Messages)
}
