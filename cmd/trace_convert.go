package cmd

import (
	"cmp"
	"math"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/traces"
	"github.com/gridweave/gridweave/internal/input/workload"
)

// reshaping is what convert does to the jobs.
type reshaping struct {
	from, until  clock.Duration
	most         uint
	factor, load float64
}

func (r *reshaping) apply(c *cobra.Command, t *workload.Trace, jobs []workload.Job, cores uint) ([]workload.Job, error) {
	if !c.Flag("jobs").Changed {
		r.most = math.MaxInt32
	}
	jobs = traces.Slice(jobs, r.from, r.until, int(min(r.most, math.MaxInt32)))
	if len(jobs) == 0 {
		return nil, config.Invalidf(t.Name, "no job is left; see what it holds with \"gridweave trace inspect\", "+
			"and count --from and --until from its first submission")
	}
	if c.Flag("load").Changed {
		present := traces.Inspect(t, jobs, int(cores)).Load
		if present == nil || *present == 0 {
			return nil, config.Invalidf("--load", "these jobs have no load to scale: "+
				"the file declares no size, or they take no time or all come at once; give --cores")
		}
		r.factor = r.load / *present
	}
	if !(r.factor > 0) || !traces.Scale(jobs, r.factor) {
		return nil, config.Invalidf("--load or --load-factor",
			"it must be above 0, and must not stretch the trace over centuries; raise it")
	}
	return jobs, nil
}

func (a *app) convertCommand() *cobra.Command {
	var input traceFlags
	var output traceOutput
	r := reshaping{until: clock.Forever}
	c := &cobra.Command{
		Use: "convert FILE -o FILE", Short: "Write a trace in another format, or a slice of it, or at another load",
		RunE: func(c *cobra.Command, args []string) error {
			t, jobs, err := input.read(c, args[0])
			if err != nil {
				return err
			}
			delete(t.Counts, workload.NoEstimate) // missing estimates are written as missing, so they need no notice
			if t.Format == "batsim" {
				a.printToStderr("notice: with no platform, each host is taken as one core of 1 Gflop a second; " +
					"\"gridweave trace generate\" converts for the nodes of a scenario")
			}
			for _, notice := range t.Notices() {
				a.printToStderr("notice: " + notice)
			}
			if jobs, err = r.apply(c, t, jobs, input.cores); err != nil {
				return err
			}
			return a.writeTrace(&output, traces.List{Jobs: jobs, Sites: t.Sites, Cores: cmp.Or(int(input.cores), t.Declared)})
		},
	}
	input.addTo(c)
	output.addTo(c)
	c.Flags().Func("from", "keep the jobs submitted from this `TIME` after the first",
		func(text string) error { return r.from.UnmarshalText([]byte(text)) })
	c.Flags().Func("until", "and before this `TIME` after the first",
		func(text string) error { return r.until.UnmarshalText([]byte(text)) })
	c.Flags().UintVar(&r.most, "jobs", 0, "keep the first `N` of those")
	c.Flags().Float64Var(&r.factor, "load-factor", 1, "multiply the load by `X`, by dividing the gaps between submissions")
	c.Flags().Float64Var(&r.load, "load", 0, "or scale the gaps so that the offered load is `X`")
	c.MarkFlagsMutuallyExclusive("load", "load-factor")
	return c
}
