package report

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// A run holds what the report needs of a run, gathered in one pass through its tables.
type run struct {
	summary *results.Summary
	grid    *results.Grid
	cores   int64

	began, ended       clock.Time // the first submission and the last finish
	steps              []step
	offered            []float64 // by origin: core-seconds at its speed
	lastSubmit         clock.Time
	stayed, moved, all slowdowns
	gantts             *gantts
	layout             *layout
	queues             *queues
	resources          *resourceUse
	nodeQueues         *nodeQueues
	migration          *migration
	transits           *transits
}

// A step is a row of the timeline.
type step struct {
	from, length         float64 // seconds, from the first submission
	busy, waiting, power float64
	cores                float64 // of the nodes that were present
}

func runPage(ctx context.Context, stored *results.Stored, options Options) (_ *page, err error) {
	r := &run{summary: stored.Summary}
	if err := r.read(ctx, stored, options); err != nil {
		return nil, err
	}
	scheme := results.SchemeTitle(r.grid.Brokering.Kind, stored.Run.Inputs)
	p := &page{
		Title: fmt.Sprintf("A run of %s on %s", scheme, human.Count(len(r.grid.Nodes), "node")),
		Subtitle: fmt.Sprintf("%s; %s topology; seed %d; digest %.16s",
			human.Count(r.cores, "core"), r.grid.Topology.Kind, r.grid.Seed, r.summary.Digest),
		Notices:  r.summary.Notices,
		Sections: []section{{Title: "Summary", Tables: []*Table{SummaryTable(r.summary)}}},
	}
	describeSchemeTables(p, r.summary)
	if len(r.steps) == 0 {
		return p, nil // no job took any time
	}
	if err := describeBags(p, stored, r.grid); err != nil {
		return nil, err
	}
	if len(r.grid.Nodes) > 1 {
		p.add("The grid", "", r.gridChart())
	}
	p.add("Over time", "", r.timelineCharts()...)
	r.nodeQueues.describe(p)
	r.migration.describe(p)
	if err := describeNetwork(p, stored, r); err != nil {
		return nil, err
	}
	if err := describeMessages(p, stored, r); err != nil {
		return nil, err
	}
	if r.all.jobs > 0 {
		p.add("Slowdown", "", r.slowdownChart())
	}
	if err := describeServers(p, stored, r); err != nil {
		return nil, err
	}
	if err := r.resources.describe(p, stored); err != nil {
		return nil, err
	}
	r.queues.describe(p)
	if err := describeMarket(p, stored, r); err != nil {
		return nil, err
	}
	p.add("Schedules", r.gantts.text, r.gantts.charts()...)
	if r.summary.Energy.Total != nil {
		p.Sections = append(p.Sections, section{
			Title: "Energy", Charts: []*chart{r.energyChart()}, Tables: []*Table{r.energyTable()},
		})
	}
	if err := describeOutages(p, stored, r); err != nil {
		return nil, err
	}
	r.describeLoans(p)
	p.Sections = append(p.Sections, section{Title: "Nodes", Tables: []*Table{r.nodeTable()}})
	return p, nil
}

func (r *run) read(ctx context.Context, stored *results.Stored, options Options) (err error) {
	if r.grid, err = stored.Grid(); err != nil {
		return err
	}
	for _, n := range r.grid.Nodes {
		r.cores += n.Cores
	}
	err = stored.Each(results.TimelineFile, func(row *results.Reader) {
		if r.steps == nil {
			r.began = row.Time("time")
		}
		r.ended = row.Time("time").Add(row.Duration("duration"))
		r.steps = append(r.steps, step{
			from: row.Time("time").Sub(r.began).Seconds(), length: row.Duration("duration").Seconds(),
			busy: row.Number("busy_cores"), waiting: row.Number("waiting_jobs"), power: row.Number("power"),
		})
	})
	if err != nil || len(r.steps) == 0 {
		return err
	}
	if r.gantts, err = newGantts(r.grid, r.began, r.makespan(), options); err != nil {
		return err
	}
	r.offered = make([]float64, len(r.grid.Nodes))
	r.layout = newLayout(r.grid)
	r.resources = newResourceUse(r)
	r.countPresentCores()
	if r.queues, err = readQueues(stored, r); err != nil {
		return err
	}
	r.nodeQueues = newNodeQueues(r)
	r.migration = newMigration(r)
	r.transits = &transits{run: r}
	jobs, journeys := stored.Read(results.JobsFile), openJourneys(stored, r.grid, r.countMove)
	for jobs.Next() && ctx.Err() == nil {
		r.readJob(jobs)
		j := journeys.of(jobs)
		r.nodeQueues.add(j)
		r.migration.addJourney(j)
	}
	return cmp.Or(jobs.Close(), journeys.close(ctx), ctx.Err(), stored.Each(results.AttemptsFile, r.readAttempt))
}

