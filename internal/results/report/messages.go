package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// mostMessagePanels includes one for all the rarer types together.
const mostMessagePanels = 12

// A messageSeries is the messages of one panel.
type messageSeries struct {
	name   string
	total  int64
	byStep map[clock.Time]int64 // by the step's beginning
}

// messageSteps is the part of a run's message timeline that lies between its first submission and its last finish.
type messageSteps struct {
	run     *run
	length  clock.Duration // of a step
	series  []*messageSeries
	outside int64 // the messages of the other steps
}

// describeMessages adds nothing if no message was sent, and no chart for a folder that does not say when they were.
func describeMessages(p *page, stored *results.Stored, r *run) error {
	counts := r.summary.MessagesByType
	types := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(name string) bool { return counts[name] == 0 })
	if len(types) == 0 {
		return nil
	}
	slices.SortStableFunc(types, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	s := section{Title: "Messages", Tables: []*Table{r.messageTable(types)}}
	if stored.Has(results.MessageTimelineFile) {
		steps, err := r.readMessageSteps(stored, types)
		if err != nil {
			return err
		}
		if steps.outside < r.summary.Messages {
			s.Charts = []*chart{steps.chart()}
		}
	}
	p.Sections = append(p.Sections, s)
	return nil
}

func (r *run) messageTable(types []string) *Table {
	t := &Table{
		Name: "messages", Labels: 1, Header: []string{"Type", "Messages", "Share (%)", "Messages a job"},
		Note: "All that nodes and brokers sent, with any acknowledgements, repeated copies and messages that were lost.",
	}
	jobs := float64(r.summary.Jobs.Read - r.summary.Jobs.Skipped)
	for _, name := range types {
		count := float64(r.summary.MessagesByType[name])
		t.addFigures(name, count, 100*count/float64(r.summary.Messages), count/jobs)
	}
	return t
}

// readMessageSteps takes the types that were sent, the most frequent first.
func (r *run) readMessageSteps(stored *results.Stored, types []string) (*messageSteps, error) {
	steps, byType := &messageSteps{run: r}, map[string]*messageSeries{}
	for i, name := range types {
		if i < mostMessagePanels {
			steps.series = append(steps.series, &messageSeries{name: name, byStep: map[clock.Time]int64{}})
		}
		s := steps.series[len(steps.series)-1]
		if i >= mostMessagePanels {
			s.name = human.Count(i+2-mostMessagePanels, "other type")
		}
		s.total += r.summary.MessagesByType[name]
		byType[name] = s
	}
	return steps, stored.Each(results.MessageTimelineFile, func(row *results.Reader) {
		s, at := byType[row.Text("type")], row.Time("time")
		steps.length = row.Duration("duration")
		switch {
		case s == nil || steps.length == 0:
			row.Failf("the step has no duration, or %s has no messages of this type", results.SummaryFile)
		case at >= r.ended || at.Add(steps.length) <= r.began:
			steps.outside += row.Int("messages")
		default:
			s.byStep[at] += row.Int("messages")
		}
	})
}

// chart gives each type a panel, since lines would hide types that answer each other, and a stack would hide rare ones.
func (m *messageSteps) chart() *chart {
	c := &chart{
		Name: "messages", Title: "Messages by type", columns: min(len(m.series), 2), aligned: true, panelHeight: 1.7 * vg.Inch,
		Caption: "Each panel has its own scale, and counts the messages sent in steps of " + human.Span(m.length.Seconds()) +
			". The first and the last step may reach beyond the axis.",
	}
	if m.outside > 0 {
		c.Caption += " The chart leaves out " + human.Count(m.outside, "message") +
			" from before the first submission or after the last finish."
	}
	_, size := human.TimeUnit(m.run.makespan())
	for i, s := range m.series {
		p, line := m.run.timePanel("Sent in "+human.Span(m.length.Seconds())), m.line(s)
		if i+c.columns < len(m.series) {
			p.X.Label.Text = "" // The panel below has it.
		}
		p.Title.Text = shorten(s.name, 36) + " (" + humanize.Comma(s.total) + ")"
		p.Add(line)
		p.X.Min, p.X.Max = 0, m.run.makespan()/size
		p.Y.Min, p.Y.Max = 0, max(p.Y.Max, 1)*1.03
		p.Y.Tick.Marker = sparseTicks{plainTicks{whole: true}, 5}
		c.panels = append(c.panels, p)
	}
	return c
}

// line is at 0 wherever a step has no row.
func (m *messageSteps) line(s *messageSeries) *plotter.Line {
	r, line := m.run, curve(plotter.XYs{{}}, 0)
	_, size := human.TimeUnit(r.makespan())
	stepTo := func(at clock.Time, messages int64) {
		x := min(max(at, r.began), r.ended).Sub(r.began).Seconds() / size
		line.XYs = append(line.XYs, plotter.XY{X: x, Y: line.XYs[len(line.XYs)-1].Y}, plotter.XY{X: x, Y: float64(messages)})
	}
	for _, at := range slices.Sorted(maps.Keys(s.byStep)) {
		stepTo(at, s.byStep[at])
		if next := at.Add(m.length); s.byStep[next] == 0 {
			stepTo(next, 0)
		}
	}
	stepTo(r.ended, 0)
	line.Width = 0.5
	line.FillColor = blend(blue, rgb(0xffffff), 0.8)
	return line
}
