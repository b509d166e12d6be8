package experiment

import (
	"context"
	"fmt"
	"sync"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

// runner carries out a comparison.
type runner struct {
	Experiment
	options   Options
	overview  *simulation.Overview // of the baseline
	inputs    [][]results.Input    // by setting
	shake     clock.Duration
	central   int      // a setting that has a broker, or -1
	trials    []trial  // by seed
	resources []string // the sorted names of the resources that any run has
	movesData bool     // whether any run has moved data
	counters  []string // the sorted names of the counters that any run has
	reaches   []reach  // by setting

	mutex   sync.Mutex // guards the trials and the callbacks
	notices noticeFilter
	ended   int64 // jobs, over all runs
}

// heldJobBytes is the memory that a comparison takes for each job of a run, until all the runs of its seed have ended.
const heldJobBytes = 250

// planMemory refuses a comparison that is too large, and otherwise returns how many runs to start at once. The
// settings have the same nodes and jobs, and so the same estimate.
func (r *runner) planMemory() (atATime int, _ error) {
	const mostJobs = 1 << 40 // far beyond any machine, and few enough that the products cannot overflow
	held := nodes.Bytes(min(r.overview.ExpectedJobs, mostJobs)) * heldJobBytes
	one := r.overview.Memory
	one.Common += held
	settings := len(r.Settings)
	return r.options.runsAtATime(r.Seeds*settings, "the comparison", one, held*nodes.Bytes(settings-1))
}

// runAll goes seed by seed, because a seed's jobs are held until all its runs are done.
func (r *runner) runAll(ctx context.Context, atATime int) error {
	settings := len(r.Settings)
	for range r.Seeds {
		r.trials = append(r.trials, trial{runs: make([]run, settings), pending: settings})
	}
	return inParallel(ctx, atATime, r.Seeds*settings, func(ctx context.Context, i int) error {
		return r.runOne(ctx, i/settings, i%settings)
	})
}

func (r *runner) runOne(ctx context.Context, seed, setting int) error {
	s, t := &r.Settings[setting], &r.trials[seed]
	scenario, err := seeded(s.Scenario, r.seed(seed), r.shake)
	if err != nil {
		return err
	}
	one, options := &t.runs[setting], r.options.ofOneRun()
	options.Observe = one.observe
	options.Progress = r.progress()
	options.Notice = func(text string) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.notices.noteRun(s.Label, s.Label, r.seed(seed), text)
	}
	if one.summary, err = r.options.simulate(ctx, scenario, r.inputs[setting], options); err != nil {
		return fmt.Errorf("%s, seed %d: %w", s.Label, r.seed(seed), err)
	}
	r.mutex.Lock()
	t.pending--
	last := t.pending == 0
	r.mutex.Unlock()
	if last {
		t.pair(len(r.overview.Scenario.Names), r.overview.Scenario.Measures.LongBag)
	}
	return nil
}

// gatherNames finds the counters of each setting, and the counters and resources of them all, once every run has ended.
func (r *runner) gatherNames() {
	for setting := range r.Settings {
		names := countersOf(r.runsOf(setting))
		for seed := range r.trials {
			r.trials[seed].runs[setting].settingCounters = names
		}
		r.counters = union(r.counters, names)
		r.resources = union(r.resources, resourcesOf(r.runsOf(setting)))
		r.movesData = r.movesData || movesData(r.runsOf(setting))
	}
}

// progress returns the callback that adds one run's progress to the experiment's.
func (r *runner) progress() func(simulation.Progress) {
	if r.options.Progress == nil {
		return nil
	}
	counted := int64(0)
	return func(p simulation.Progress) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.ended += p.Ended - counted
		counted = p.Ended
		r.options.Progress(simulation.Progress{Ended: r.ended, Expected: p.Expected * int64(r.Seeds*len(r.Settings))})
	}
}
