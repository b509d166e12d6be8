package clock

import (
	"fmt"
	"runtime/debug"
)

// A Shard runs some of a run's actors, one at a time, in (time, actor) order.
type Shard struct {
	index  int32
	layout *Layout
	slots  []slot

	alarms     alarmQueue
	events     eventQueue
	foreground int // pending alarms and events that keep the run alive
	sent       []tally

	now, until, final Time
	window            *Window
	context           Context
	inbox             []Event
}

type slot struct {
	actor Actor
	sent  uint64
	id    ActorID
	alive bool // it has a foreground alarm
}

type tally struct {
	kind  *Kind
	count int64
}

// NewShard makes one shard of a layout from its actors, given in the order of [Layout.Actors].
func NewShard(layout *Layout, index int, actors []Actor) *Shard {
	s := &Shard{index: int32(index), layout: layout, alarms: newAlarmQueue(len(actors))}
	s.context.shard = s
	s.slots = make([]slot, len(actors))
	for i, id := range layout.Actors(index) {
		s.slots[i] = slot{actor: actors[i], id: id}
	}
	return s
}

// Run carries out the window's grant and fills in its report. It returns early, between two
// instants, once cancel is closed. A shard that has reported a failure must not run again.
func (s *Shard) Run(w *Window, cancel <-chan struct{}) {
	s.window = w
	w.Report = Report{Outbox: w.Report.Outbox[:0], Entries: w.Report.Entries[:0]}
	defer s.reportFailure()
	switch w.Grant.Stage {
	case opening:
		s.open()
	case running:
		s.advance(&w.Grant, cancel)
	case closing:
		s.close(w.Grant.Final)
	}
	w.Report.Last, w.Report.Next, w.Report.Final = s.now, s.next(), s.final
	w.Report.Alive = s.foreground > 0
}

func (s *Shard) reportFailure() {
	cause := recover()
	if cause == nil {
		return
	}
	f := &Failure{Actor: s.slots[s.context.slot].actor.Name(), At: s.now, Cause: fmt.Sprint(cause)}
	if _, intended := cause.(violation); !intended {
		f.Cause, f.Stack = "panic: "+f.Cause, string(debug.Stack())
	}
	s.window.Report.Failure = f
}

func (s *Shard) open() {
	for i := range s.slots {
		s.enter(int32(i)).Open(&s.context)
		s.leave()
	}
}

func (s *Shard) close(final Time) {
	s.now = Never
	for i := range s.slots {
		s.enter(int32(i)).Close(&s.context, final)
	}
	s.window.Report.Messages = map[string]int64{}
	for _, t := range s.sent {
		s.window.Report.Messages[t.kind.Name] += t.count
	}
}

func (s *Shard) advance(g *Grant, cancel <-chan struct{}) {
	for i := range g.Inbox {
		e := &g.Inbox[i]
		if e.At <= s.now {
			s.enter(s.layout.slot[e.To])
			Failf("a %s from actor %d, due at %v, came after that instant had passed", e.Message.Kind().Name, e.From, e.At)
		}
		s.enqueue(e)
	}
	s.until = g.Until
	for at := s.next(); at < s.until && len(s.window.Report.Entries) < g.Room; at = s.next() {
		if s.foreground == 0 && at > g.Reach {
			return
		}
		select {
		case <-cancel:
			return
		default:
		}
		for s.now = at; s.next() == at; {
			s.step()
		}
	}
}

func (s *Shard) next() Time { return min(s.alarms.first().at, s.events.next()) }

// step activates the lowest-numbered actor that has something due now.
func (s *Shard) step() {
	due := s.alarms.first()
	if s.events.next() == s.now {
		if receiver := (alarm{s.now, s.layout.slot[s.events[0].To]}); receiver.before(due) {
			due = receiver
		}
	}
	actor := s.enter(due.slot)
	s.inbox = s.inbox[:0]
	for s.events.next() == s.now && s.events[0].To == s.context.self {
		if !s.events[0].Background {
			s.foreground--
		}
		s.inbox = append(s.inbox, s.events[0])
		s.events.drop()
	}
	s.window.Report.Events += max(len(s.inbox), 1)
	actor.Step(&s.context, s.inbox)
	s.leave()
}

func (s *Shard) enter(slot int32) Actor {
	c := &s.context
	c.self, c.slot, c.foreground, c.background = s.slots[slot].id, slot, Never, Never
	return s.slots[slot].actor
}

// leave sets the alarm that the actor asked for.
func (s *Shard) leave() {
	c := &s.context
	at := min(c.foreground, c.background)
	if at < s.now {
		Failf("asked to wake in the past, at %v", at)
	}
	s.alarms.set(c.slot, at)
	switch slot, alive := &s.slots[c.slot], c.foreground != Never; {
	case alive && !slot.alive:
		slot.alive = true
		s.foreground++
	case !alive && slot.alive:
		slot.alive = false
		s.foreground--
	}
}

func (s *Shard) send(to ActorID, delay Duration, m Message, background bool) {
	kind, sender := m.Kind(), &s.slots[s.context.slot]
	switch {
	case to < 0 || int(to) >= len(s.layout.owner):
		Failf("sent a %s to actor %d, which does not exist", kind.Name, to)
	case delay < Microsecond || delay >= Never.Sub(s.now):
		Failf("sent a %s to actor %d with the impossible delay %v", kind.Name, to, delay)
	}
	e := Event{
		At: s.now.Add(delay), To: to, From: sender.id, Counter: sender.sent,
		Phase: kind.Phase, Background: background, Message: m,
	}
	sender.sent++
	s.count(kind)
	if s.layout.owner[to] == s.index {
		s.enqueue(&e)
		return
	}
	if delay < s.layout.lookahead {
		Failf("sent a %s to actor %d with the delay %v, below the lookahead between shards", kind.Name, to, delay)
	}
	s.window.Report.Outbox = append(s.window.Report.Outbox, e)
	// The grant did not foresee that this message may wake its receiver, and be answered.
	s.until = min(s.until, e.At.Add(s.layout.lookahead))
}

func (s *Shard) enqueue(e *Event) {
	s.events.push(e)
	if !e.Background {
		s.foreground++
	}
}

func (s *Shard) count(kind *Kind) {
	for i := range s.sent {
		if s.sent[i].kind == kind {
			s.sent[i].count++
			return
		}
	}
	s.sent = append(s.sent, tally{kind, 1})
}
