package script

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file counts the events by which a script could keep a run going for ever: its messages, moves, timers and
// decisions, and the outages that go on meanwhile. No actor can tell whether they lead anywhere, so each reports them
// to the watchdog.

const eventsPerReport = 64

// An Activity is the record that an actor has caused eventsPerReport more events.
type Activity struct {
	Place string // the line that caused the last of them; empty if none did
	Moves int    // how many of them were moves

	// These describe the job that the actor has held longest, if it holds any.
	Held      nodes.Key
	HeldPlace string
	HeldSince clock.Time
}

// Reporting lets a script's actor emit its activity. A nil Program returns the actor as it is.
func (p *Program) Reporting(a clock.Actor, grid *nodes.Grid) clock.Actor {
	if p == nil {
		return a
	}
	return reportingActor{a, p.interpreterOf(grid)}
}

type reportingActor struct {
	clock.Actor
	in *interpreter
}

func (a reportingActor) Step(c *clock.Context, inbox []clock.Event) {
	a.in.context = c
	a.Actor.Step(c, inbox)
}

// eventLimit returns how many events there may be while no job gets anywhere.
func (p *Program) eventLimit(grid *nodes.Grid) int64 {
	const ofAnyGrid, ofEachNode = 2_000_000, 2000
	if p.maxEvents != nil {
		return *p.maxEvents
	}
	return ofAnyGrid + ofEachNode*int64(len(grid.Specs))
}

// instantEvents counts a shard's events in one instant. The watchdog sees them only afterwards, by when a storm of
// messages could have filled the memory.
type instantEvents struct {
	at    clock.Time
	count int64
}

// noteEvent counts an event, and reports whether a report is due. It fails only where the watchdog would, whatever
// the shards, since it allows for the events that every actor has yet to report.
func (a *actor) noteEvent() (reportIsDue bool, _ error) {
	in := a.in
	if now := in.context.Now(); now != in.instant.at {
		in.instant = instantEvents{at: now}
	}
	in.instant.count++
	if limit := in.program.eventLimit(in.grid); in.instant.count > limit+eventsPerReport*int64(len(in.peers)+1) {
		return false, fmt.Errorf("the script has caused more than %d messages, timers and decisions in one instant, "+
			"so it may never stop; if it does, raise brokering.max_events", limit)
	}
	return a.countEvent(), nil
}

// noteBuiltin counts an event that the running builtin has caused.
func (a *actor) noteBuiltin() error {
	due, err := a.noteEvent()
	if due {
		a.report(place(a.in.caller()))
	}
	return err
}

// noteCall counts a call of a function that no builtin has been counted for.
func (a *actor) noteCall(function *starlark.Function) {
	due, err := a.noteEvent()
	if err != nil {
		a.fail(place(function.Position()), err.Error())
	}
	if due {
		a.report(place(function.Position()))
	}
}

// noteOutage counts the end of an outage, since random ones go on for as long as a job is held.
func (a *actor) noteOutage() {
	if a.countEvent() {
		a.report("")
	}
}

func (a *actor) countEvent() (reportIsDue bool) {
	a.events = (a.events + 1) % eventsPerReport
	return a.events == 0
}

func (a *actor) report(where string) {
	record := &Activity{Place: where, Moves: a.moves}
	a.moves = 0
	if a.agent != nil {
		// A job that goes from one decision to the next is on offer, and not held, while their functions run.
		if j := a.agent.offered; j != nil {
			record.Held = j.Key
			record.HeldPlace = where
			record.HeldSince = a.endpoint.Now()
		}
		if held := a.agent.held.oldest(); held != nil {
			record.Held = held.job.Key
			record.HeldPlace = place(held.at)
			record.HeldSince = held.since
		}
	}
	a.in.context.Emit(record)
}
