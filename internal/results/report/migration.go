package report

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

// migration counts a run's moves, gross and net. A move is a return if it brings a job to a node that it has left before.
type migration struct {
	run    *run
	byNode []nodeMoves

	jobs, moved, returned int64 // all the jobs, those that moved, and those that returned
	mostMoves             int64 // of one job
}

type nodeMoves struct {
	arrivals, departures int64
	returns              int64 // among the arrivals
	lastToLeave          int64 // the job that was last seen to leave, counted from 1
}

func newMigration(r *run) *migration {
	return &migration{run: r, byNode: make([]nodeMoves, len(r.grid.Nodes))}
}

func (m *migration) addMove(from, to clock.ActorID) {
	m.byNode[from].departures++
	m.byNode[to].arrivals++
}

func (m *migration) addJourney(j *journey) {
	m.jobs++
	var moves, returns int64
	for _, l := range j.legs {
		if !l.isMove() {
			continue
		}
		moves++
		m.byNode[l.from].lastToLeave = m.jobs
		if to := &m.byNode[l.to]; to.lastToLeave == m.jobs {
			to.returns++
			returns++
		}
	}
	m.moved += min(moves, 1)
	m.returned += min(returns, 1)
	m.mostMoves = max(m.mostMoves, moves)
}

// describe adds nothing if no job moved.
func (m *migration) describe(p *page) {
	if m.moved > 0 {
		p.Sections = append(p.Sections, section{Title: "Migration", Tables: []*Table{m.table()}, Charts: []*chart{m.chart()}})
	}
}

func (m *migration) table() *Table {
	var gross, net, returns int64
	for _, n := range m.byNode {
		gross += n.arrivals
		net += max(n.arrivals-n.departures, 0)
		returns += n.returns
	}
	row := func(label string, count, among int64, what string) []string {
		return []string{label, humanize.Comma(count), human.Percent(float64(count)/float64(among)) + " of " + what}
	}
	returned := row("Jobs that returned", m.returned, m.moved, "those")
	returned[2] += "; " + human.Percent(float64(m.returned)/float64(m.jobs)) + " of all"
	return &Table{
		Name: "migration", Labels: 1, Header: []string{"Measure", "Count", "Share"},
		Note: "Gross counts every move. Net adds up the arrivals less the departures, over the nodes that gained jobs. " +
			"A return is a move to a node that the job had left.",
		Rows: [][]string{
			{"Gross moves", humanize.Comma(gross), ""},
			row("Net moves", net, gross, "the gross moves"),
			row("Returns", returns, gross, "the gross moves"),
			row("Jobs that moved", m.moved, m.jobs, "all jobs"),
			returned,
			{"Most moves of one job", humanize.Comma(m.mostMoves), ""},
		},
	}
}

// shown returns all the nodes if there is room to name them, and otherwise those with the most moves.
func (m *migration) shown() []int {
	const mostBars = 32
	if len(m.byNode) <= mostBars {
		return evenIndexes(len(m.byNode), len(m.byNode))
	}
	moves := make([]int64, len(m.byNode))
	for i, n := range m.byNode {
		moves[i] = n.arrivals + n.departures
	}
	return greatest(moves, mostBars)
}

func (m *migration) chart() *chart {
	p, shown := withGrid(newPanel("Node", "Departures (below 0) and arrivals")), m.shown()
	c := &chart{
		Name: "migration", Title: "Gross and net migration by node", panels: []*plot.Plot{p}, panelHeight: 3 * vg.Inch,
		Caption: "The bars count every move. A node with long bars and a mark near 0 sent away about as many jobs as it took.",
	}
	if len(shown) < len(m.byNode) {
		c.Caption += fmt.Sprintf(" These are the %s with the most moves.", human.Count(len(shown), "node"))
	}
	light, net := blend(blue, rgb(0xffffff), 0.45), &series{style: slices.Index(distinct, rgb(0x000000)), small: len(shown) > 16}
	var names []string
	var mostIn, mostOut int64
	for i, node := range shown {
		n := &m.byNode[node]
		names = append(names, m.run.grid.Nodes[node].Name)
		net.add(exactly(float64(i)), exactly(float64(n.arrivals-n.departures)))
		mostIn = max(mostIn, n.arrivals)
		mostOut = max(mostOut, n.departures)
	}
	p.Add(painter(func(canvas draw.Canvas, at func(x, y float64) vg.Point) {
		half := min(0.38, 0.05*float64(len(shown)))
		for i, node := range shown {
			n, left, right := &m.byNode[node], float64(i)-half, float64(i)+half
			firstArrivals := float64(n.arrivals - n.returns)
			fillBox(&canvas, grey, at(left, -float64(n.departures)), at(right, 0))
			fillBox(&canvas, light, at(left, 0), at(right, firstArrivals))
			fillBox(&canvas, vermilion, at(left, firstArrivals), at(right, float64(n.arrivals)))
		}
	}), net)
	c.key("arrivals", swatch{light})
	if m.returned > 0 {
		c.key("arrivals that are returns", swatch{vermilion})
	}
	c.key("departures", swatch{grey})
	c.key("net", net)
	labelXAxis(p, names, chartWidth-60)
	p.Y.Tick.Marker = plainTicks{whole: true}
	p.Y.Min, p.Y.Max = -1.05*float64(mostOut), 1.05*float64(mostIn)
	return c
}
