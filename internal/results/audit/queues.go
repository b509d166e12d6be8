package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gridweave/gridweave/internal/results"
)

type queueName struct{ node, queue string }

type queueTotals struct{ ran, measured, wait, slowdown float64 }

func (a *auditor) countInQueue(r *results.Reader, j *job) {
	if r.Text("queue") == "" {
		return
	}
	name := queueName{r.Text("node"), r.Text("queue")}
	t := a.queues[name]
	t.ran++
	if a.summary.Measured.Includes(j.submit) {
		t.measured++
		t.wait += j.start.Sub(j.submit).Seconds()
		t.slowdown += r.Number("bounded_slowdown")
	}
	a.queues[name] = t
}

func (a *auditor) checkQueues() (err error) {
	if a.stored.Has(results.QueuesFile) {
		err = a.stored.Each(results.QueuesFile, func(r *results.Reader) {
			name := queueName{r.Text("node"), r.Text("queue")}
			t := a.queues[name]
			delete(a.queues, name)
			a.figures.equal(r.Place, "jobs_run", r.Number("jobs_run"), t.ran, 0)
			a.figures.equal(r.Place, "mean_wait", r.Number("mean_wait"), t.wait/t.measured, 0)
			a.figures.equal(r.Place, "mean_bounded_slowdown", r.Number("mean_bounded_slowdown"), t.slowdown/t.measured, 1)
		})
	}
	byName := func(x, y queueName) int { return cmp.Or(cmp.Compare(x.node, y.node), cmp.Compare(x.queue, y.queue)) }
	for _, name := range slices.SortedFunc(maps.Keys(a.queues), byName) {
		a.figures.failf(a.stored.Path(results.JobsFile),
			"jobs ran in queue %s of node %s, which has no row in %s", name.queue, name.node, results.QueuesFile)
	}
	return err
}
