package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation"
)

// seedsOf checks that the seeds do not overflow, and returns by how much the jobs' submit times must be
// shaken for the seeds to differ. That is 0 if a workload is a model or has a shake of its own.
func seedsOf(ctx context.Context, overview *simulation.Overview, seeds int, note func(string)) (clock.Duration, error) {
	scenario := overview.Scenario
	if scenario.Seed > math.MaxUint64-uint64(seeds-1) {
		return 0, scenario.Errorf("seed", "there are not %d seeds from this one on; use a smaller one", seeds)
	}
	variesBySeed := func(w config.Workload) bool { return w.Model != "" || w.Shake != nil }
	if seeds == 1 || slices.ContainsFunc(scenario.Workloads, variesBySeed) {
		return 0, nil
	}
	survey, err := overview.Survey(ctx)
	if err != nil {
		return 0, err
	}
	meanGap := survey.Span / clock.Duration(survey.Jobs)
	if meanGap == 0 {
		note("the jobs are fixed and all come at once, so the seeds may not differ; give the workload a shake, such as 1s")
		return 0, nil
	}
	shake := clock.Minute
	if meanGap < shake {
		shake = clock.Microsecond
		for 10*shake <= meanGap {
			shake *= 10
		}
	}
	note(fmt.Sprintf("the jobs are fixed, so each seed moves their submit times by up to %v; "+
		"a workload's shake sets this, and 0 turns it off", shake))
	return shake, nil
}

// seeded returns the scenario of one run.
func seeded(scenario *config.Scenario, seed uint64, shake clock.Duration) (*config.Scenario, error) {
	scenario, err := scenario.Set("seed", strconv.FormatUint(seed, 10))
	if err != nil || shake == 0 {
		return scenario, err
	}
	return scenario.Set("workloads.*.shake", shake.String())
}

const shakenVerdict = "The seeds only shake one set of jobs, so this holds for those jobs and not for others like them."
