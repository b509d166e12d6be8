package experiment

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

// isKept reports whether the folder has all that is wanted of a run. A run that is damaged gets a notice.
func (w *sweeper) isKept(key string) bool {
	summary, loadErr := w.store.Load(key)
	hasFolder, folderErr := w.store.CheckFolder(key)
	if loadErr != nil || folderErr != nil {
		w.notices.say("the files of the run " + w.store.Folder(key) + " are cut or altered, so it is simulated again")
		w.rewritten[key] = hasFolder
		return false
	}
	return summary != nil && (hasFolder || !w.JobFiles)
}

// missing returns the runs that are yet to be simulated, each as cell x seeds + seed. Cells that
// come to the same scenario share their runs.
func (w *sweeper) missing() (runs []int32) {
	seen := map[[sha256.Size]byte]bool{}
	for i := range w.cells {
		c := &w.cells[i]
		for seed := 0; seed < w.Seeds && !seen[c.hash]; seed++ {
			if w.isKept(c.key(seed)) {
				w.tally.Kept++
			} else {
				runs = append(runs, int32(i*w.Seeds+seed))
			}
		}
		seen[c.hash] = true
	}
	return runs
}

// planMemory refuses a sweep with a run that is too large, and otherwise returns how many runs to start at once.
// Only the runs that are missing count, so that a small machine can tabulate what larger ones have simulated.
func (w *sweeper) planMemory(runs []int32) (atATime int, _ error) {
	if len(runs) == 0 {
		return 1, nil
	}
	need := func(run int32) nodes.Bytes { return w.cells[int(run)/w.Seeds].memory.Total() }
	largest := int(slices.MaxFunc(runs, func(a, b int32) int { return cmp.Compare(need(a), need(b)) })) / w.Seeds
	return w.options.runsAtATime(len(runs), w.Axes.label(largest), w.cells[largest].memory, 0)
}

func (w *sweeper) runAll(ctx context.Context) error {
	var mutex sync.Mutex // guards the tally, the failures and the callbacks
	runs := w.missing()
	if w.tally.Kept > 0 {
		w.notices.say(fmt.Sprintf("%d of the %d runs are kept from before", w.tally.Kept, w.tally.Kept+len(runs)))
	}
	atATime, err := w.planMemory(runs)
	if err != nil {
		return err
	}
	progress := func() {
		if w.options.Progress != nil && len(runs) > 0 {
			ended := w.tally.Simulated + w.tally.Failed
			w.options.Progress(simulation.Progress{Ended: int64(ended), Expected: int64(len(runs))})
		}
	}
	progress()
	return inParallel(ctx, atATime, len(runs), func(ctx context.Context, i int) error {
		index, seed := int(runs[i])/w.Seeds, int(runs[i])%w.Seeds
		c, label := &w.cells[index], w.Axes.label(index)
		kept, err := w.simulate(ctx, index, seed, func(text string) {
			mutex.Lock()
			defer mutex.Unlock()
			w.notices.noteRun("", label, c.firstSeed+uint64(seed), text)
		})
		switch {
		case err == nil:
			if err := w.store.Save(c.key(seed), kept); err != nil {
				return err
			}
		case ctx.Err() != nil, results.IsFull(err), errors.Is(err, remote.ErrChanged), errors.Is(err, remote.ErrNoWorkers):
			return err // every further run would fail too
		}
		mutex.Lock()
		defer mutex.Unlock()
		if err == nil {
			w.tally.Simulated++
		} else {
			w.tally.Failed++
			w.failures[c.key(seed)] = err.Error()
			w.notices.noteRun("", label, c.firstSeed+uint64(seed), "the run failed: "+err.Error())
		}
		progress()
		return nil
	})
}

func (w *sweeper) simulate(ctx context.Context, index, seed int, notice func(string)) (*results.Summary, error) {
	c := &w.cells[index]
	scenario, err := w.Axes.apply(w.Scenario, index)
	if err == nil {
		scenario, err = seeded(scenario, c.firstSeed+uint64(seed), c.shake)
	}
	if err != nil {
		return nil, err
	}
	options := w.options.ofOneRun()
	options.Notice = notice
	if w.JobFiles || w.rewritten[c.key(seed)] {
		options.Dir = w.store.Folder(c.key(seed))
		options.Replace = true
	}
	return w.options.simulate(ctx, scenario, c.inputs, options)
}
