// Package story follows one job through a run, and tells in words why it waited and moved. It also lists a run's
// messages, starts and ends.
//
// It watches from outside, by wrapping the agents and the brokers of a replay, so other runs pay nothing.
package story

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/flows"
	"github.com/gridweave/gridweave/nodes"
)

// A Watch follows one job. All actors share it, so the run must have one shard. It changes nothing.
// A nil Watch wraps nothing.
type Watch struct {
	grid     *nodes.Grid
	name     string
	job      *nodes.Job     // nil until it is submitted
	ended    bool           // whether an agent has seen the job end
	estimate clock.Duration // as submitted

	events   []event
	seen     map[clock.ActorID]nodes.Booking // the job's entry in each node's queue, as last seen
	holder   clock.ActorID                   // the node that last received the job
	hops     int32                           // how many of its moves have been seen
	plan     *nodes.Offer                    // its latest place in a broker's plan, or nil
	central  bool                            // whether a broker plans, in which case the nodes' own forecasts mean nothing
	recalled bool                            // whether it is out of that plan until it arrives
	keeper   bool                            // whether the broker is a [Keeper]
	forgone  []clock.Time                    // for each move that a broker has ordered, the finish that the job gave up

	outcome    *nodes.Outcome
	ranOn      clock.ActorID
	migrations []hop
	attempts   []attempt

	// endedWhileWaiting has, for each node, the executions that ended there while the job was waiting there.
	endedWhileWaiting map[clock.ActorID][]execution
	// proposed has, for each node, when a stand-in for the job was queued there.
	proposed map[clock.ActorID]clock.Time
}

// An event is something seen to happen to the job.
type event struct {
	kind   Kind
	at     clock.Time
	node   clock.ActorID
	start  clock.Time // the planned start, or Never
	finish clock.Time // the planned finish, or Never; for a move, the finish that the job gave up
	ahead  int        // how many entries were before it in the queue
	cause  string
}

// NewWatch returns a watch on the job with a name such as "w0!12".
func NewWatch(grid *nodes.Grid, name string) *Watch {
	w := &Watch{
		grid: grid, name: name, seen: map[clock.ActorID]nodes.Booking{},
		endedWhileWaiting: map[clock.ActorID][]execution{}, proposed: map[clock.ActorID]clock.Time{},
	}
	grid.OnDefer = w.noteDeferral
	return w
}

func (w *Watch) noteDeferral(now clock.Time, job nodes.Key, o nodes.Offer) {
	if w.job != nil && job == w.job.Key {
		w.events = append(w.events, event{kind: Deferred, at: now, node: o.Node, start: o.Start})
	}
}

// Node wraps a node's agent.
func (w *Watch) Node(parts nodes.Parts) nodes.Parts {
	if w != nil {
		_, predicts := parts.Policy.(nodes.Predictor)
		parts.Agent = watchedAgent{w, parts.Agent, predicts}
	}
	return parts
}

type watchedAgent struct {
	*Watch
	agent    nodes.Agent
	predicts bool
}

func (a watchedAgent) Act(n *nodes.Node, due nodes.Instant) {
	a.locateJob(n, due)
	if a.job == nil || a.ended {
		a.agent.Act(n, due)
		return
	}
	if due.Returned {
		delete(a.seen, n.ID())
	}
	a.noteUndelivered(n, due)
	if slices.Contains(n.Evicted(), a.job) {
		a.events = append(a.events, event{kind: Evicted, at: n.Now(), node: n.ID()})
	}
	stays, recalls := a.finishIfItStays(n), a.job.Recalls
	a.agent.Act(n, due)
	a.noteRecall(n, recalls)
	if a.job.Migrations > a.hops {
		a.hops++
		if len(a.forgone) > 0 {
			stays = a.forgone[0]
			a.forgone = a.forgone[1:]
		}
		a.events = append(a.events, event{kind: Moved, at: n.Now(), node: n.ID(), finish: stays, cause: a.cause(due)})
	}
	if due.Returned {
		n.Schedule() // the node would do this next anyway, and the queue has no reservations until then
	}
	a.readQueue(n, due)
}

