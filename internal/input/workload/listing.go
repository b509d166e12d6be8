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
	Data               *nodes.Bytes // nil if it has none of its own
	User, Group, Queue int32
	Needs              *nodes.Needs // nil if it asks for no named resource
	Bag                string       // the id of its bag; empty if it is in none
	BagEstimate        clock.Duration
}

// listed describes a job of a workload. Its id and that of its bag begin with the prefix.
func listed(w workload, data *workloadData, r *record, bag nodes.Bag, prefix, site string) Job {
	j := Job{
		ID: string(w.appendID([]byte(prefix), r.position)), Site: site,
		Submit: r.submit, RunTime: r.runTime, Estimate: max(r.estimate, 0), Cores: int(r.cores), Memory: r.memory,
		User: r.user, Group: r.group, Queue: r.queue, BagEstimate: bag.Estimate,
	}
	if size := data.of(r.position, j.Cores); size != noData {
		j.Data = new(size)
	}
	table := w.needsOfJobs()
	if needs := table.of(r.position); *needs != (nodes.Needs{}) {
		j.Needs = needs
	}
	if bag.Tasks > 0 {
		j.Bag = string(w.appendBagID([]byte(prefix), bag.Number))
	}
	return j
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
	data := &workloadData{given: t.jobs.data}
	jobs := make([]Job, len(t.jobs.records))
	for i := range jobs {
		r := &t.jobs.records[i]
		jobs[i] = listed(t.jobs, data, r, t.jobs.bags.of(r), "", t.Sites[r.node])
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
				r, bag := next()
				if r == nil || ctx.Err() != nil {
					break
				}
				key := nodes.Key{Submit: r.submit, Workload: int32(i), Position: r.position}
				all = append(all, keyed{key, listed(w, &s.data[i], r, bag, prefix, name)})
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
