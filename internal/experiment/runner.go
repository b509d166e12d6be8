package experiment

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gridweave/gridweave"
)

type runner struct {
	Experiment
	options  Options
	overview *gridweave.Overview // of the baseline
	notices  []string            // about the inputs
	shaken   bool
	central  int             // a setting that has a broker, or -1
	told     map[string]bool // the gists of the runs' notices
	trials   []trial         // by seed

	mutex sync.Mutex // guards the trials and the callbacks
	ended int64      // jobs, over all runs
}

func (r *runner) noteOnce(text string) {
	if !slices.Contains(r.notices, text) {
		r.notices = append(r.notices, text)
		r.tell(text)
	}
}

func (r *runner) tell(text string) {
	if r.options.Notice != nil {
		r.options.Notice(text)
	}
}

var figures = regexp.MustCompile(`\S*\d\S*`)

// attribute labels a run's notice. It is fresh unless it is about the inputs, or another seed of the
// setting has said the same with other figures.
func (r *runner) attribute(told map[string]bool, seed, setting int, text string) (_ string, fresh bool) {
	label := r.Settings[setting].Label
	gist := label + figures.ReplaceAllString(text, "")
	fresh, told[gist] = !told[gist] && !slices.Contains(r.notices, text), true
	return fmt.Sprintf("%s, seed %s: %s", label, r.seed(seed), text), fresh
}

// runAll goes seed by seed, because a seed's jobs are held until all its runs are done.
func (r *runner) runAll(ctx context.Context) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(r.options.Parallel, 1))
	r.trials = make([]trial, r.Seeds)
	for seed := 0; seed < r.Seeds && groupCtx.Err() == nil; seed++ {
		r.trials[seed] = trial{runs: make([]run, len(r.Settings)), pending: len(r.Settings)}
		for setting := range r.Settings {
			group.Go(func() error { return r.runOne(groupCtx, seed, setting) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (r *runner) runOne(ctx context.Context, seed, setting int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s, t := &r.Settings[setting], &r.trials[seed]
	scenario, err := s.Scenario.Set("seed", r.seed(seed))
	if err != nil {
		return err
	}
	one := &t.runs[setting]
	// Whole runs use the cores better than shards do.
	options := gridweave.Options{Shards: max(r.options.Shards, 1), Extensions: r.options.Extensions, Log: r.options.Log, Observe: one.observe, Progress: r.progress()}
	options.Notice = func(text string) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if text, fresh := r.attribute(r.told, seed, setting, text); fresh {
			r.tell(text)
		}
	}
	if one.summary, err = gridweave.Run(ctx, scenario, options); err != nil {
		return fmt.Errorf("%s, seed %s: %w", s.Label, r.seed(seed), err)
	}
	r.mutex.Lock()
	t.pending--
	last := t.pending == 0
	r.mutex.Unlock()
	if last {
		t.pair(len(r.overview.Scenario.Names))
	}
	return nil
}

// progress returns the callback that adds one run's progress to the experiment's.
func (r *runner) progress() func(gridweave.Progress) {
	if r.options.Progress == nil {
		return nil
	}
	counted := int64(0)
	return func(p gridweave.Progress) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.ended, counted = r.ended+p.Ended-counted, p.Ended
		r.options.Progress(gridweave.Progress{Ended: r.ended, Expected: p.Expected * int64(r.Seeds*len(r.Settings))})
	}
}