// locateJob notes if the job has been submitted to a node, has been sent to it, or has ended on it.
func (w *Watch) locateJob(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		if w.job == nil && w.grid.JobName(j.Key) == w.name {
			w.job = j
			w.holder = n.ID()
			w.estimate = j.Estimate
		}
	}
	for _, e := range due.Inbox {
		if t, ok := e.Message.(Carrier); ok && t.Carries() == w.job {
			w.holder = n.ID()
		}
	}
	w.ended = w.ended || w.job != nil && slices.Contains(due.Ended, w.job)
}

// noteUndelivered notes if the job's transfer was lost, which voids the moves that a broker has ordered.
func (w *Watch) noteUndelivered(n *nodes.Node, due nodes.Instant) {
	for _, u := range due.Undelivered {
		if u.Job == w.job {
			w.events = append(w.events, event{kind: Undelivered, at: n.Now(), node: u.To})
			w.forgone = nil
			w.plan = nil
		}
	}
}

// noteRecall notes if the node has had the job taken out of a broker's plan because it is overdue. That voids the plan,
// and the moves that the broker has ordered.
func (w *Watch) noteRecall(n *nodes.Node, recallsBefore int32) {
	overdue := w.job.Arrival == clock.Never
	if overdue && w.job.Recalls > recallsBefore {
		w.events = append(w.events, event{kind: Missed, at: n.Now(), node: n.ID()})
		w.forgone = nil
		w.plan = nil
		w.recalled = true
	}
	w.recalled = w.recalled && overdue
}

// finishIfItStays returns when the job would finish on this node, going by its reservation or else by the
// node's forecast. It is Never if the node cannot tell.
func (a watchedAgent) finishIfItStays(n *nodes.Node) clock.Time {
	if n.ID() != a.holder {
		return clock.Never
	}
	entry := n.Find(a.job.Key)
	if entry != nil && (entry.Booking().Start != clock.Never || !a.predicts) {
		return finishOf(entry.Booking())
	}
	if !a.predicts || a.central || !n.Grid().Present(n.ID()) {
		return clock.Never
	}
	if entry != nil {
		_, bookings := n.ForecastQueue()
		return finishOf(&bookings[slices.IndexFunc(bookings, func(b nodes.Booking) bool { return b.Key == a.job.Key })])
	}
	return n.Grid().View(n.ID(), new(n.Forecast())).Offer(&a.job.Request, n.Now()).Finish
}

func finishOf(b *nodes.Booking) clock.Time { return min(b.Start.Add(b.Length), clock.Never) }

// readQueue notes what has changed in the job's entry on a node. Holds that never get their job are
// not part of its story.
func (w *Watch) readQueue(n *nodes.Node, due nodes.Instant) {
	ahead := 0
	for entry := range n.Queue() {
		b := entry.Booking()
		if b.Key != w.job.Key || b.Hold {
			ahead++
			continue
		}
		e := event{at: n.Now(), node: n.ID(), start: b.Start, finish: finishOf(b), ahead: ahead}
		if due.Returned {
			e.cause = "as the node came back"
		}
		switch old, known := w.seen[n.ID()]; {
		case !known && n.Find(b.Key) == nil:
			e.kind = Proposed
			w.proposed[n.ID()] = n.Now()
		case !known && b.Ready == clock.Never:
			return // It is late, and has no place yet.
		case !known && b.Start == clock.Never:
			e.kind = Queued
		case !known || old.Start == clock.Never && b.Start != clock.Never:
			e.kind = Reserved
		case b.Ready == clock.Never && b.Start != old.Start:
			e.kind = Missed
		case b.Start > old.Start:
			e.kind = Reserved
		case b.Start != old.Start:
			e.kind = Advanced
			e.cause = w.cause(due)
		default:
			return
		}
		w.events = append(w.events, e)
		w.seen[n.ID()] = *b
		return
	}
	delete(w.seen, n.ID())
}

// cause says what prompted a node's step, as far as its messages and terminations show.
func (w *Watch) cause(due nodes.Instant) string {
	for _, e := range due.Inbox {
		if m, ok := e.Message.(Cause); ok {
			return m.AsCause(w.senderName(e.From))
		}
	}
	if len(due.Ended) > 0 {
		return "as job " + w.grid.JobName(due.Ended[0].Key) + " ended"
	}
	return ""
}

func (w *Watch) senderName(actor clock.ActorID) string {
	if actor < w.grid.Broker() {
		return w.grid.Names[actor]
	}
	return w.grid.ActorName(actor)
}

