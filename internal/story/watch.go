// Package story follows one job through a run, and tells in words why it waited and moved.
//
// It watches from outside, by wrapping the agents and the broker of a replay. The model has no hooks
// for it, so other runs pay nothing.
package story

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A Watch follows one job. All actors share it, so the run must have one shard. It changes nothing.
// A nil Watch wraps nothing.
type Watch struct {
	grid     *nodes.Grid
	name     string
	job      *nodes.Job // nil until it is submitted
	over     bool
	estimate clock.Duration // as submitted

	events  []event
	seen    map[clock.ActorID]nodes.Booking // its entries in the nodes' queues
	holder  clock.ActorID
	hops    int32
	plan    *nodes.Offer // a broker's
	central bool         // a broker plans, so the nodes' own forecasts mean nothing
	forgone []clock.Time // for each move that a broker has ordered, the finish that it gave up

	outcome    *nodes.Outcome
	ranOn      clock.ActorID
	migrations []hop
	attempts   []attempt
	before     map[clock.ActorID][]holder   // the jobs that ended on a node while it waited there
	proposed   map[clock.ActorID]clock.Time // when a stand-in for it was queued
}

// An event is something seen to happen to the job.
type event struct {
	kind          Kind
	at            clock.Time
	node          clock.ActorID
	start, finish clock.Time // as now planned; for a move, the finish that it gave up. Never if none
	ahead         int        // jobs in the queue
	cause         string
}

// NewWatch waits for the job with a name.
func NewWatch(grid *nodes.Grid, name string) *Watch {
	return &Watch{
		grid: grid, name: name, seen: map[clock.ActorID]nodes.Booking{},
		before: map[clock.ActorID][]holder{}, proposed: map[clock.ActorID]clock.Time{},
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
	a.lookFor(n, due)
	if a.job == nil || a.over {
		a.agent.Act(n, due)
		return
	}
	if due.Returned {
		delete(a.seen, n.ID())
	}
	stays := a.finishIfItStays(n)
	a.agent.Act(n, due)
	if a.job.Migrations > a.hops {
		if a.hops++; len(a.forgone) > 0 {
			stays, a.forgone = a.forgone[0], a.forgone[1:]
		}
		a.events = append(a.events, event{kind: Moved, at: n.Now(), node: n.ID(), finish: stays, cause: a.cause(due)})
	}
	if due.Returned {
		n.Schedule() // as the node is about to
	}
	a.readQueue(n, due)
}

func (w *Watch) lookFor(n *nodes.Node, due nodes.Instant) {
	for _, j := range due.Submitted {
		if w.job == nil && w.grid.JobName(j.Key) == w.name {
			w.job, w.holder, w.estimate = j, n.ID(), j.Estimate
		}
	}
	for _, e := range due.Inbox {
		if t, ok := e.Message.(Carrier); ok && t.Carries() == w.job {
			w.holder = n.ID()
		}
	}
	w.over = w.over || w.job != nil && slices.Contains(due.Ended, w.job)
}

// finishIfItStays is by the job's reservation, or else by the first hole for it. It is Never if the
// node cannot tell.
func (a watchedAgent) finishIfItStays(n *nodes.Node) clock.Time {
	if n.ID() != a.holder {
		return clock.Never
	}
	if entry := n.Find(a.job.Key); entry != nil {
		return finishOf(entry.Booking())
	}
	if !a.predicts || a.central {
		return clock.Never
	}
	return n.Grid().OfferAtHome(&a.job.Request, n.ID(), n.Now(), n.Forecast().Free).Finish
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
			e.kind, w.proposed[n.ID()] = Proposed, n.Now()
		case !known && b.Start == clock.Never:
			e.kind = Queued
		case !known || old.Start == clock.Never && b.Start != clock.Never:
			e.kind = Reserved
		case b.Start > old.Start:
			e.kind = Reserved
		case b.Start != old.Start:
			e.kind, e.cause = Advanced, w.cause(due)
		default:
			return
		}
		w.events, w.seen[n.ID()] = append(w.events, e), *b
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
	if p, ok := b.(Planner); ok && w != nil {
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
	if b.broker.Act(d, inbox); b.job == nil || b.over {
		return
	}
	now, atHome, ok := b.broker.Planned(b.job.Key)
	if !ok || b.plan != nil && now == *b.plan {
		return
	}
	old, kind := b.plan, Advanced
	if old == nil {
		old, kind = &nodes.Offer{Node: b.job.Origin, Finish: atHome}, Reserved
	}
	if now.Node != old.Node {
		b.forgone = append(b.forgone, old.Finish)
	}
	if now.Node != old.Node || now.Start > old.Start {
		kind = Reserved
	}
	b.plan = &now
	b.events = append(b.events, event{kind: kind, at: d.Now(), node: now.Node, start: now.Start, finish: now.Finish, cause: "in the broker's plan"})
}

// Sink wraps the run's sink, from which come the job's moves, its end and the jobs before it.
func (w *Watch) Sink(next clock.Sink) clock.Sink {
	if w == nil {
		return next
	}
	return func(e *clock.Entry) error {
		if o, ok := e.Record.(*nodes.Outcome); ok && w.job == nil && w.grid.JobName(o.Job.Key) == w.name {
			w.job, w.estimate = o.Job, o.Job.Estimate // its node was down for good, so no agent saw it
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
			w.migrations = append(w.migrations, hop{*r, e.At})
			delete(w.before, r.From)
		}
	case *nodes.Attempt:
		if r.Job == w.job.Key {
			w.attempts = append(w.attempts, attempt{r, e.Actor, e.At})
			delete(w.before, e.Actor)
		} else {
			w.passBy(e.Actor, holder{r.Job, r.Cores, e.At})
		}
	case *nodes.Outcome:
		if r.Job.Key == w.job.Key {
			w.outcome, w.ranOn = r, e.Actor
		} else if r.State.Ran() {
			w.passBy(e.Actor, holder{r.Job.Key, r.Cores, r.Finish})
		}
	}
}

type hop struct {
	nodes.Migration
	left clock.Time
}

type attempt struct {
	*nodes.Attempt
	node clock.ActorID
	end  clock.Time
}

// A holder is another job's execution.
type holder struct {
	job   nodes.Key
	cores []nodes.CoreRange
	until clock.Time
}

// passBy notes an execution that has ended, if the job was waiting on its node.
func (w *Watch) passBy(on clock.ActorID, h holder) {
	node, ready := w.lastStop()
	if since, ok := w.proposed[on]; ok {
		node, ready = on, since
	}
	if on == node && h.until > ready {
		w.before[node] = append(w.before[node], h)
	}
}

// lastStop returns where the records so far leave the job, and when it is there.
func (w *Watch) lastStop() (clock.ActorID, clock.Time) {
	if last := len(w.migrations) - 1; last >= 0 {
		return w.migrations[last].To, w.migrations[last].Arrival
	}
	return w.job.Origin, w.job.Submit
}
