package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// SummaryTable is a run's summary.
func SummaryTable(s *results.Summary) *Table {
	t := &Table{Name: "summary", Header: []string{"Measure", "Result"}, Labels: 2}
	add := func(measure, result string) { t.Rows = append(t.Rows, []string{measure, result}) }
	add("Jobs", describeJobs(s.Jobs))
	if s.Bags != nil {
		t.Rows = append(t.Rows, bagRows(s.Bags)...)
	}
	if s.Makespan != nil {
		makespan := human.Span(*s.Makespan)
		if s.Utilisation != nil {
			makespan += ", with the cores " + human.Percent(*s.Utilisation) + " busy"
		}
		add("Makespan", makespan)
	}
	for _, use := range s.Resources {
		add("Resource "+use.Name, describeResource(use))
	}
	if ran := s.Jobs.Completed + s.Jobs.Killed; s.JobsMeasured < ran {
		add("Measured", human.Count(s.JobsMeasured, "job")+", without the warm-up and the cool-down")
	}
	if p := s.Percentiles; p.Wait != nil && p.Turnaround != nil && p.BoundedSlowdown != nil {
		add("Wait", describeSpread(s.MeanWait, p.Wait, human.Span))
		add("Turnaround", describeSpread(s.MeanTurnaround, p.Turnaround, human.Span))
		add("Bounded slowdown", describeSpread(s.MeanBoundedSlowdown, p.BoundedSlowdown, human.Figure))
		add("Speedup", "mean "+figure(results.OrNaN(s.MeanSpeedup))+" (1 is running at home with no wait)")
	}
	jobs := float64(s.Jobs.Read - s.Jobs.Skipped)
	migrations, messages := "none", "none"
	if s.Migrations > 0 {
		migrations = fmt.Sprintf("%s, of %s of the jobs; %s, %s", humanize.Comma(s.Migrations),
			human.Percent(float64(s.JobsMigrated)/jobs),
			human.Count(s.Regrets, "regret"), human.Count(s.Withdrawals, "withdrawal"))
	}
	if s.BusiestActor != nil {
		messages = fmt.Sprintf("%s, or %s a job", humanize.Comma(s.Messages), human.Figure(float64(s.Messages)/jobs))
		messages += fmt.Sprintf("; %s sent or received the most, %s",
			s.BusiestActor.Name, humanize.Comma(int64(s.BusiestActor.Messages)))
	}
	add("Migrations", migrations)
	if n := s.Network; n != nil && n.Bytes > 0 {
		add("In transit", describeTransit(n))
	}
	add("Messages", messages)
	if s.BusiestServer != nil && s.MaxBusyness != nil {
		add("Busyness", fmt.Sprintf("%s worked the most on brokering, %s of the time",
			s.BusiestServer.Name, human.Percent(*s.MaxBusyness)))
	}
	add("Energy", describeEnergy(s.Energy, s.Resources))
	if footprint := describeFootprint(s.Energy); footprint != "" {
		add("Footprint", footprint)
	}
	if s.Cost != nil {
		add("Cost", human.Figure(*s.Cost)+", or "+figure(results.OrNaN(s.MeanCost))+" a job")
	}
	if l := s.Lost; l.Attempts > 0 {
		lost := human.Count(l.Attempts, "interruption") + ", which lost " + human.Figure(l.Work/3600) + " core-hours"
		if l.Energy != nil {
			lost += " and " + human.Joules(*l.Energy)
		}
		add("Lost work", lost)
	}
	if o := s.Outages; o != nil {
		text := fmt.Sprintf("%s; %s lost, %s sent again",
			humanize.Comma(o.Count), human.Count(int64(o.MessagesLost), "message"), humanize.Comma(int64(o.Retries)))
		if o.MeanTimeToRecover != nil {
			text += "; mean time to recover " + human.Span(*o.MeanTimeToRecover)
		}
		add("Outages", text)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Counters)) {
		add(counterTitle(name), human.Figure(s.Counters[name]))
	}
	return t
}

func describeJobs(j results.JobCounts) string {
	parts := []string{humanize.Comma(j.Completed) + " completed"}
	for _, other := range []struct {
		n    int64
		fate string
	}{
		{j.Killed, "killed"}, {j.Rejected, "rejected"}, {j.Failed, "failed"},
		{j.Unfinished, "unfinished"}, {j.Skipped, "skipped"},
	} {
		if other.n > 0 {
			parts = append(parts, humanize.Comma(other.n)+" "+other.fate)
		}
	}
	return humanize.Comma(j.Read) + ": " + strings.Join(parts, ", ")
}

func describeTransit(n *results.Network) string {
	text := "mean " + human.Span(results.OrNaN(n.MeanTransit))
	if n.LateMoves > 0 {
		text += ", of which " + human.Span(results.OrNaN(n.MeanCongestion)) + " was congestion"
	}
	if l := n.BusiestLink; l != nil {
		text += fmt.Sprintf("; the busiest link, %s to %s, at %s", l.From, l.To, human.Percent(l.Utilisation))
	}
	return text
}

func describeSpread(mean *float64, p *results.Percentiles, format func(float64) string) string {
	return fmt.Sprintf("mean %s, median %s, 95th percentile %s, worst %s",
		format(results.OrNaN(mean)), format(p.P50), format(p.P95), format(p.Max))
}

func describeEnergy(e results.Energy, resources []results.ResourceUse) string {
	if e.Total == nil || e.Attributed == nil || e.Unattributed == nil {
		return "not modelled; give the nodes a power"
	}
	idlers := "idle hosts"
	if slices.ContainsFunc(resources, func(use results.ResourceUse) bool { return use.Energy != nil }) {
		idlers += " and resources"
	}
	parts := []string{
		human.Joules(*e.Attributed) + " attributed to jobs",
		human.Joules(*cmp.Or(e.Idle, e.Unattributed)) + " to " + idlers,
	}
	for i, part := range []*float64{e.Asleep, e.Switching, e.Down, e.Migration} {
		if part != nil && *part > 0 {
			parts = append(parts, human.Joules(*part)+[]string{" asleep", " switching", " down", " to migration"}[i])
		}
	}
	text := human.Joules(*e.Total) + ": " + strings.Join(parts, ", ")
	if e.Partial {
		text += " (partial: some nodes have no power)"
	}
	return text
}

func describeFootprint(e results.Energy) string {
	var parts []string
	if e.Facility != nil && e.Total != nil && *e.Facility > *e.Total+1 {
		parts = append(parts, human.Joules(*e.Facility)+" with the facilities")
	}
	if e.Carbon != nil {
		parts = append(parts, human.Figure(*e.Carbon/1000)+" kg of carbon")
	}
	if e.Cost != nil {
		parts = append(parts, "an electricity bill of "+human.Figure(*e.Cost))
	}
	return strings.Join(parts, ", ")
}
