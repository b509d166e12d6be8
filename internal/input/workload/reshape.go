package workload

import (
	"math"
	"sort"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
)

// This file cuts a trace and changes its load, for both a scenario and the command that converts traces. The jobs are in
// submit order, and submit returns where one keeps its time.

// Cut returns the jobs that are submitted at or after from and before until, both counted from the first submission.
func Cut[J any](jobs []J, submit func(*J) *clock.Time, from, until clock.Duration) []J {
	at := func(d clock.Duration) int {
		return sort.Search(len(jobs), func(i int) bool { return submit(&jobs[i]).Sub(*submit(&jobs[0])) >= d })
	}
	return jobs[at(from):at(max(from, until))]
}

// ScaleLoad multiplies the load by dividing the times since the first submission. It reports whether they stay in range.
func ScaleLoad[J any](jobs []J, submit func(*J) *clock.Time, factor float64) bool {
	first := *submit(&jobs[0])
	for i := range jobs {
		at := submit(&jobs[i])
		since := math.Round(float64(at.Sub(first)) / factor)
		if !(float64(first)+since <= float64(clock.MaxInput)) {
			return false
		}
		*at = first.Add(clock.Duration(since))
	}
	return true
}

// reshape applies the keys from, until and load_factor. It leaves the jobs as if they had been read from a converted file,
// since their places in the file break ties and decide their random estimates.
func (t *Trace) reshape(scenario *config.Resolved, path string) error {
	s := t.settings
	if s.From == nil && s.Until == nil && s.LoadFactor == nil || len(t.jobs.records) == 0 {
		return nil
	}
	t.jobs.order(t.Reading)
	all := t.jobs.records
	submit := func(r *record) *clock.Time { return &r.submit }
	kept := Cut(all, submit, valueOr(s.From, 0), valueOr(s.Until, clock.Forever))
	if len(kept) == 0 {
		return scenario.Errorf(path, "from and until leave no job of %s, whose last comes %v after its first; "+
			"count them from the first submission", s.Path, all[len(all)-1].submit.Sub(all[0].submit))
	}
	for range len(all) - len(kept) {
		t.skip(OutsideWindow)
	}
	if !ScaleLoad(kept, submit, valueOr(s.LoadFactor, 1)) {
		return scenario.Errorf(path+".load_factor", "it would stretch the trace over centuries; raise it")
	}
	t.jobs = t.jobs.only(kept)
	return nil
}

// only returns a workload of some of the records. They keep their ids, bags, needs and data, and get new positions.
func (p *replay) only(records []record) *replay {
	kept := &replay{records: make([]record, 0, len(records)), labels: map[int64]string{}}
	needs := newNeedsBuilder(p.needs.Distinct[0])
	for i, r := range records {
		if label, ok := p.labels[r.position]; ok {
			kept.labels[int64(i)] = label
		}
		needs.add(*p.needs.of(r.position))
		kept.data.add(i, p.data.of(r.position))
		kept.add(&r, p.number(r.position))
	}
	kept.needs = needs.needsTable
	kept.bags = p.bags.only(kept.records)
	return kept
}