func (r *run) countMove(move leg, congestion clock.Duration) {
	r.layout.addMove(move.from, move.to)
	r.migration.addMove(move.from, move.to)
	r.transits.add(move, congestion)
}

func (r *run) readAttempt(row *results.Reader) {
	e := execution{r.grid.In(row, "node"), row.Time("start"), row.Time("end"), "cores", interruptedExecution}
	r.gantts.add(row, e)
	r.queues.add(row, e)
	r.resources.addAttempt(row, e)
}

func (r *run) makespan() float64 {
	last := r.steps[len(r.steps)-1]
	return last.from + last.length
}

func (r *run) readJob(row *results.Reader) {
	r.resources.addJob(row)
	if row.Text("starting_time") == "" {
		return
	}
	origin, node := r.grid.In(row, "origin"), r.grid.In(row, "node")
	submit := row.Time("submission_time")
	work := float64(row.Int("requested_number_of_resources")) * row.Duration("service_time").Seconds()
	r.offered[origin] += work * r.grid.Nodes[node].Speed / r.grid.Nodes[origin].Speed
	r.lastSubmit = max(r.lastSubmit, submit)
	e := execution{node, row.Time("starting_time"), row.Time("finish_time"), "allocated_resources", localExecution}
	if origin != node {
		e.kind = migratedExecution
	}
	r.gantts.add(row, e)
	r.queues.add(row, e)
	if r.summary.Measured.Includes(submit) {
		own, slowdown := &r.stayed, row.Number("bounded_slowdown")
		if origin != node {
			own = &r.moved
		}
		own.add(slowdown)
		r.all.add(slowdown)
	}
}

func (r *run) timePanel(label string) *plot.Plot {
	unit, _ := human.TimeUnit(r.makespan())
	return withGrid(newPanel("Time since the first submission ("+unit+")", label))
}

func (r *run) timelineCharts() []*chart {
	_, size := human.TimeUnit(r.makespan())
	over := func(name, title, label, caption string, of func(step) float64) *chart {
		p, line := r.timePanel(label), curve(nil, 0)
		for _, s := range r.steps {
			y := of(s)
			if math.IsNaN(y) || math.IsInf(y, 0) {
				y = 0
			}
			line.XYs = append(line.XYs,
				plotter.XY{X: s.from / size, Y: y}, plotter.XY{X: (s.from + s.length) / size, Y: y})
		}
		line.Width = 0.5
		line.FillColor = blend(blue, rgb(0xffffff), 0.8)
		p.Add(line)
		p.Y.Min, p.Y.Max = 0, cmp.Or(p.Y.Max, 1)*1.03
		caption += " Each point is a mean over " + human.Span(r.steps[0].length) + "."
		return &chart{Name: name, Title: title, Caption: caption, panels: []*plot.Plot{p}, panelHeight: 1.8 * vg.Inch}
	}
	charts := []*chart{
		over("queue", "Waiting jobs", "Waiting jobs", "In the whole grid, counting those in transit.",
			func(s step) float64 { return s.waiting }),
		over("utilisation", "Utilisation", "Busy cores (%)", "The share of the cores in the grid that are busy.",
			func(s step) float64 { return 100 * s.busy / s.cores }),
	}
	charts[1].panels[0].Y.Max = 100
	if e := r.summary.Energy; e.Total != nil {
		name, watts := prefixed(*e.Total/r.makespan(), "W")
		charts = append(charts, over("power", "Power", "Power ("+name+")", "Of all nodes that have a power model.",
			func(s step) float64 { return s.power / watts }))
	}
	return charts
}

