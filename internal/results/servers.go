package results

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

const (
	serversHeader = "name,kind,node,handled,busy_time,busyness,mean_queueing_delay,max_queueing_delay,max_backlog,saturated"
	backlogHeader = "name,kind,time,duration,max_backlog"

	// brokersWithBacklogs is how many brokers have their backlogs stored, which is as many as one chart can show.
	brokersWithBacklogs = 4
)

// submissionSpan returns the time from the first submission to the last. It is known only if there are servers.
func (w *Writer) submissionSpan() clock.Duration { return max(w.Grid.LastSubmit.Sub(w.Grid.Began), 0) }

func (w *Writer) server(id clock.ActorID) Server {
	if id < w.Grid.Broker() {
		return Server{Name: w.Scenario.Names[id]}
	}
	return Server{Name: w.BrokerName(id), Broker: true}
}

// maxBusyness returns the figures of the summary. Of equally busy servers it names the first.
func (w *Writer) maxBusyness() (busyness *float64, whose *Server) {
	if w.servers == nil {
		return new(0.0), nil
	}
	most := slices.MaxFunc(w.servers, func(a, b *nodes.ServerTotals) int { return cmp.Compare(a.Busy, b.Busy) })
	if most.Busy > 0 {
		whose = new(w.server(clock.ActorID(slices.Index(w.servers, most))))
	}
	return ratio(most.Busy.Seconds(), w.submissionSpan().Seconds()), whose
}

// server writes the two cells that name a node or a broker.
func (t *table) server(s Server) {
	t.word(escape(s.Name))
	if s.Broker {
		t.word("broker")
	} else {
		t.word("node")
	}
}

// writeServers writes no file unless there are servers.
func (w *Writer) writeServers() error {
	if w.servers == nil {
		return nil
	}
	t, err := newTable(w.files, ServersFile, serversHeader)
	if err != nil {
		return err
	}
	span := w.submissionSpan().Seconds()
	for id := range clock.ActorID(len(w.servers)) {
		s := w.servers[id]
		t.server(w.server(id))
		t.word(w.labels[w.Grid.NodeOf(id)].name)
		t.integer(s.Started)
		t.duration(s.Busy)
		t.ratio(s.Busy.Seconds(), span)
		t.ratio(s.DelaySeconds, float64(s.Started))
		t.optional(s.Started > 0, s.LongestDelay.Seconds())
		t.duration(s.LongestBacklog)
		t.word(strconv.FormatBool(w.isSaturated(id)))
		if err := t.endRow(); err != nil {
			return err
		}
	}
	return t.close()
}

// writeBacklogs writes the backlogs of the few worst brokers and of the worst node, if there are servers.
func (w *Writer) writeBacklogs() error {
	if w.servers == nil {
		return nil
	}
	t, err := newTable(w.files, BacklogFile, backlogHeader)
	if err != nil {
		return err
	}
	brokers := w.longestBacklogs(w.Grid.Broker(), clock.ActorID(len(w.servers)), brokersWithBacklogs)
	for _, id := range append(brokers, w.longestBacklogs(0, w.Grid.Broker(), 1)...) {
		backlog := &w.servers[id].Backlog
		for i, longest := range backlog.Longest {
			t.server(w.server(id))
			t.time(w.Grid.Began.Add(clock.Duration(i) * backlog.Step))
			t.duration(backlog.Step)
			t.duration(longest)
			if err := t.endRow(); err != nil {
				return err
			}
		}
	}
	return t.close()
}

// longestBacklogs returns up to so many of a range of actors, the worst first. It leaves out those that had no backlog.
func (w *Writer) longestBacklogs(from, to clock.ActorID, count int) (ids []clock.ActorID) {
	for id := from; id < to; id++ {
		if w.servers[id].LongestBacklog > 0 {
			ids = append(ids, id)
		}
	}
	slices.SortStableFunc(ids, func(a, b clock.ActorID) int { return w.compareBacklogs(b, a) })
	return ids[:min(len(ids), count)]
}

func (w *Writer) compareBacklogs(a, b clock.ActorID) int {
	return cmp.Compare(w.servers[a].LongestBacklog, w.servers[b].LongestBacklog)
}

// notifyOfUnpaidDecisions tells of an outside scheme that has escaped the costs which the built-in ones pay.
func (w *Writer) notifyOfUnpaidDecisions() {
	scheme, costs := &w.Scenario.Brokering.Scheme, &w.Grid.Costs
	if !scheme.Outside || scheme.Silent {
		return
	}
	decided := slices.ContainsFunc(w.servers, func(s *nodes.ServerTotals) bool { return s.Decisions > 0 })
	if max(costs.Job, costs.Candidate, w.Grid.DecisionTime) > 0 && !decided {
		w.Notify(scheme.Name + " reported no decision, so it paid nothing of costs.job, costs.candidate or decision_time, " +
			"and a comparison with a scheme that pays them is unfair; " +
			"have it call Decide on its Node or BrokerContext for each placement, and act at the time that this returns")
	}
	countedBags := slices.ContainsFunc(w.servers, func(s *nodes.ServerTotals) bool { return s.Bags > 0 })
	if costs.Bag > 0 && w.Workloads.HasBags() && !countedBags {
		w.Notify(scheme.Name + " reported no bag, so it paid nothing of costs.bag, and a comparison with a scheme " +
			"that pays it is unfair; have it add what NoteBag returns for each job to the Bags of its Decision")
	}
}
