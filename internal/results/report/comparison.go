package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

func describeComparison(p *page, stored *results.Stored, o *experiment.Outcome, shown []measure) error {
	p.Title = "A comparison of " + human.Count(len(o.Settings), "brokering scheme")
	p.Subtitle = fmt.Sprintf("Every scheme had the same jobs, for %s from %d", human.Count(o.Seeds, "seed"), o.FirstSeed)
	// The tails have a table of their own, since one with every measure would be too long for a paper's page.
	means := slices.DeleteFunc(measuresOf(o), measure.isTail)
	p.Sections = append(p.Sections, section{Title: "Summary", Tables: []*Table{comparisonTable(o, means)}})
	describeTails(p, o)
	var charts []*chart
	for _, m := range shown {
		charts = append(charts, schemeChart(o, m))
	}
	p.add("By scheme", "", charts...)
	winners, err := winnersChart(stored, o)
	if winners != nil {
		p.add("Winners and losers", "", winners)
	}
	if err != nil {
		return err
	}
	if len(shown) > 0 {
		p.add("What it costs", "", costChart(o, shown[0]))
	}
	return compareLoans(p, stored, o)
}

func describeTails(p *page, o *experiment.Outcome) {
	shown := slices.DeleteFunc(slices.Clone(measures), func(m measure) bool { return !m.isTail() || !m.exists(o) })
	if len(shown) == 0 {
		return
	}
	tails := section{Title: "Tails", Tables: []*Table{newSchemeTable("tails", o, shown).Table}}
	if c := distributionChart(o); c != nil {
		tails.Charts = []*chart{c}
	}
	p.Sections = append(p.Sections, tails)
}

// schemeLabel names a scheme in a chart, which has no other way to tell that it is saturated.
func schemeLabel(o *experiment.Outcome, i int) string {
	label := o.Labels.Scheme(o.Settings[i].Label)
	if o.Settings[i].SaturatedSeeds > 0 {
		return label + " (saturated)"
	}
	return label
}

const intervalCaption = "Bars are 95% intervals over the seeds."

func schemeChart(o *experiment.Outcome, m measure) *chart {
	p, values := withGrid(newPanel(m.title, "")), newExtent()
	labels := make([]string, len(o.Settings))
	for i := range o.Settings {
		row, s := len(labels)-1-i, &series{style: i}
		s.add(m.of(&o.Settings[i]), exactly(float64(row)))
		labels[row] = schemeLabel(o, i)
		values.add(s.x[0])
		p.Add(s)
	}
	values.fit(&p.X)
	labelAxis(&p.Y, labels, len(labels))
	return &chart{
		Name: m.fileName(), Title: m.title, panels: []*plot.Plot{p}, panelHeight: 48 + 16*vg.Length(len(labels)),
		Caption: m.explain() + " " + intervalCaption + " " +
			"Schemes whose bars overlap may still differ: the table's differences are taken seed by seed.",
	}
}

func costChart(o *experiment.Outcome, m measure) *chart {
	messages := measureNamed(experiment.MessagesPerJob)
	p := withGrid(newPanel(messages.title, m.title))
	xs, ys := newExtent(), newExtent()
	c := &chart{
		Name: "quality-against-messages", Title: "Quality against messages",
		panels: []*plot.Plot{p}, panelHeight: 3 * vg.Inch,
		Caption: "Further left is cheaper. " + m.explain() + " " + intervalCaption,
	}
	for i := range o.Settings {
		s := &series{style: i}
		s.add(messages.of(&o.Settings[i]), m.of(&o.Settings[i]))
		xs.add(s.x[0])
		ys.add(s.y[0])
		p.Add(s)
		c.key(schemeLabel(o, i), s)
	}
	xs.fit(&p.X)
	ys.fit(&p.Y)
	return c
}

// winnersChart returns nil if no scheme can be set against the reference.
func winnersChart(stored *results.Stored, o *experiment.Outcome) (*chart, error) {
	const mostNamed, mostPoints = 32, 400
	ratios, extent := map[string][]float64{}, newExtent()
	var names []string
	err := stored.Each(results.OriginsFile, func(r *results.Reader) {
		if label := r.Text("label"); label == o.Reference {
			names = append(names, r.Text("node"))
		} else {
			ratios[label] = append(ratios[label], r.Number("ratio"))
			extent.add(exactly(r.Number("ratio")))
		}
	})
	if err != nil || math.IsInf(extent.low, 0) {
		return nil, err
	}
	reference := o.Labels.Scheme(o.Reference)
	p := withGrid(newPanel("Node where the jobs were submitted", "Slowdown over "+shorten(reference, 12)+"'s"))
	c := &chart{
		Name: "winners-and-losers", Title: "Who gains, by node", panels: []*plot.Plot{p}, panelHeight: 3.2 * vg.Inch,
		Caption: "The mean bounded slowdown of each node's own jobs, as a multiple of that under " + reference +
			". Nodes below the dashed line gain, and those above it lose. " +
			"origins.csv says which differences are significant.",
	}
	if referenceIsSaturated(o) {
		p.Title.Text = shorten(reference, 40) + " is saturated, so these ratios depend on the length of the run"
	}
	makeLogarithmic(&p.Y, max(min(extent.low, 1), 1e-6)/1.3, max(extent.high, 1)*1.3)
	p.Add(dashedLevel(p, 1))
	ranked := len(names) > mostNamed
	if ranked {
		p.X.Label.Text = "Nodes, from the one that gains most under each scheme (%)"
		p.X.Min, p.X.Max = 0, 100
	} else {
		labelXAxis(p, names, chartWidth-60)
	}
	for i, f := range o.Settings {
		s, own := &series{style: i, joined: ranked}, ratios[f.Label]
		if ranked {
			own = slices.Sorted(slices.Values(slices.DeleteFunc(own, math.IsNaN)))
		}
		points := min(len(own), mostPoints)
		for k := range points {
			node := k * (len(own) - 1) / max(points-1, 1)
			x := float64(node) + 0.7*((float64(i)+0.5)/float64(len(o.Settings))-0.5)
			if ranked {
				x = 100 * float64(node) / float64(max(len(own)-1, 1))
			}
			s.add(exactly(x), exactly(own[node]))
		}
		p.Add(s)
		if points > 0 {
			c.key(schemeLabel(o, i), s)
		}
	}
	return c, nil
}
