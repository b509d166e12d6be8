package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// runsOf reads back a cell's runs, by seed.
func (w *sweeper) runsOf(cell int) ([]run, error) {
	runs := make([]run, w.Seeds)
	for seed := range runs {
		key := w.cells[cell].key(seed)
		if _, failed := w.failures[key]; failed {
			continue
		}
		s, err := w.store.Load(key)
		if err != nil {
			return nil, err
		} else if s == nil {
			return nil, fmt.Errorf("%s.json has gone while the sweep ran; give the same command again", w.store.Folder(key))
		}
		runs[seed] = run{
			summary: s, notRunDigest: s.NotRunDigest, fairness: results.OrNaN(s.JainIndex),
			wait: results.OrNaN(s.MeanWait), turnaround: results.OrNaN(s.MeanTurnaround),
			slowdown: results.OrNaN(s.MeanBoundedSlowdown), speedup: results.OrNaN(s.MeanSpeedup),
			cost: results.OrNaN(s.MeanCost), tails: tailsOfSummary(s), responses: responsesOfSummary(s),
		}
	}
	counters := countersOf(runs)
	for seed := range runs {
		runs[seed].settingCounters = counters
	}
	return runs, nil
}

// A tabulation makes a sweep's tables from the kept runs. It holds the runs of only two cells at a time.
type tabulation struct {
	*sweeper
	outcome       *Outcome
	notices       *noticeFilter
	windowEnds    []float64 // by baseline cell x seeds + seed: where the energy window that its cells share closes
	hashes        []uint64  // by cell: a hash of its results
	late          []reach   // by cell: the outages that its runs end too soon to meet
	unpaired      int       // the number of cells in which other jobs ran than in their baseline
	partialEnergy bool      // whether some run's energy covers only part of the nodes
	hasBags       bool      // whether any run has bags
	movesData     bool      // whether any run has moved data
	resources     []string  // the sorted names of the resources that any run has
	counters      []string  // the sorted names of the counters that any run has
}

func (w *sweeper) tabulate(ctx context.Context, files results.Files) (*Outcome, error) {
	o := &Outcome{
		Format: outcomeFormat, Kind: SweepKind, Paths: w.Axes.paths(), Axes: w.Axes,
		FirstSeed: w.cells[0].firstSeed, Seeds: w.Seeds,
		Baseline: cmp.Or(w.baseline(), w.Axes.label(0)), Labels: w.labels, Tally: w.tally,
	}
	if w.baselineAxis >= 0 {
		o.BaselinePath = w.Axes[w.baselineAxis].Path
	}
	t := &tabulation{sweeper: w, outcome: o, notices: w.notices.forOutcome(o), windowEnds: make([]float64, len(w.cells)*w.Seeds)}
	for cell := range w.cells {
		if err := cmp.Or(ctx.Err(), t.survey(cell)); err != nil {
			return nil, err
		}
	}
	var failure error
	err := results.WriteRows(files, results.RunsFile, func(yield func(*results.Row) bool) {
		for cell := 0; cell < len(w.cells) && failure == nil; cell++ {
			var runs []run
			runs, failure = t.analyse(cell)
			for seed := range runs {
				if !yield(t.row(cell, seed, &runs[seed])) {
					return
				}
			}
		}
	})
	if err := errors.Join(failure, err); err != nil {
		return nil, err
	}
	o.Verdict = t.verdict()
	return o, writeFindings(files, o)
}

