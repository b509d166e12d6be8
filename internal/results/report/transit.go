package report

import (
	"cmp"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// transits adds up how long a run's moves took, by when they left.
type transits struct {
	run     *run
	columns [100]struct{ moves, transit, congestion float64 } // the times are in seconds
	longest clock.Duration
}

func (t *transits) add(move leg, congestion clock.Duration) {
	share := move.start.Sub(t.run.began).Seconds() / cmp.Or(t.run.makespan(), 1)
	column := &t.columns[int(min(max(share*float64(len(t.columns)), 0), float64(len(t.columns)-1)))]
	column.moves++
	column.transit += move.end.Sub(move.start).Seconds()
	column.congestion += congestion.Seconds()
	t.longest = max(t.longest, move.end.Sub(move.start))
}

func (t *transits) table() *Table {
	n := t.run.summary.Network
	mean, congestion := results.OrNaN(n.MeanTransit), results.OrNaN(n.MeanCongestion)
	table := &Table{
		Name: "transit", Labels: 2, Header: []string{"Measure", "Result"},
		Note: "A job is in transit from leaving one node to arriving at the next. " +
			"Congestion is the time that sharing the links has added to that.",
		Rows: [][]string{
			{"Data moved", withPrefix(n.Bytes, "B") + " in " + human.Count(t.run.summary.Migrations, "move")},
			{"Time in transit", "mean " + human.Span(mean) + ", worst " + human.Span(t.longest.Seconds())},
		},
	}
	if !t.run.grid.SharesLinks() {
		table.Rows = append(table.Rows, []string{"Congestion", "not modelled, since sharing is off"})
		return table
	}
	late := float64(n.LateMoves) / float64(t.run.summary.Migrations)
	share := human.Percent(congestion / mean)
	table.Rows = append(table.Rows,
		[]string{"Congestion", "mean " + human.Span(congestion) + ", or " + share + " of the time in transit"},
		[]string{"Moves that it delayed", humanize.Comma(n.LateMoves) + ", or " + human.Percent(late)})
	return table
}

func (t *transits) chart() *chart {
	highest := 0.0
	for _, column := range t.columns {
		highest = max(highest, column.transit/max(column.moves, 1))
	}
	unit, size := human.TimeUnit(highest)
	_, timeSize := human.TimeUnit(t.run.makespan())
	p, width := t.run.timePanel("Time in transit ("+unit+")"), t.run.makespan()/float64(len(t.columns))
	c := &chart{
		Name: "transit", Title: "Time in transit", panels: []*plot.Plot{p}, panelHeight: 2 * vg.Inch,
		Caption: "Each bar is the mean of the moves that left within " + human.Span(width) + ".",
	}
	light := blend(blue, rgb(0xffffff), 0.45)
	p.Add(painter(func(canvas draw.Canvas, at func(x, y float64) vg.Point) {
		for i, column := range t.columns {
			if column.moves == 0 {
				continue
			}
			left, right := float64(i)*width/timeSize, float64(i+1)*width/timeSize
			whole, unhindered := column.transit/column.moves/size, (column.transit-column.congestion)/column.moves/size
			fillBox(&canvas, light, at(left, 0), at(right, unhindered))
			fillBox(&canvas, vermilion, at(left, unhindered), at(right, whole))
		}
	}))
	if t.run.grid.SharesLinks() {
		c.key("as on an empty network", swatch{light})
		c.key("congestion", swatch{vermilion})
	}
	p.X.Min, p.X.Max = 0, cmp.Or(t.run.makespan()/timeSize, 1)
	p.Y.Min, p.Y.Max = 0, cmp.Or(highest/size, 1)*1.03
	return c
}
