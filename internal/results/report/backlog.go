package report

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// A server is a row of the table of the nodes' and brokers' load.
type server struct {
	name                         string
	broker                       bool
	busyTime, busyness           float64
	meanDelay, maxDelay, backlog float64
}

// A backlog is the history of one server.
type backlog struct {
	name   string
	broker bool
	points plotter.XYs // seconds against seconds
}

func serverName(row *results.Reader) (name string, broker bool) {
	if row.Text("kind") == "node" {
		return "node " + row.Text("name"), false
	}
	return row.Text("name"), true
}

// describeServers adds nothing unless some node or broker has spent time on messages or decisions.
func describeServers(p *page, stored *results.Stored, r *run) error {
	if !stored.Has(results.ServersFile) {
		return nil
	}
	servers, err := readServers(stored)
	if err != nil {
		return err
	}
	backlogs, err := r.readBacklogs(stored)
	if err != nil || backlogs == nil {
		return err
	}
	p.Sections = append(p.Sections, section{
		Title: "The work of brokering", Charts: r.backlogCharts(backlogs, servers), Tables: []*Table{serverTable(servers)},
	})
	return nil
}

// readServers returns those that did any work, the busiest first.
func readServers(stored *results.Stored) (servers []server, err error) {
	err = stored.Each(results.ServersFile, func(row *results.Reader) {
		s := server{
			busyTime: row.Number("busy_time"), busyness: row.Number("busyness"), backlog: row.Number("max_backlog"),
			meanDelay: row.Number("mean_queueing_delay"), maxDelay: row.Number("max_queueing_delay"),
		}
		s.name, s.broker = serverName(row)
		if s.backlog > 0 {
			servers = append(servers, s)
		}
	})
	slices.SortStableFunc(servers, func(a, b server) int {
		return cmp.Or(cmp.Compare(b.busyTime, a.busyTime), cmp.Compare(b.backlog, a.backlog))
	})
	return servers, err
}

func (r *run) readBacklogs(stored *results.Stored) (backlogs []*backlog, err error) {
	err = stored.Each(results.BacklogFile, func(row *results.Reader) {
		from := row.Time("time").Sub(r.began).Seconds()
		name, broker := serverName(row)
		if last := len(backlogs) - 1; last < 0 || backlogs[last].name != name {
			backlogs = append(backlogs, &backlog{name: name, broker: broker})
		}
		b, longest := backlogs[len(backlogs)-1], row.Number("max_backlog")
		b.points = append(b.points, plotter.XY{X: from, Y: longest}, plotter.XY{X: from + row.Number("duration"), Y: longest})
	})
	return backlogs, err
}

// backlogCharts gives the brokers and the node a chart each, since their backlogs can differ a millionfold.
func (r *run) backlogCharts(backlogs []*backlog, servers []server) (charts []*chart) {
	brokers := slices.DeleteFunc(slices.Clone(backlogs), func(b *backlog) bool { return !b.broker })
	if len(brokers) > 0 {
		c := r.backlogChart("broker-backlog", "The brokers' backlog", brokers)
		if all := len(slices.DeleteFunc(slices.Clone(servers), func(s server) bool { return !s.broker })); all > len(brokers) {
			c.Caption += fmt.Sprintf(" Of %s that had any backlog, these had the longest.", human.Count(all, "broker"))
		}
		charts = append(charts, c)
	}
	if worstNode := backlogs[len(brokers):]; len(worstNode) > 0 {
		charts = append(charts, r.backlogChart("node-backlog", "The longest backlog at a node", worstNode))
	}
	return charts
}

func (r *run) backlogChart(name, title string, backlogs []*backlog) *chart {
	longest := 0.0
	for _, b := range backlogs {
		_, _, _, own := plotter.XYRange(b.points)
		longest = max(longest, own)
	}
	unit, size := human.TimeUnit(longest)
	if longest < 1 {
		unit, size = "ms", 1e-3
	}
	_, timeSize := human.TimeUnit(r.makespan())
	p := r.timePanel("Backlog (" + unit + ")")
	c := &chart{
		Name: name, Title: title, panels: []*plot.Plot{p}, panelHeight: 2 * vg.Inch,
		Caption: "How long a new message or decision would have had to wait for its turn. " +
			"Each step shows the longest backlog within it.",
	}
	for i, b := range backlogs {
		// The history ends with the server's last work, after which it has no backlog.
		end := b.points[len(b.points)-1].X
		line := curve(nil, i)
		for _, point := range append(b.points, plotter.XY{X: end}, plotter.XY{X: max(end, r.makespan())}) {
			line.XYs = append(line.XYs, plotter.XY{X: point.X / timeSize, Y: point.Y / size})
		}
		line.Width = 1
		p.Add(line)
		c.key(b.name, line)
	}
	p.X.Min, p.X.Max = 0, r.makespan()/timeSize // as in the other charts over time
	p.Y.Min, p.Y.Max = 0, 1.03*longest/size
	return c
}

func serverTable(servers []server) *Table {
	const most = 8
	t := &Table{
		Name: "busiest", Labels: 1,
		Header: []string{
			"Broker or node", "Busyness (%)", "Mean queueing delay (s)", "Longest queueing delay (s)", "Longest backlog (s)",
		},
		Note: "Busyness is the share of the time from the first submission to the last that went on messages and decisions.",
	}
	if len(servers) > most {
		t.Note += fmt.Sprintf(" These are the busiest %d; %s has all.", most, results.ServersFile)
	}
	for _, s := range servers[:min(len(servers), most)] {
		t.addFigures(s.name, 100*s.busyness, s.meanDelay, s.maxDelay, s.backlog)
	}
	return t
}
