package report

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// preciseFigure writes five digits, because response times near 100 ms may differ by only a fraction of a millisecond.
func preciseFigure(x float64) string {
	if math.Abs(x) < 1000 {
		return human.Digits(x, 5)
	}
	return humanize.Commaf(math.Round(x*10) / 10)
}

func preciseSpan(seconds float64) string {
	if seconds < 1 {
		return preciseFigure(seconds*1000) + " ms"
	}
	return preciseFigure(seconds) + " s"
}

// bagRows is the part of a run's summary that is about bags. It tells the classes apart only if there are long bags.
func bagRows(b *results.Bags) [][]string {
	counts := humanize.Comma(b.All.Count)
	if b.Long.Count > 0 {
		counts += fmt.Sprintf(": %s short, %s long", humanize.Comma(b.Short.Count), humanize.Comma(b.Long.Count))
	}
	if b.All.Incomplete > 0 {
		counts += "; " + humanize.Comma(b.All.Incomplete) + " with no response time"
	}
	if b.All.Measured < b.All.Count {
		counts += "; " + humanize.Comma(b.All.Measured) + " measured"
	}
	rows := [][]string{{"Bags", counts}}
	add := func(title string, f *results.BagFigures) {
		if p := f.Percentiles; p != nil {
			rows = append(rows, []string{title, fmt.Sprintf("mean %s, median %s, p95 %s, p99 %s, worst %s",
				preciseSpan(results.OrNaN(f.MeanResponseTime)),
				preciseSpan(p.P50), preciseSpan(p.P95), preciseSpan(p.P99), preciseSpan(p.Max))})
		}
	}
	add("Response time", &b.All)
	if b.Long.Count > 0 {
		add("  short bags", &b.Short)
		add("  long bags", &b.Long)
	}
	return rows
}

// describeBags adds a run's section on bags, if it has any.
func describeBags(p *page, stored *results.Stored, grid *results.Grid) error {
	b := stored.Summary.Bags
	if b == nil {
		return nil
	}
	s := section{Title: "Bags", Tables: []*Table{bagTable(b, grid)}}
	c, err := responseChart(stored)
	if c != nil {
		s.Charts = []*chart{c}
	}
	p.Sections = append(p.Sections, s)
	return err
}

func bagTable(b *results.Bags, grid *results.Grid) *Table {
	t := &Table{
		Name: "bags", Labels: 1,
		Header: []string{"Class", "Bags", "Incomplete", "Measured", "Mean (s)", "Median (s)", "p95 (s)", "p99 (s)", "Worst (s)"},
		Note: "The times are response times, from a bag's submission to the end of its last task. " +
			"An incomplete bag has a task that did not run, and so has none.",
	}
	add := func(class string, f *results.BagFigures) {
		row := []string{class, humanize.Comma(f.Count), humanize.Comma(f.Incomplete), humanize.Comma(f.Measured)}
		if p := f.Percentiles; p != nil {
			for _, seconds := range []float64{results.OrNaN(f.MeanResponseTime), p.P50, p.P95, p.P99, p.Max} {
				row = append(row, preciseFigure(seconds))
			}
		}
		t.Rows = append(t.Rows, append(row, make([]string, len(t.Header)-len(row))...))
	}
	add("all", &b.All)
	if bound := grid.Measures.LongBag; bound != nil {
		add(results.ShortClass, &b.Short)
		add(results.LongClass, &b.Long)
		t.Note += fmt.Sprintf(" A bag is long if its estimate is above %v.", *bound)
	}
	return t
}

// logBins counts times in bins of equal ratio, which are finer than a chart can show.
type logBins struct {
	count int64
	bins  map[int]int64
}

const timeBinsPerDecade = 400

func (b *logBins) add(seconds float64) {
	const least = 1e-6 // a time of 0 has no place on a logarithmic axis
	if b.bins == nil {
		b.bins = map[int]int64{}
	}
	b.bins[int(math.Round(math.Log10(max(seconds, least))*timeBinsPerDecade))]++
	b.count++
}

// cumulative returns the curve of the share of the times that do not exceed each value.
func (b *logBins) cumulative(style int) *plotter.Line {
	line, below := curve(nil, style), int64(0)
	line.StepStyle = plotter.PostStep
	for _, bin := range slices.Sorted(maps.Keys(b.bins)) {
		seconds := math.Pow(10, float64(bin)/timeBinsPerDecade)
		if below == 0 {
			line.XYs = append(line.XYs, plotter.XY{X: seconds})
		}
		below += b.bins[bin]
		line.XYs = append(line.XYs, plotter.XY{X: seconds, Y: 100 * float64(below) / float64(b.count)})
	}
	return line
}

// responseChart returns nil if no bag was measured.
func responseChart(stored *results.Stored) (*chart, error) {
	classes := []struct {
		name              string
		response, longest logBins
	}{{name: results.ShortClass}, {name: results.LongClass}}
	err := stored.Each(results.BagsFile, func(row *results.Reader) {
		if row.Text("response_time") == "" || !stored.Summary.Measured.Includes(row.Time("submission_time")) {
			return
		}
		class := &classes[0]
		if row.Text("class") == results.LongClass {
			class = &classes[1]
		}
		class.response.add(row.Duration("response_time").Seconds())
		class.longest.add(row.Duration("longest_task").Seconds())
	})
	if err != nil || classes[0].response.count+classes[1].response.count == 0 {
		return nil, err
	}
	p := withGrid(newPanel("Time (s)", "Bags with no more than this (%)"))
	c := &chart{
		Name: "response-time", Title: "The distribution of response time", panels: []*plot.Plot{p}, panelHeight: 2.6 * vg.Inch,
		Caption: "Further left is better. No bag can end sooner than its longest task takes, " +
			"so the gap between a solid curve and its dashed one is what waiting and messages have cost.",
	}
	for style, class := range classes {
		if class.response.count == 0 {
			continue
		}
		response, longest := class.response.cumulative(style), class.longest.cumulative(style)
		longest.Dashes = []vg.Length{3, 2}
		p.Add(longest, response)
		c.key("response time of "+human.Count(class.response.count, class.name+" bag"), response)
		c.key("their longest tasks", longest)
	}
	makeLogarithmic(&p.X, p.X.Min/1.3, p.X.Max*1.3)
	p.Y.Min, p.Y.Max = 0, 101
	return c, nil
}