// prefixed returns the multiple of a unit that suits an amount.
func prefixed(amount float64, unit string) (name string, size float64) {
	power := min(int(math.Log10(max(amount, 1))/3), 3)
	return []string{"", "k", "M", "G"}[power] + unit, math.Pow(1000, float64(power))
}

// slowdowns counts jobs in bins of equal ratio. Bin 0 has those that were not slowed at all.
type slowdowns struct {
	jobs int64
	bins []int64
}

const binsPerDecade = 40

func (s *slowdowns) add(slowdown float64) {
	bin := 0
	if slowdown > 1 {
		bin = int(math.Ceil(math.Log10(slowdown) * binsPerDecade))
	}
	s.bins = append(s.bins, make([]int64, max(bin+1-len(s.bins), 0))...)
	s.bins[bin]++
	s.jobs++
}

func (r *run) slowdownChart() *chart {
	p := withGrid(newPanel("Bounded slowdown", "Jobs with no more than this (%)"))
	c := &chart{
		Name: "slowdown", Title: "The distribution of slowdown", panels: []*plot.Plot{p}, panelHeight: 2.6 * vg.Inch,
		Caption: fmt.Sprintf("A job's bounded slowdown is its turnaround over its execution time, "+
			"which counts as at least %v. It is 1 for a job that did not wait, so a higher curve is better.",
			r.grid.Measures.SlowdownBound),
	}
	bins := max(len(r.all.bins), binsPerDecade+1)
	for style, s := range []*slowdowns{&r.all, &r.stayed, &r.moved} {
		if style > 0 && r.stayed.jobs*r.moved.jobs == 0 {
			break
		}
		line, below := curve(nil, style), int64(0)
		for bin := range bins {
			if bin < len(s.bins) {
				below += s.bins[bin]
			}
			slowdown := math.Pow(10, float64(bin)/binsPerDecade)
			line.XYs = append(line.XYs, plotter.XY{X: slowdown, Y: 100 * float64(below) / float64(s.jobs)})
		}
		line.StepStyle = plotter.PostStep
		line.Dashes = [][]vg.Length{nil, {5, 2}, {1.5, 1.5}}[style]
		p.Add(line)
		group := []string{"all", "ran where submitted", "ran elsewhere"}[style]
		c.key(group+" ("+human.Count(s.jobs, "job")+")", line)
	}
	makeLogarithmic(&p.X, 1, p.X.Max)
	p.Y.Min, p.Y.Max = 0, 101
	return c
}

// load returns the work submitted at a node over what it can do while it is present, until the grid's last submission.
// It is NaN if that leaves no time. For a node that runs dry early, it is less than its offered load.
func (r *run) load(node int) float64 {
	joins, leaves := r.grid.Nodes[node].Group.Presence()
	present := min(leaves, r.lastSubmit).Sub(max(joins, r.began))
	if present <= 0 {
		return math.NaN()
	}
	return r.offered[node] / float64(r.grid.Nodes[node].Cores) / present.Seconds()
}

func (r *run) nodeTable() *Table {
	t := &Table{
		Name: "nodes", Labels: 1,
		Note: "Work, wait and slowdown are of the jobs submitted at the node, wherever they ran. " +
			"The work is a share of what the node can do until the grid's last submission. " +
			"A node counts only while it is in the grid.",
		Header: []string{
			"Node", "Cores", "Submitted", "Ran here", "Work submitted (%)", "Utilisation (%)",
			"Wait (s)", "Slowdown", "Energy (kWh)",
		},
	}
	if len(r.grid.Nodes) > mostRows {
		t.Note += fmt.Sprintf(" The table stops at %s; nodes.csv in the results folder has all.",
			human.Count(mostRows, "node"))
	}
	for i, n := range r.grid.Nodes[:min(len(r.grid.Nodes), mostRows)] {
		t.addFigures(n.Name, float64(n.Cores), float64(n.Submitted), float64(n.Ran),
			100*r.load(i), 100*n.Utilisation, n.Wait, n.Slowdown, n.Energy/human.KilowattHour)
	}
	return t
}
