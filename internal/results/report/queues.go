package report

import (
	"fmt"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// queues is what a run's queues did. Those of one name on several nodes count as one.
type queues struct {
	run    *run
	names  []string
	byName map[string]*queue
}

type queue struct {
	guaranteed, used      float64 // in cores
	jobs                  float64
	wait, slowdown        float64 // sums over the measured jobs
	averaged              float64 // the number of jobs in those sums
	preemptions, lostWork float64
	held                  overTime // cores
}

// readQueues reads the queues' totals. A run that has no file of them has no queues.
func readQueues(stored *results.Stored, r *run) (*queues, error) {
	all := &queues{run: r, byName: map[string]*queue{}}
	if !stored.Has(results.QueuesFile) {
		return all, nil
	}
	return all, stored.Each(results.QueuesFile, func(row *results.Reader) {
		node := r.grid.In(row, "node")
		name, cores := row.Text("queue"), float64(r.grid.Nodes[node].Cores)
		if all.byName[name] == nil {
			all.names = append(all.names, name)
			all.byName[name] = new(queue)
		}
		q := all.byName[name]
		q.guaranteed += cores * row.Number("guaranteed_share")
		if from, to := r.presence(int(node)); to > from { // the share is of the time for which the node was present
			q.used += float64(cores * row.Number("used_share") * min(to.Sub(from).Seconds()/r.makespan(), 1))
		}
		q.jobs += row.Number("jobs_run")
		q.preemptions += row.Number("preemptions")
		q.lostWork += row.Number("lost_work")
	})
}

func (all *queues) add(row *results.Reader, e execution) {
	if all.names == nil || all.byName[row.Text("queue")] == nil {
		return
	}
	q := all.byName[row.Text("queue")]
	cores := 0.0
	for _, interval := range row.Cores(e.cores) {
		cores += float64(interval[1] - interval[0])
	}
	q.held.add(all.run, e.start, e.end, cores)
	if row.Has("waiting_time") && all.run.summary.Measured.Includes(row.Time("submission_time")) {
		q.averaged++
		q.wait += row.Number("waiting_time")
		q.slowdown += row.Number("bounded_slowdown")
	}
}

func (all *queues) describe(p *page) {
	if all.names == nil {
		return
	}
	t := &Table{
		Name: "queues", Labels: 1, Note: "Queues of one name are added up over the nodes.",
		Header: []string{
			"Queue", "Guaranteed cores", "Mean busy cores", "Jobs", "Wait (s)", "Slowdown",
			"Preemptions", "Lost work (core-hours)",
		},
	}
	use := all.run.timePanel("Cores held")
	c := &chart{
		Name: "queues", Title: "Cores by queue", panels: []*plot.Plot{use}, panelHeight: 2.8 * vg.Inch,
		Caption: "A dashed line is a queue's guarantee. Above it, the queue is borrowing. " +
			"Each point is a mean over " + human.Span(all.run.makespan()/timeBins) + ".",
	}
	_, size := human.TimeUnit(all.run.makespan())
	for i, name := range all.names {
		q := all.byName[name]
		t.addFigures(name, q.guaranteed, q.used, q.jobs, q.wait/q.averaged, q.slowdown/q.averaged,
			q.preemptions, q.lostWork/3600)
		if i >= len(distinct) {
			continue
		}
		line, end := curve(q.held.points(all.run), i), all.run.makespan()/size
		guarantee := curve(plotter.XYs{{Y: q.guaranteed}, {X: end, Y: q.guaranteed}}, i)
		line.Width = 1
		guarantee.Width = 0.8
		guarantee.Dashes = []vg.Length{4, 3}
		use.Add(guarantee, line)
		c.key(name, line)
	}
	if len(all.names) > len(distinct) {
		c.Caption += fmt.Sprintf(" These are the first %d queues.", len(distinct))
	}
	use.Y.Min, use.Y.Max = 0, max(use.Y.Max, 1)*1.03
	p.Sections = append(p.Sections, section{Title: "Queues", Tables: []*Table{t}, Charts: []*chart{c}})
}
