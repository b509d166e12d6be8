package cmd

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/internal/results"
)

// summaryLines is a run's summary for a person to read.
func summaryLines(s *gridweave.Summary, dir string) []string {
	lines := []string{"Jobs\t" + describeJobs(s.Jobs)}
	if s.Makespan != nil {
		makespan := span(*s.Makespan)
		if s.Utilisation != nil {
			makespan += ", with the cores " + percent(*s.Utilisation) + " busy"
		}
		lines = append(lines, "Makespan\t"+makespan)
	}
	if ran := s.Jobs.Completed + s.Jobs.Killed; s.JobsMeasured < ran {
		lines = append(lines, "Measured\t"+count(s.JobsMeasured, "job")+", without the warm-up and the cool-down")
	}
	if s.JobsMeasured > 0 {
		lines = append(lines,
			"Wait\t"+describeSpread(*s.MeanWait, s.Percentiles.Wait, span),
			"Turnaround\t"+describeSpread(*s.MeanTurnaround, s.Percentiles.Turnaround, span),
			"Bounded slowdown\t"+describeSpread(*s.MeanBoundedSlowdown, s.Percentiles.BoundedSlowdown, figure),
			"Speedup\tmean "+figure(*s.MeanSpeedup)+" (1 is running at home with no wait)",
		)
	}
	jobs := float64(s.Jobs.Read - s.Jobs.Skipped)
	migrations, messages := "none", "none"
	if s.Migrations > 0 {
		migrations = fmt.Sprintf("%s, of %s of the jobs; %s, %s", humanize.Comma(s.Migrations),
			percent(float64(s.JobsMigrated)/jobs), count(s.Regrets, "regret"), count(s.Withdrawals, "withdrawal"))
	}
	if s.Messages > 0 {
		messages = fmt.Sprintf("%s, or %s a job", humanize.Comma(s.Messages), figure(float64(s.Messages)/jobs))
		messages += fmt.Sprintf("; %s sent or received the most, %s", s.BusiestActor.Name, humanize.Comma(int64(s.BusiestActor.Messages)))
	}
	return append(lines, "Migrations\t"+migrations, "Messages\t"+messages, "Energy\t"+describeEnergy(s.Energy),
		"Engine\t"+describeEngine(s.Engine), "Digest\t"+s.Digest[:16], "Results\t"+dir)
}

func describeEngine(e *results.Engine) string {
	text := count(e.Events, "event") + " on " + count(int64(e.Shards), "shard")
	if e.Shards > 1 {
		text += fmt.Sprintf(", %s to a window, %s of them in parallel", figure(e.EventsPerWindow), percent(e.ParallelShare))
	}
	return text
}

func describeJobs(j results.JobCounts) string {
	parts := []string{humanize.Comma(j.Completed) + " completed"}
	for _, other := range []struct {
		n    int64
		fate string
	}{{j.Killed, "killed"}, {j.Rejected, "rejected"}, {j.Failed, "failed"}, {j.Unfinished, "unfinished"}, {j.Skipped, "skipped"}} {
		if other.n > 0 {
			parts = append(parts, humanize.Comma(other.n)+" "+other.fate)
		}
	}
	return humanize.Comma(j.Read) + ": " + strings.Join(parts, ", ")
}

func describeSpread(mean float64, p *results.Percentiles, format func(float64) string) string {
	return fmt.Sprintf("mean %s, median %s, 95th percentile %s, worst %s", format(mean), format(p.P50), format(p.P95), format(p.Max))
}

func describeEnergy(e results.Energy) string {
	if e.Total == nil {
		return "not modelled; give the nodes a power"
	}
	text := fmt.Sprintf("%s: %s attributed to jobs, %s to idle hosts", joules(*e.Total), joules(*e.Attributed), joules(*e.Unattributed))
	if e.Partial {
		text += " (partial: some nodes have no power)"
	}
	return text
}
