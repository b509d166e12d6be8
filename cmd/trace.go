package cmd

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/traces"
	"github.com/gridweave/gridweave/internal/input/workload"
	"github.com/gridweave/gridweave/internal/numbers/human"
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
	cores    int // of the machine
	jobCores int // of a job that has none; 0 if not given
}

func (f *traceFlags) addTo(c *cobra.Command) {
	c.Args = cobra.ExactArgs(1)
	c.Flags().StringVar(&f.settings.Format, "format", "",
		"read it as `FORMAT`: swf, gwf, sacct, csv, batsim or tasks (default: by its content)")
	c.Flags().StringSliceVar(&f.settings.Columns, "columns", nil, "the `NAMES` of the columns of a table that has no header")
	c.Flags().Func("rename", "read the column OLD as NEW, given as `OLD=NEW`, or scale it too, as in cpu_milli=cores/1000; "+
		"repeat it for each column", f.addRenaming)
	c.Flags().Var(wholeFlag[int]{&f.jobCores, 1, 1 << 24}, "default-cores", "give `N` cores to each job of a table that has none")
	c.Flags().Func("delimiter", "the `TEXT` between a table's cells, or tab or space (default: by its header)",
		func(text string) error { return f.settings.Delimiter.UnmarshalText([]byte(text)) })
	c.Flags().Func("date-format", "the `FORMAT` of a table's dates, such as DD/MM/YYYY",
		func(text string) error { return f.settings.DateFormat.UnmarshalText([]byte(text)) })
	c.Flags().Func("time-zone", "the `ZONE` of the trace's local times, such as Europe/Berlin (default: by its header, or UTC)",
		func(text string) error { return f.settings.TimeZone.UnmarshalText([]byte(text)) })
	c.Flags().StringVar(&f.settings.TimeZero, "time-zero", "",
		"the local `DATE`, or the Unix time, of the trace's time 0 (default: by its header)")
	c.Flags().StringVar(&f.settings.Arrays, "arrays", "", "read Slurm's job arrays as `KIND`: jobs (the default) or bags")
	c.Flags().BoolVar(&f.skip, "skip-errors", false, "skip and count the records that cannot be read")
	c.Flags().Var(wholeFlag[int]{&f.cores, 0, math.MaxInt}, "cores",
		"take the load on `N` cores (default: as the file declares)")
}

// addRenaming takes one pair, or several between commas. A header with a comma in it must come alone.
func (f *traceFlags) addRenaming(text string) error {
	pairs := []string{text}
	if strings.Count(text, "=") > 1 {
		pairs = strings.Split(text, ",")
	}
	if f.settings.Rename == nil {
		f.settings.Rename = config.Renames{}
	}
	for _, pair := range pairs {
		i := strings.LastIndexByte(pair, '=')
		if i < 0 || i == len(pair)-1 || f.settings.Rename[pair[:i]] != "" {
			return errors.New("give each header of the file once, with the name to read it by, as in gpus_wanted=cores")
		}
		f.settings.Rename[pair[:i]] = pair[i+1:]
	}
	return nil
}

func (f *traceFlags) read(c *cobra.Command, path string) (*workload.Trace, []workload.Job, error) {
	if !slices.Contains([]string{"", "swf", "gwf", "sacct", "csv", "batsim", "tasks"}, f.settings.Format) {
		return nil, nil, config.Invalidf("--format "+f.settings.Format,
			"there is no such format; use swf, gwf, sacct, csv, batsim or tasks")
	}
	if !slices.Contains([]string{"", "jobs", "bags"}, f.settings.Arrays) {
		return nil, nil, config.Invalidf("--arrays "+f.settings.Arrays, "an array cannot be read so; use jobs or bags")
	}
	f.settings.Path = path
	if f.jobCores > 0 {
		f.settings.Cores = []int{f.jobCores}
	}
	if f.skip {
		f.settings.OnError = "skip"
	}
	return workload.ReadTrace(c.Context(), f.settings)
}

// traceOutput is the flags of the commands that write a trace.
type traceOutput struct {
	path  string
	force bool
}

func (o *traceOutput) addTo(c *cobra.Command) {
	c.Flags().StringVarP(&o.path, "output", "o", "",
		"write to `FILE`, which ends in .csv, .swf or .json (for Batsim), and then .gz if you like")
	c.Flags().BoolVar(&o.force, "force", false, "replace the file if it exists")
	_ = c.MarkFlagRequired("output") // it has just been declared
}

func (a *app) writeTrace(o *traceOutput, list traces.List) error {
	write, err := traces.WriterFor(o.path)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	notices, err := write(&text, list)
	if err := cmp.Or(err, writeWhole(o.path, text.Bytes(), o.force)); err != nil {
		return err
	}
	for _, notice := range notices {
		a.printToStderr("notice: " + notice)
	}
	return a.print([]string{fmt.Sprintf("Wrote %s to %s.", human.Count(len(list.Jobs), "job"), o.path)})
}
