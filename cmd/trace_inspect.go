package cmd

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/input/traces"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

func (a *app) inspectCommand() *cobra.Command {
	var input traceFlags
	var asJSON bool
	c := &cobra.Command{
		Use: "inspect FILE", Short: "Print a trace's size, load and sites, and count every oddity",
		RunE: func(c *cobra.Command, args []string) error {
			t, jobs, err := input.read(c, args[0])
			if err != nil {
				return err
			}
			in := traces.Inspect(t, jobs, input.cores)
			if asJSON {
				return printJSON(a, in)
			}
			lines := describeTrace(in)
			for _, notice := range t.Notices() {
				lines = append(lines, "Odd\t"+strings.TrimPrefix(notice, t.Name+": "))
			}
			return a.print(lines)
		},
	}
	input.addTo(c)
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON, with every site and name")
	return c
}

func describeResources(in *traces.Inspection) (lines []string) {
	for _, r := range in.Resources {
		title, unit := "Resource "+r.Name, r.Name
		if r.Name == workload.GPU {
			title, unit = "GPUs", "GPU"
		}
		lines = append(lines, fmt.Sprintf("%s\t%s %s-seconds in %s; at most %d in a job",
			title, humanize.Commaf(math.Round(r.Seconds)), unit, human.Count(r.Jobs, "job"), r.Most))
	}
	return lines
}

func describeCalendar(in *traces.Inspection) (lines []string) {
	if zero := in.UnixStartTime; zero != nil {
		first := time.Unix(int64(*zero+in.First), 0).In(cmp.Or(in.TimeZone.Location(), time.UTC))
		lines = append(lines, fmt.Sprintf("UnixStartTime\t%.0f, so the first job came on %s",
			*zero, first.Format("Monday 2006-01-02 at 15:04:05 MST")))
	}
	if in.TimeZone != "" {
		lines = append(lines, "TimeZoneString\t"+string(in.TimeZone))
	}
	return lines
}

func describeTrace(in *traces.Inspection) []string {
	const most = 12
	lines := []string{
		"Format\t" + in.Format,
		fmt.Sprintf("Jobs\t%s, of %s", human.Count(in.Jobs, "job"), human.Count(in.Records, "record")),
	}
	if in.Jobs == 0 {
		return lines
	}
	load := "not defined, as all the jobs are submitted at once"
	if in.Load != nil {
		load = human.Figure(*in.Load) + " on " + human.Count(in.Cores, "core")
	} else if in.Span > 0 {
		load = human.Figure(in.Work/in.Span) + " cores' worth; --cores gives it as a share"
	}
	lines = append(lines,
		fmt.Sprintf("Submitted\tover %s, from %.0f s", human.Span(in.Span), in.First),
		fmt.Sprintf("Work\t%s core-hours; mean run time %s; the widest job has %s",
			human.Figure(in.Work/3600), human.Span(in.MeanRunTime), human.Count(in.Widest, "core")),
		"Offered load\t"+load)
	if b := in.Bags; b != nil {
		lines = append(lines, fmt.Sprintf("Bags\t%s, with %s in all; the largest has %s",
			human.Count(b.Count, "bag"), human.Count(b.Tasks, "task"), human.Count(b.Largest, "task")))
	}
	if d := in.Data; d != nil {
		lines = append(lines, fmt.Sprintf("Data\t%s on average in %s; at most %s in a job",
			humanize.Bytes(uint64(d.Mean)), human.Count(d.Jobs, "job"), humanize.Bytes(uint64(d.Largest))))
	}
	lines = append(lines, describeResources(in)...)
	lines = append(lines, describeCalendar(in)...)
	list := func(title string, entries []string) {
		if len(entries) > most {
			entries = append(entries[:most], fmt.Sprintf("and %d more, which --json lists", len(entries)-most))
		}
		for _, entry := range entries {
			lines = append(lines, title+"\t"+entry)
			title = ""
		}
	}
	var sites []string
	for _, s := range in.Sites {
		sites = append(sites, fmt.Sprintf("%q: %s, %s of the work",
			s.Name, human.Count(s.Jobs, "job"), human.Percent(s.Work/cmp.Or(in.Work, 1))))
	}
	list("Sites", sites)
	for _, column := range slices.Sorted(maps.Keys(in.Numbered)) {
		var names []string
		for _, name := range slices.Sorted(maps.Keys(in.Numbered[column])) {
			names = append(names, fmt.Sprintf("%q is %d", name, in.Numbered[column][name]))
		}
		list("Each "+column, names)
	}
	return lines
}
