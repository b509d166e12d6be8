package report

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/internal/numbers/human"
)

const (
	mostQueueRows  = 200 // more would be too thin to see
	mostNamedRows  = 32
	longestQueues  = 12 // how many nodes get a chart of their own when not all rows can be named
	queueRowHeight = vg.Length(11)
)

// A queueMap is the rows of a heat map of the nodes' queues, from the top.
type queueMap struct {
	labels []string
	rows   [][]float64 // mean numbers of jobs, by column
}

// describe adds nothing for one node, whose queue is the grid's, or if no job waited at any node.
func (q *nodeQueues) describe(p *page) {
	nodes := len(q.byNode)
	if nodes == 1 || q.atNodes == 0 {
		return
	}
	nodesPerRow := roundUpToPlain((nodes + mostQueueRows - 1) / mostQueueRows)
	all, peaks := q.mapOfAll(nodesPerRow)
	shades := newQueueShades(slices.Max(peaks))
	c := q.heatMap("node-queues", "Each node's queue", all, shades)
	if nodesPerRow > 1 {
		c.panels[0].Y.Label.Text = "The longest queue among " + human.Count(nodesPerRow, "node")
		c.Caption += " A row stands for " + human.Count(nodesPerRow, "node") +
			", beginning with the one named, and shows the longest of their queues."
	}
	charts := []*chart{c}
	if nodes > mostNamedRows {
		c := q.heatMap("longest-queues", "The longest queues", q.mapOfLongest(peaks), shades)
		c.Caption += " These are the nodes whose queues grew longest."
		charts = append(charts, c)
	}
	p.add("Where jobs waited", q.introduction(), charts...)
}

// roundUpToPlain returns the least of 1, 2, 5, 10, 20 and so on that is not below n.
func roundUpToPlain(n int) int {
	for power := 1; ; power *= 10 {
		for _, digit := range []int{1, 2, 5} {
			if digit*power >= n {
				return digit * power
			}
		}
	}
}

func (q *nodeQueues) introduction() string {
	text := "A node's queue is the jobs that wait at the node, including those that await a broker's decision."
	if q.inTransit > 0 {
		text += " A job in transit is in no queue. Transit was " + human.Percent(q.inTransit/(q.inTransit+q.atNodes)) +
			" of all waiting."
	}
	if q.neverRan > 0 {
		text += " The last wait of a job that never ran to its end is left out, since no file says when it was given up; " +
			"this run has " + human.Count(q.neverRan, "such job") + "."
	}
	if q.run.grid.Traits.Scheme.Duplicates {
		text += " A job with several copies counts once."
	}
	return text
}

// mapOfAll also returns each node's greatest mean. A row has the greatest of its nodes, as their mean would hide a hot one.
func (q *nodeQueues) mapOfAll(nodesPerRow int) (m queueMap, peaks []float64) {
	var means []float64
	peaks = make([]float64, len(q.byNode))
	for node := range q.byNode {
		if node%nodesPerRow == 0 {
			m.labels = append(m.labels, q.run.grid.Nodes[node].Name)
			m.rows = append(m.rows, make([]float64, q.columns))
		}
		if q.byNode[node].isEmpty() {
			continue
		}
		means = q.means(node, means)
		row := m.rows[node/nodesPerRow]
		for column, jobs := range means {
			row[column] = max(row[column], jobs)
			peaks[node] = max(peaks[node], jobs)
		}
	}
	return m, peaks
}

func (q *nodeQueues) mapOfLongest(peaks []float64) (m queueMap) {
	for _, node := range greatest(peaks, longestQueues) {
		m.labels = append(m.labels, q.run.grid.Nodes[node].Name)
		m.rows = append(m.rows, q.means(node, nil))
	}
	return m
}

// greatest returns the indexes of up to so many positive values, the greatest first.
func greatest[N int64 | float64](values []N, most int) (indexes []int) {
	for i, value := range values {
		if value > 0 {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return indexes[:min(len(indexes), most)]
}

func (q *nodeQueues) heatMap(name, title string, m queueMap, shades *queueShades) *chart {
	const pixelsPerColumn, leastPixelsHigh = 3, 512
	rows := len(m.rows)
	picture := raster(q.columns, rows, pixelsPerColumn, leastPixelsHigh/rows+1, func(column, row int) color.NRGBA {
		return shades.of(m.rows[row][column])
	})
	unit, size := human.TimeUnit(q.run.makespan())
	p := newPanel("Time since the first submission ("+unit+")", "Node")
	p.Add(plotter.NewImage(picture, 0, -0.5, q.run.makespan()/size, float64(rows)-0.5))
	var ticks plot.ConstantTicks
	for row := 0; row < rows; row += roundUpToPlain((rows + mostNamedRows - 1) / mostNamedRows) {
		ticks = append(ticks, plot.Tick{Value: float64(rows - 1 - row), Label: shorten(m.labels[row], 20)})
	}
	p.Y.Tick.Marker = ticks
	return &chart{
		Name: name, Title: title, panels: []*plot.Plot{p}, scale: &shades.scale,
		panelHeight: 0.6*vg.Inch + queueRowHeight*vg.Length(min(max(rows, 6), mostNamedRows)),
		Caption:     "Each cell is a mean over " + human.Span(q.step.Seconds()) + ".",
	}
}

// queueShades colours the lengths of queues. If some are long it goes by their logarithms, or the short ones would vanish.
type queueShades struct {
	scale
	place func(jobs float64) float64 // on the scale
}

func newQueueShades(longest float64) *queueShades {
	const longestLinear = 20 // jobs
	s := &queueShades{
		scale{label: "Waiting jobs", high: longest, colours: sequential},
		func(jobs float64) float64 { return jobs },
	}
	if longest <= longestLinear {
		return s
	}
	s.place = math.Log1p
	s.label += ", log scale up to " + human.Figure(longest)
	s.high = s.place(longest)
	ticks := plot.ConstantTicks{{Label: "0"}}
	for _, tick := range (logTicks{}).Ticks(1, longest) {
		ticks = append(ticks, plot.Tick{Value: s.place(tick.Value), Label: tick.Label})
	}
	s.ticks = ticks
	return s
}

// of uses only a few colours, which makes the picture's file far smaller.
func (s *queueShades) of(jobs float64) color.NRGBA {
	const shades = 48
	return s.at(math.Round(s.place(jobs)/s.high*shades) * s.high / shades)
}