// Broker wraps a broker.
func (w *Watch) Broker(b nodes.Broker) nodes.Broker {
	if w == nil {
		return b
	}
	_, w.keeper = b.(Keeper)
	if p, ok := b.(Planner); ok {
		w.central = true
		return watchedBroker{w, p}
	}
	return b
}

type watchedBroker struct {
	*Watch
	broker Planner
}

func (b watchedBroker) Act(d *nodes.BrokerContext, inbox []clock.Event) {
	b.broker.Act(d, inbox)
	if b.job == nil || b.ended || b.recalled {
		return
	}
	now, atHome, ok := b.broker.Planned(b.job.Key)
	if !ok || b.plan != nil && now == *b.plan {
		return
	}
	old, kind := b.plan, Advanced
	if old == nil {
		old = &nodes.Offer{Node: b.holder, Finish: atHome}
		kind = Reserved
	}
	if now.Node != old.Node {
		b.forgone = append(b.forgone, old.Finish)
	}
	if now.Node != old.Node || now.Start > old.Start {
		kind = Reserved
	}
	b.plan = &now
	b.events = append(b.events, event{
		kind: kind, at: d.Now(), node: now.Node, start: now.Start, finish: now.Finish, cause: "in the broker's plan",
	})
}

// Sink wraps the run's sink, from which come the job's moves, its end and the jobs before it.
func (w *Watch) Sink(next clock.Sink) clock.Sink {
	if w == nil {
		return next
	}
	return func(e *clock.Entry) error {
		if o, ok := e.Record.(*nodes.Outcome); ok && w.job == nil && w.grid.JobName(o.Job.Key) == w.name {
			// Its node was down for good, so no agent saw it.
			w.job = o.Job
			w.estimate = o.Job.Estimate
		}
		if w.job != nil && w.outcome == nil {
			w.take(e)
		}
		return next(e)
	}
}

func (w *Watch) take(e *clock.Entry) {
	switch r := e.Record.(type) {
	case *nodes.Migration:
		if r.Job == w.job.Key {
			w.migrations = append(w.migrations, hop{Migration: *r, left: e.At})
			delete(w.endedWhileWaiting, r.From)
		}
	case *flows.Arrival:
		w.noteArrival(r)
	case *nodes.Attempt:
		if r.Job == w.job.Key {
			w.attempts = append(w.attempts, attempt{r, e.Actor, e.At})
			delete(w.endedWhileWaiting, e.Actor)
		} else {
			w.noteOtherExecution(e.Actor, execution{r.Job, r.Cores, e.At})
		}
	case *nodes.Outcome:
		if r.Job.Key == w.job.Key {
			w.outcome, w.ranOn = r, e.Actor
		} else if r.State.Ran() {
			w.noteOtherExecution(e.Actor, execution{r.Job.Key, r.Cores, r.Finish})
		}
	}
}

type hop struct {
	nodes.Migration
	left       clock.Time
	congestion clock.Duration // by which its Arrival has been put off
}

// noteArrival corrects a move of the job that shared links have made late.
func (w *Watch) noteArrival(a *flows.Arrival) {
	if a.Workload != w.job.Workload || a.Position != w.job.Position {
		return
	}
	if i := slices.IndexFunc(w.migrations, func(h hop) bool { return h.To == a.To && h.Arrival == a.Due }); i >= 0 {
		w.migrations[i].Arrival = a.At
		w.migrations[i].congestion = a.At.Sub(a.Due)
	}
}

type attempt struct {
	*nodes.Attempt
	node clock.ActorID
	end  clock.Time
}

// An execution is another job's use of some cores.
type execution struct {
	job   nodes.Key
	cores []nodes.CoreRange
	until clock.Time
}

// noteOtherExecution notes an execution that has ended, if the job was waiting on its node.
func (w *Watch) noteOtherExecution(on clock.ActorID, h execution) {
	node, ready := w.lastStop()
	if since, ok := w.proposed[on]; ok {
		node, ready = on, since
	}
	if on == node && h.until > ready {
		w.endedWhileWaiting[node] = append(w.endedWhileWaiting[node], h)
	}
}

// lastStop returns where the records so far leave the job, and when it is there.
func (w *Watch) lastStop() (clock.ActorID, clock.Time) {
	if last := len(w.migrations) - 1; last >= 0 {
		return w.migrations[last].To, w.migrations[last].Arrival
	}
	return w.job.Origin, w.job.Submit
}