// survey is the first pass over a cell. It gathers what must be known of all cells before any row is written.
func (t *tabulation) survey(cell int) error {
	runs, err := t.runsOf(cell)
	sum, c := fnv.New64a(), &t.cells[cell]
	for seed, r := range runs {
		note := func(text string) { t.notices.noteRun("", t.Axes.label(cell), c.firstSeed+uint64(seed), text) }
		if r.summary == nil {
			note("the run failed: " + t.failures[c.key(seed)])
			_, _ = fmt.Fprint(sum, cell)
			continue
		}
		for _, text := range r.summary.Notices {
			note(text)
		}
		_, _ = fmt.Fprint(sum, r.summary.Digest, r.summary.JobsMeasured, r.summary.Counters) // fmt sorts a map
		if bags := r.summary.Bags; bags != nil {
			// The digest does not tell how the jobs are divided into bags and classes.
			_, _ = fmt.Fprint(sum, bags.All.Count, bags.Long.Count, results.OrNaN(bags.All.MeanResponseTime))
			t.hasBags = true
		}
		if to := r.summary.Energy.To; to != nil {
			end := &t.windowEnds[t.baselineOf(cell)*t.Seeds+seed]
			*end = max(*end, *to)
		}
		t.partialEnergy = t.partialEnergy || r.summary.Energy.Partial
	}
	t.movesData = t.movesData || movesData(runs)
	t.resources = union(t.resources, resourcesOf(runs))
	t.counters = union(t.counters, countersOf(runs))
	t.hashes = append(t.hashes, sum.Sum64())
	t.late = append(t.late, c.reach.missedInTime(runs))
	return err
}

// runsInWindow returns a cell's runs, with their energy worked out over the window that they share with the baseline.
func (t *tabulation) runsInWindow(cell int) ([]run, error) {
	runs, err := t.runsOf(cell)
	for seed := range runs {
		runs[seed].extend(t.windowEnds[t.baselineOf(cell)*t.Seeds+seed])
	}
	return runs, err
}

func (t *tabulation) analyse(cell int) (own []run, err error) {
	if own, err = t.runsInWindow(cell); err != nil {
		return nil, err
	}
	var base []run
	f := Finding{Label: t.Axes.label(cell), Values: t.Axes.values(cell)}
	if other := t.baselineOf(cell); other != cell {
		if base, err = t.runsInWindow(other); err != nil {
			return nil, err
		}
		f.Baseline = t.Axes.label(other)
	}
	if paired := f.measure(own, base, measuresWith(t.resources, t.counters, t.hasBags, t.movesData)); !paired {
		t.unpaired++
	}
	t.outcome.Settings = append(t.outcome.Settings, f)
	return own, nil
}

func (t *tabulation) row(cell, seed int, r *run) *results.Row {
	c, row := &t.cells[cell], newRow(t.outcome.Paths, &t.outcome.Settings[cell])
	describeRun(row, c.firstSeed+uint64(seed), r, false)
	row.Text("run", c.key(seed))
	row.Text("error", t.failures[c.key(seed)])
	describeTrailing(row, r, t.resources, false)
	describeCounters(row, r, t.counters)
	if t.hasBags {
		describeBags(row, r, false)
	}
	if t.movesData {
		describeMeasures(row, r, networkMeasures, false)
	}
	return row
}

// verdict says what a reader of the tables must know.
func (t *tabulation) verdict() []string {
	sentences, cells := []string{}, len(t.cells)
	if t.hasBags {
		sentences = append(sentences, t.bagVerdict()...)
	}
	sentences = append(sentences, t.misses...)
	sentences = append(sentences, tellMisses(t.late, t.nameCells)...)
	say := func(applies bool, format string, args ...any) {
		if applies {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
	var failed, saturated, dropping int
	for _, f := range t.outcome.Settings {
		failed += f.FailedSeeds
		saturated += min(f.SaturatedSeeds, 1)
		if results.OrNaN(f.Measures[JobsNotRun].Mean) > 0 {
			dropping++
		}
	}
	say(failed > 0, "%s failed, and the means leave them out; the column error of runs.csv says why.",
		human.Count(failed, "run"))
	say(saturated > 0, "The grid is saturated in %d of the %d cells, so waits there grow with the length of the run.",
		saturated, cells)
	say(dropping > 0, "Some jobs did not run in %d of the %d cells, and the means and tails there cover only those that did.",
		dropping, cells)
	say(t.unpaired > 0, "In %s other jobs did not run than in the baseline, "+
		"so no difference is given in the means and tails over jobs; compare pairs the jobs.", human.Count(t.unpaired, "cell"))
	say(t.partialEnergy, partialVerdict)
	say(slices.ContainsFunc(t.cells, func(c cell) bool { return c.shake > 0 }), shakenVerdict)
	sentences = append(sentences, t.idleAxes()...)
	return append(sentences, ambiguousCounters(t.counters)...)
}
