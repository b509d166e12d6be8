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
	most         int
	factor, load float64
}

func (r *reshaping) apply(c *cobra.Command, t *workload.Trace, jobs []workload.Job, cores int) ([]workload.Job, error) {
	if !c.Flag("jobs").Changed {
		r.most = math.MaxInt
	}
	jobs = traces.Slice(jobs, r.from, r.until, r.most)
	if len(jobs) == 0 {
		return nil, config.Invalidf(t.Name, "no job is left; see what it holds with \"gridweave trace inspect\", "+
			"count --from and --until from its first submission, and let --jobs cover a whole bag")
	}
	if c.Flag("load").Changed {
		present := traces.Inspect(t, jobs, cores).Load
		if present == nil || *present == 0 {
			return nil, config.Invalidf("--load", "these jobs have no load to scale: "+
				"the file declares no size, or they take no time or all come at once; give --cores")
		}
		r.factor = r.load / *present
	}
	if !traces.Scale(jobs, r.factor) {
		return nil, config.Invalidf("--load or --load-factor", "it would stretch the trace over centuries; raise it")
	}
	return jobs, nil
}

func (a *app) convertCommand() *cobra.Command {
	var input traceFlags
	var output traceOutput
	r := reshaping{until: clock.Forever, factor: 1}
	c := &cobra.Command{
		Use: "convert FILE -o FILE", Short: "Write a trace in another format, or a slice of it, or at another load",
		RunE: func(c *cobra.Command, args []string) error {
			t, jobs, err := input.read(c, args[0])
			if err != nil {
				return err
			}
			delete(t.Counts, workload.NoEstimate) // missing estimates are written as missing, so they need no notice
			delete(t.Counts, workload.NoTaskEstimate)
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
			if r.factor != 1 && t.Calendar != (workload.Calendar{}) {
				a.printToStderr("notice: at another load the jobs lose their dates, so the trace's start and zone are left out")
				t.Calendar = workload.Calendar{}
			}
			return a.writeTrace(&output, traces.List{
				Jobs: jobs, Sites: t.Sites, Cores: cmp.Or(input.cores, t.Declared), Resources: t.Resources, Calendar: t.Calendar,
			})
		},
	}
	input.addTo(c)
	output.addTo(c)
	c.Flags().Func("from", "keep the jobs submitted from this `TIME` after the first",
		func(text string) error { return r.from.UnmarshalText([]byte(text)) })
	c.Flags().Func("until", "and before this `TIME` after the first",
		func(text string) error { return r.until.UnmarshalText([]byte(text)) })
	c.Flags().Var(wholeFlag[int]{&r.most, 1, math.MaxInt}, "jobs", "keep the first `N` of those, less any bag that this would cut")
	c.Flags().Var((*positiveFlag)(&r.factor), "load-factor", "multiply the load by `X`, by dividing the gaps between submissions")
	c.Flags().Var((*positiveFlag)(&r.load), "load", "or scale the gaps so that the offered load is `X`")
	c.MarkFlagsMutuallyExclusive("load", "load-factor")
	return c
}
