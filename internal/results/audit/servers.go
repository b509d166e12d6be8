package audit

import (
	"math"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// serverRows is what the rows of the servers' load give for the other files.
type serverRows struct {
	count       int
	maxBusyness float64 // NaN if there is none
	busiest     *results.Server
	maxBusy     clock.Duration
	backlogs    map[results.Server]float64 // the longest of each
}

func serverIn(r *results.Reader) results.Server {
	return results.Server{Name: r.Text("name"), Broker: r.Text("kind") == "broker"}
}

// checkServers checks that the servers' figures agree with each other. No file lists the work itself.
func (a *auditor) checkServers() error {
	s, b := a.summary, &a.grid.Brokering
	hasCosts := max(b.Costs.Message, b.Costs.Job, b.Costs.Candidate, b.Costs.Bag) > 0
	if !a.stored.Has(results.ServersFile) {
		// A folder of an earlier build has no max_busyness, and may have a decision time without the table.
		if hasCosts || s.MaxBusyness != nil && (*s.MaxBusyness != 0 || b.DecisionTime > 0) {
			a.figures.failf(a.inSummary(), "brokering took time, but there is no %s", results.ServersFile)
		}
		return nil
	}
	if !hasCosts && b.DecisionTime == 0 {
		a.scenario.failf(a.stored.Path(results.ServersFile), "brokering takes no time in the scenario")
	}
	rows := serverRows{maxBusyness: math.NaN(), backlogs: map[results.Server]float64{}}
	if err := a.stored.Each(results.ServersFile, func(r *results.Reader) { a.checkServer(r, &rows) }); err != nil {
		return err
	}
	if want := len(a.grid.Nodes) + a.grid.Traits.Scheme.Brokers; rows.count != want {
		a.figures.failf(a.stored.Path(results.ServersFile), "it has %d rows for %d nodes and brokers", rows.count, want)
	}
	a.figures.equal(a.inSummary, "max_busyness", results.OrNaN(s.MaxBusyness), rows.maxBusyness, 0)
	if stated := s.BusiestServer; (stated == nil) != (rows.busiest == nil) || stated != nil && *stated != *rows.busiest {
		a.figures.failf(a.inSummary(), "busiest_server is not the busiest of %s", results.ServersFile)
	}
	return a.checkBacklogs(rows.backlogs)
}

func (a *auditor) checkServer(r *results.Reader, rows *serverRows) {
	server, node := serverIn(r), a.grid.In(r, "node")
	inPlace := server.Broker
	if rows.count < len(a.grid.Nodes) {
		inPlace = r.Text("kind") == "node" && int(node) == rows.count && server.Name == r.Text("node")
	}
	if !inPlace {
		a.order.failf(r.Place(), "the rows are not those of the nodes in order, and then of the brokers")
	}
	rows.count++

	busy, span := r.Duration("busy_time"), max(a.jobs.latest.Sub(a.jobs.first), 0)
	busyness := mean(busy.Seconds(), span.Seconds())
	a.figures.equal(r.Place, "busyness", r.Number("busyness"), busyness, 0)
	if busy > span {
		a.figures.failf(r.Place(), "it was busy for longer than the time from the first submission to the last")
	}
	if rows.count == 1 || busy > rows.maxBusy {
		rows.maxBusyness = busyness
	}
	if busy > rows.maxBusy {
		rows.maxBusy = busy
		rows.busiest = &server
	}

	handled, meanDelay, maxDelay := r.Number("handled"), r.Number("mean_queueing_delay"), r.Number("max_queueing_delay")
	switch {
	case math.IsNaN(meanDelay) != (handled == 0) || math.IsNaN(maxDelay) != (handled == 0) || handled == 0 && busy > 0:
		a.figures.failf(r.Place(), "its busy time and its delays do not go with the number that it handled")
	case meanDelay > maxDelay+cell || meanDelay < maxDelay/handled-cell:
		a.figures.failf(r.Place(), "mean_queueing_delay cannot be the mean of delays whose longest is max_queueing_delay")
	}
	rows.backlogs[server] = r.Number("max_backlog")
	if saturated := r.Text("saturated"); saturated != "false" && (saturated != "true" || !a.summary.Saturated) {
		a.figures.failf(r.Place(), "saturated is %q, and that of the summary is %v", saturated, a.summary.Saturated)
	}
}

// checkBacklogs checks that each history has no gap, and reaches the longest backlog that is stated for its server.
func (a *auditor) checkBacklogs(stated map[results.Server]float64) error {
	type history struct {
		server  results.Server
		place   string // of its last row
		end     clock.Time
		longest float64
	}
	var histories []*history
	err := a.stored.Each(results.BacklogFile, func(r *results.Reader) {
		if histories == nil || histories[len(histories)-1].server != serverIn(r) {
			histories = append(histories, &history{server: serverIn(r), end: a.jobs.first})
		}
		h := histories[len(histories)-1]
		// Without jobs, no file tells when the grid began.
		if r.Time("time") != h.end && a.jobs.rows > 0 {
			a.order.failf(r.Place(), "the row does not begin where the last ends, or at the first submission")
		}
		h.place = r.Place()
		h.end = r.Time("time").Add(r.Duration("duration"))
		h.longest = max(h.longest, r.Number("max_backlog"))
	})
	for _, h := range histories {
		a.figures.equal(func() string { return h.place }, "the longest backlog of "+h.server.Name, h.longest, stated[h.server], 0)
	}
	return err
}
