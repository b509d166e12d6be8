package report

import (
	"fmt"

	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// resourceUse is how much of each named resource a run's jobs held over time.
type resourceUse struct {
	run         *run
	held        []overTime             // by resource
	interrupted map[string]nodes.Needs // by job, since attempts.csv does not say what a job asked for
}

// newResourceUse goes by the summary, which lists no resources if the folder is too old to give the jobs' needs.
func newResourceUse(r *run) *resourceUse {
	kinds := min(len(r.summary.Resources), len(r.grid.ResourceNames))
	return &resourceUse{run: r, held: make([]overTime, kinds), interrupted: map[string]nodes.Needs{}}
}

// addJob takes any row of jobs.csv, since a job that never finished may have had attempts.
func (u *resourceUse) addJob(row *results.Reader) {
	if len(u.held) == 0 {
		return
	}
	needs := u.run.grid.Needs(row)
	if row.Int("interruptions") > 0 || u.run.grid.Traits.Scheme.Duplicates {
		u.interrupted[row.JobName()] = needs
	}
	if row.Text("starting_time") != "" {
		u.add(needs, execution{start: row.Time("starting_time"), end: row.Time("finish_time")})
	}
}

func (u *resourceUse) addAttempt(row *results.Reader, e execution) {
	u.add(u.interrupted[row.JobName()], e)
}

func (u *resourceUse) add(needs nodes.Needs, e execution) {
	for k := range u.held {
		if needs[k] > 0 {
			u.held[k].add(u.run, e.start, e.end, float64(needs[k]))
		}
	}
}

func (u *resourceUse) describe(p *page, stored *results.Stored) error {
	if len(u.held) == 0 {
		return nil
	}
	t := &Table{
		Name: "resources", Labels: 2,
		Header: []string{
			"Node", "Resource", "Count", "Used (hours)", "Utilisation (%)", "Lent (hours)", "Borrowed (hours)", "Energy (kWh)",
		},
		Note: "Hours are the number held times the time for which they were held. The energy is part of the node's.",
	}
	err := stored.Each(results.ResourcesFile, func(row *results.Reader) {
		if len(t.Rows) == mostRows {
			return
		}
		t.Rows = append(t.Rows, []string{
			row.Text("node"), row.Text("resource"), figure(row.Number("count")), figure(row.Number("used_seconds") / 3600),
			figure(100 * row.Number("utilisation")), figure(row.Number("lent_hours")), figure(row.Number("borrowed_hours")),
			figure(row.Number("energy") / human.KilowattHour),
		})
	})
	if len(t.Rows) == mostRows {
		t.Note += fmt.Sprintf(" The table stops at %s; %s has all.", human.Count(mostRows, "row"), results.ResourcesFile)
	}
	p.Sections = append(p.Sections, section{Title: "Resources", Tables: []*Table{t}, Charts: []*chart{u.chart()}})
	return err
}

func (u *resourceUse) chart() *chart {
	r := u.run
	c := &chart{
		Name: "resources", Title: "Resources held", columns: 1, panelHeight: 1.8 * vg.Inch,
		Caption: "The dashed line is how many the nodes have that are in the grid. " +
			"Each point is a mean over " + human.Span(r.makespan()/timeBins) + ".",
	}
	for k := range u.held {
		name := r.grid.ResourceNames[k]
		var present overTime
		for i := range r.grid.Nodes {
			from, to := r.presence(i)
			present.add(r, from, to, float64(r.grid.Nodes[i].Group.Resource(name).Count))
		}
		held, limit := curve(u.held[k].points(r), 0), curve(present.points(r), 0)
		held.Width = 0.5
		held.FillColor = blend(blue, rgb(0xffffff), 0.8)
		limit.Width = 0.8
		limit.Color = ink
		limit.Dashes = []vg.Length{4, 3}
		panel := r.timePanel(shorten(name, 16) + " held")
		panel.Add(held, limit)
		panel.X.Min = 0
		panel.Y.Min, panel.Y.Max = 0, max(panel.Y.Max, 1)*1.03
		c.panels = append(c.panels, panel)
	}
	return c
}

func describeResource(use results.ResourceUse) string {
	text := fmt.Sprintf("%s in the grid, held for %s hours in all", human.Figure(float64(use.Count)),
		human.Figure(use.UsedSeconds/3600))
	if use.Utilisation != nil {
		text += ", or " + human.Percent(*use.Utilisation) + " of their time"
	}
	if use.Energy != nil {
		text += "; they drew " + human.Joules(*use.Energy)
	}
	return text
}

func resourceMeasures(o *experiment.Outcome) (all []measure) {
	for _, name := range o.Resources() {
		all = append(all, measure{
			experiment.ResourceMeasure(name), "Utilisation of " + name + " (%)", 0.01, +1, true,
			"The share of the resource that jobs held.",
		})
	}
	return all
}
