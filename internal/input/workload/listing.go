package workload

import (
	"context"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// A Job is a row of a workload file. What is unknown is 0, or -1 for a user, group or queue.
type Job struct {
	ID, Site           string
	Submit             clock.Time
	RunTime, Estimate  clock.Duration
	Cores              int
	Memory             nodes.Bytes
	User, Group, Queue int32
	Needs              *nodes.Needs // nil if it asks for no named resource
}

func (r *record) job(id []byte, site string, needs *nodes.Needs) Job {
	if *needs == (nodes.Needs{}) {
		needs = nil
	}
	return Job{string(id), site, r.submit, r.runTime, max(r.estimate, 0), int(r.cores), r.memory, r.user, r.group, r.queue, needs}
}

// ReadTrace reads a file with no grid to put it on, and returns its jobs in submit order.
func ReadTrace(ctx context.Context, settings config.Workload) (*Trace, []Job, error) {
	settings.NodeFrom = "site"
	t := &Trace{Reading: &Reading{Name: settings.Path, Counts: map[Rule]int64{}}, settings: &settings}
	if err := t.readFile(ctx); err != nil {
		return nil, nil, err
	}
	if len(t.jobs.records) == 0 {
		return t, nil, nil
	}
	t.jobs.countMissingEstimates(t.Reading)
	t.jobs.remarkOnEstimates(t.Reading)
	t.jobs.tidy(t.Reading)
	jobs := make([]Job, len(t.jobs.records))
	for i := range jobs {
		r := &t.jobs.records[i]
		jobs[i] = r.job(t.jobs.appendID(nil, r.position), t.Sites[r.node], t.jobs.needs.of(r.position))
	}
	return t, jobs, nil
}

// Jobs returns all that the workloads submit, in submit order. With several, an id begins with its workload's name.
func (s *Set) Jobs(ctx context.Context, names []string) ([]Job, error) {
	type keyed struct {
		nodes.Key
		Job
	}
	var all []keyed
	for i, w := range s.workloads {
		prefix := ""
		if len(s.workloads) > 1 {
			prefix = s.Readings[i].Name + "-"
		}
		for node, name := range names {
			for next := w.stream(clock.ActorID(node)); next != nil; {
				r, _ := next()
				if r == nil || ctx.Err() != nil {
					break
				}
				key := nodes.Key{Submit: r.submit, Workload: int32(i), Position: r.position}
				all = append(all, keyed{key, r.job(w.appendID([]byte(prefix), r.position), name, s.NeedsOf(key))})
			}
		}
	}
	slices.SortFunc(all, func(a, b keyed) int { return a.Compare(b.Key) })
	jobs := make([]Job, len(all))
	for i := range all {
		jobs[i] = all[i].Job
	}
	return jobs, ctx.Err()
}
