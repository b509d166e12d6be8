package experiment

import "math"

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
	Fairness        Measure = "jain_index"
)

var measures = []struct {
	name   Measure
	column string // in runs.csv, unless the run's own summary has it already
	of     func(*run) float64
}{
	{JobsNotRun, "jobs_not_run", func(r *run) float64 { return r.submitted() - float64(r.summary.Jobs.Completed+r.summary.Jobs.Killed) }},
	{Wait, "paired_mean_wait", func(r *run) float64 { return r.wait }},
	{Turnaround, "paired_mean_turnaround", func(r *run) float64 { return r.turnaround }},
	{BoundedSlowdown, "paired_mean_bounded_slowdown", func(r *run) float64 { return r.slowdown }},
	{Speedup, "paired_mean_speedup", func(r *run) float64 { return r.speedup }},
	{Utilisation, "", func(r *run) float64 { return orNaN(r.summary.Utilisation) }},
	{MigratedShare, "migrated_share", func(r *run) float64 { return float64(r.summary.JobsMigrated) / r.submitted() }},
	{MessagesPerJob, "messages_per_job", func(r *run) float64 { return float64(r.summary.Messages) / r.submitted() }},
	{BusiestActor, "busiest_actor_messages", (*run).busiest},
	{Energy, "common_window_energy", func(r *run) float64 { return r.energy }},
	{Fairness, "jain_index", (*run).fairness},
}

func (r *run) submitted() float64 { return float64(r.summary.Jobs.Read - r.summary.Jobs.Skipped) }

func (r *run) busiest() float64 {
	if r.summary.BusiestActor == nil {
		return 0
	}
	return float64(r.summary.BusiestActor.Messages)
}

func orNaN(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}
