package report

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// schedules are the four figures that a user's broker reports of each node over time.
var schedules = [...]struct{ column, title string }{
	{"finished", "Jobs finished"},
	{"expenses", "Money spent"},
	{"on_resource", "Jobs on the node"},
	{"committed", "Jobs committed to it"},
}

// A nodeLedger is the sum of all users' dealings with one node.
type nodeLedger struct {
	node    clock.ActorID
	changes [timeBins + 1][len(schedules)]float64
	jobs    float64
}

// userFigures are the columns of numbers that are shown of each user.
var userFigures = []string{"jobs", "completed", "late", "deadline", "time_used", "budget", "spent"}

// hasMarket reports whether a folder has the economy's two tables. Their names are not enough to
// tell, because any scheme may write tables of any name.
func hasMarket(stored *results.Stored) bool {
	ledgerColumns := []string{"time", "user", "node"}
	for _, schedule := range schedules {
		ledgerColumns = append(ledgerColumns, schedule.column)
	}
	return hasColumns(stored, results.UsersFile, slices.Concat([]string{"user", "strategy"}, userFigures)) &&
		hasColumns(stored, results.LedgerFile, ledgerColumns)
}

func hasColumns(stored *results.Stored, file string, columns []string) bool {
	table := stored.Read(file)
	lacksOne := slices.ContainsFunc(columns, func(column string) bool { return !table.Has(column) })
	return table.Close() == nil && !lacksOne
}

func describeMarket(p *page, stored *results.Stored, r *run) error {
	if !hasMarket(stored) {
		return nil
	}
	users := &Table{
		Name: "users", Labels: 2, Note: "The deadline counts from a job's submission. An empty limit is none.",
		Header: []string{"User", "Strategy", "Jobs", "Completed", "Late",
			"Deadline (s)", "Time used (s)", "Budget", "Spent"},
	}
	err := stored.Each(results.UsersFile, func(row *results.Reader) {
		cells := []string{row.Text("user"), row.Text("strategy")}
		for _, column := range userFigures {
			cells = append(cells, figure(row.Number(column)))
		}
		users.Rows = append(users.Rows, cells)
	})
	ledgers, failure := readLedgers(stored, r)
	if err := cmp.Or(err, failure); err != nil {
		return err
	}
	p.Sections = append(p.Sections, section{
		Title: "The market", Tables: []*Table{users}, Charts: []*chart{r.marketChart(ledgers)},
	})
	return nil
}

// readLedgers returns the nodes that were dealt with, those that finished the most jobs first.
func readLedgers(stored *results.Stored, r *run) (ledgers []*nodeLedger, _ error) {
	byNode, last := map[clock.ActorID]*nodeLedger{}, map[[2]clock.ActorID][len(schedules)]float64{}
	err := stored.Each(results.LedgerFile, func(row *results.Reader) {
		pair := [2]clock.ActorID{r.grid.In(row, "user"), r.grid.In(row, "node")}
		if byNode[pair[1]] == nil {
			byNode[pair[1]] = &nodeLedger{node: pair[1]}
			ledgers = append(ledgers, byNode[pair[1]])
		}
		s, values := byNode[pair[1]], last[pair]
		bin := int(min(max(row.Time("time").Sub(r.began).Seconds()/r.makespan(), 0), 1)*timeBins + 0.5)
		s.jobs += row.Number("finished") - values[0]
		for i, schedule := range schedules {
			now := row.Number(schedule.column)
			s.changes[bin][i] = s.changes[bin][i] + now - values[i]
			values[i] = now
		}
		last[pair] = values
	})
	slices.SortFunc(ledgers, func(a, b *nodeLedger) int {
		return cmp.Or(cmp.Compare(b.jobs, a.jobs), cmp.Compare(a.node, b.node))
	})
	return ledgers, err
}

func (r *run) marketChart(ledgers []*nodeLedger) *chart {
	const most = 12
	c := &chart{
		Name: "market", Title: "The brokers' schedules", columns: 2, panelHeight: 2.3 * vg.Inch,
		Caption: "By node, over all users. A job is committed from when it is planned for a node until it returns.",
	}
	if len(ledgers) > most {
		c.Caption += fmt.Sprintf(" These are the %d of %d nodes that finished the most jobs.", most, len(ledgers))
		ledgers = ledgers[:most]
	}
	_, size := human.TimeUnit(r.makespan())
	for i, schedule := range schedules {
		p := r.timePanel(schedule.title)
		p.Y.Tick.Marker = plainTicks{whole: schedule.column != "expenses"}
		for style, s := range ledgers {
			line, value := curve(nil, style), 0.0
			for bin := range s.changes {
				value += s.changes[bin][i]
				if bin == 0 || bin == timeBins || s.changes[bin][i] != 0 {
					line.XYs = append(line.XYs, plotter.XY{X: float64(bin) * r.makespan() / size / timeBins, Y: value})
				}
			}
			line.StepStyle = plotter.PostStep
			line.Width = 1
			p.Add(line)
			if i == 0 {
				c.key(r.grid.Nodes[s.node].Name, line)
			}
		}
		p.Y.Min, p.Y.Max = 0, max(p.Y.Max, 1)*1.03
		c.panels = append(c.panels, p)
	}
	return c
}
