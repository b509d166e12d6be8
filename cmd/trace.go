package cmd

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/config"
	"github.com/gridweave/gridweave/internal/human"
	"github.com/gridweave/gridweave/internal/traces"
	"github.com/gridweave/gridweave/internal/workload"
)

func (a *app) traceCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "trace", Short: "Inspect, convert or generate a file of jobs", Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	c.AddCommand(a.inspectCommand(), a.convertCommand(), a.generateCommand())
	for _, sub := range c.Commands() {
		sub.Annotations = map[string]string{ownFlags: "yes"}
	}
	return c
}

// traceFlags are the flags of the commands that read a trace.
type traceFlags struct {
	settings config.Workload
	skip     bool
	cores    uint
}

func (f *traceFlags) addTo(c *cobra.Command) {
	c.Args = cobra.ExactArgs(1)
	c.Flags().StringVar(&f.settings.Format, "format", "", "read it as `FORMAT`: swf, gwf, sacct, csv or batsim (default: by its content)")
	c.Flags().StringSliceVar(&f.settings.Columns, "columns", nil, "the `NAMES` of the columns of a table that has no header")
	c.Flags().BoolVar(&f.skip, "skip-errors", false, "skip and count the records that cannot be read")
	c.Flags().UintVar(&f.cores, "cores", 0, "take the load on `N` cores (default: as the file declares)")
}

func (f *traceFlags) read(c *cobra.Command, path string) (*workload.Trace, []workload.Job, error) {
	if !slices.Contains([]string{"", "swf", "gwf", "sacct", "csv", "batsim"}, f.settings.Format) {
		return nil, nil, config.Invalidf("--format "+f.settings.Format, "there is no such format; use swf, gwf, sacct, csv or batsim")
	}
	if f.settings.Path = path; f.skip {
		f.settings.OnError = "skip"
	}
	return workload.ReadTrace(c.Context(), f.settings)
}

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
			in := traces.Inspect(t, jobs, int(input.cores))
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

func describeTrace(in *traces.Inspection) []string {
	const most = 12
	lines := []string{"Format\t" + in.Format, fmt.Sprintf("Jobs\t%s, of %s", human.Count(in.Jobs, "job"), human.Count(in.Records, "record"))}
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
		fmt.Sprintf("Work\t%s core-hours; mean run time %s; the widest job has %s", human.Figure(in.Work/3600), human.Span(in.MeanRunTime), human.Count(in.Widest, "core")),
		"Offered load\t"+load)
	list := func(title string, entries []string) {
		if len(entries) > most {
			entries = append(entries[:most], fmt.Sprintf("and %d more, which --json lists", len(entries)-most))
		}
		for _, entry := range entries {
			lines, title = append(lines, title+"\t"+entry), ""
		}
	}
	var sites []string
	for _, s := range in.Sites {
		sites = append(sites, fmt.Sprintf("%q: %s, %s of the work", s.Name, human.Count(s.Jobs, "job"), human.Percent(s.Work/cmp.Or(in.Work, 1))))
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

// traceOutput is the flags of the commands that write a trace.
type traceOutput struct {
	path  string
	force bool
}

func (o *traceOutput) addTo(c *cobra.Command) {
	c.Flags().StringVarP(&o.path, "output", "o", "", "write to `FILE`, which ends in .csv, .swf or .json (for Batsim), and then .gz if you like")
	c.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
	_ = c.MarkFlagRequired("output") // it has just been declared
}

func (a *app) writeTrace(o *traceOutput, jobs []workload.Job, sites []string) error {
	write, err := traces.WriterFor(o.path)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	notices, err := write(&text, jobs, sites)
	if err := cmp.Or(err, writeNew(o.path, text.Bytes(), 0o666, o.force, "add --force to replace it")); err != nil {
		return err
	}
	for _, notice := range notices {
		a.tell("notice: " + notice)
	}
	return a.print([]string{fmt.Sprintf("Wrote %s to %s.", human.Count(len(jobs), "job"), o.path)})
}

// reshaping is what convert does to the jobs.
type reshaping struct {
	from, until  clock.Duration
	most         uint
	factor, load float64
}

func (r *reshaping) apply(c *cobra.Command, t *workload.Trace, jobs []workload.Job, cores uint) ([]workload.Job, error) {
	if jobs = traces.Slice(jobs, r.from, cmp.Or(r.until, clock.Forever), int(cmp.Or(min(r.most, math.MaxInt32), math.MaxInt32))); len(jobs) == 0 {
		return nil, config.Invalidf(t.Name, "no job is left; see what it holds with \"gridweave trace inspect\", and count --from and --until from its first submission")
	}
	if c.Flag("load").Changed {
		present := traces.Inspect(t, jobs, int(cores)).Load
		if present == nil || *present == 0 {
			return nil, config.Invalidf("--load", "these jobs have no load to scale: the file declares no size, or they take no time or all come at once; give --cores")
		}
		r.factor = r.load / *present
	}
	if !(r.factor > 0) || !traces.Scale(jobs, r.factor) {
		return nil, config.Invalidf("--load or --load-factor", "it must be above 0, and must not stretch the trace over centuries; raise it")
	}
	return jobs, nil
}

func (a *app) convertCommand() *cobra.Command {
	var input traceFlags
	var output traceOutput
	var r reshaping
	c := &cobra.Command{
		Use: "convert FILE -o FILE", Short: "Write a trace in another format, or a slice of it, or at another load",
		RunE: func(c *cobra.Command, args []string) error {
			t, jobs, err := input.read(c, args[0])
			if err != nil {
				return err
			}
			delete(t.Counts, workload.NoEstimate) // they stay unknown
			for _, notice := range t.Notices() {
				a.tell("notice: " + notice)
			}
			if jobs, err = r.apply(c, t, jobs, input.cores); err != nil {
				return err
			}
			return a.writeTrace(&output, jobs, t.Sites)
		},
	}
	input.addTo(c)
	output.addTo(c)
	c.Flags().Func("from", "keep the jobs submitted from this `TIME` after the first", func(text string) error { return r.from.UnmarshalText([]byte(text)) })
	c.Flags().Func("until", "and before this `TIME` after the first", func(text string) error { return r.until.UnmarshalText([]byte(text)) })
	c.Flags().UintVar(&r.most, "jobs", 0, "keep the first `N` of those")
	c.Flags().Float64Var(&r.factor, "load-factor", 1, "multiply the load by `X`, by dividing the gaps between submissions")
	c.Flags().Float64Var(&r.load, "load", 0, "or scale the gaps so that the offered load is `X`")
	c.MarkFlagsMutuallyExclusive("load", "load-factor")
	return c
}

func (a *app) generateCommand() *cobra.Command {
	var input scenarioFlags
	var output traceOutput
	c := &cobra.Command{
		Use: "generate SCENARIO -o FILE", Short: "Write the jobs that a scenario's workloads submit",
		RunE: func(c *cobra.Command, args []string) error {
			o, err := a.check(c, &input, args[0])
			if err != nil {
				return err
			}
			jobs, err := o.Jobs(c.Context())
			if err != nil {
				return err
			}
			return a.writeTrace(&output, jobs, o.Scenario.Names)
		},
	}
	input.addTo(c)
	output.addTo(c)
	return c
}
