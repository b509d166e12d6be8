package story

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/flows"
	"github.com/gridweave/gridweave/nodes"
)

// This file has the wrappers through which a transcript sees a run. A nil Transcript wraps nothing.

// Actor wraps an actor, to see the messages that reach it. The grid is the one that the actor was given.
func (t *Transcript) Actor(a clock.Actor, grid *nodes.Grid) clock.Actor {
	if t == nil {
		return a
	}
	return transcribedActor{a, t, grid}
}

type transcribedActor struct {
	clock.Actor
	transcript *Transcript
	grid       *nodes.Grid
}

func (a transcribedActor) Step(c *clock.Context, inbox []clock.Event) {
	for _, e := range inbox { // before the step, in which the receiver may change them
		switch m := e.Message.(type) {
		case *flows.Overdue:
			a.transcript.addFlowLine(Line{At: e.At, Kind: OverdueLine}, m.Move)
		case *flows.Arrival:
			a.transcript.addFlowLine(Line{At: e.At, Kind: LateLine, Detail: clock.Time(e.At.Sub(m.Due)).String()}, m.Move)
		default:
			a.transcript.arrive(e, a.grid.Latency(e.From, e.To))
		}
	}
	a.transcript.step = c
	a.Actor.Step(c, inbox)
	a.transcript.step = nil
}

func (a transcribedActor) Close(c *clock.Context, final clock.Time) {
	a.transcript.step = c
	a.Actor.Close(c, final)
	a.transcript.step = nil
}

// Node wraps a node's agent, to see when it gets its messages and jobs.
func (t *Transcript) Node(parts nodes.Parts) nodes.Parts {
	if t != nil {
		parts.Agent = transcribedAgent{parts.Agent, t}
	}
	return parts
}

type transcribedAgent struct {
	nodes.Agent
	transcript *Transcript
}

func (a transcribedAgent) Act(n *nodes.Node, due nodes.Instant) {
	t := a.transcript
	t.handle(due.Inbox)
	for _, j := range due.Submitted {
		if t.job != nil && t.jobName(j.Key) == t.selection.Job {
			t.job.keys = append(t.job.keys, j.Key)
		}
	}
	a.Agent.Act(n, due)
}

// Broker wraps a broker, to see when it gets its messages.
func (t *Transcript) Broker(b nodes.Broker) nodes.Broker {
	if t == nil {
		return b
	}
	return transcribedBroker{b, t}
}

type transcribedBroker struct {
	nodes.Broker
	transcript *Transcript
}

func (b transcribedBroker) Act(c *nodes.BrokerContext, inbox []clock.Event) {
	b.transcript.handle(inbox)
	b.Broker.Act(c, inbox)
}

func (b transcribedBroker) Close(c *nodes.BrokerContext) {
	if closer, ok := b.Broker.(nodes.Closer); ok {
		closer.Close(c)
	}
}
