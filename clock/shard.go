package clock

import (
	"fmt"
	"runtime/debug"

	"golang.org/x/sys/cpu"
)

const (
	minPrefetchActors = 500 // with fewer actors than this, all stay in the processor's cache anyway
	prefetchEvents    = 16  // how many events ahead the receivers are prefetched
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
	report            Report // written here and then copied, so as to share no cache line with other shards
	context           Context
	due               []Event // the events of this instant

	prefetchers []Prefetcher // by slot; nil if the actors fit in the cache, or if any is not a Prefetcher
	prefetchSum int          // never read; storing it keeps the compiler from dropping the prefetching reads

	_ cpu.CacheLinePad // shards run on different cores
}

// A slot is a shard's state for one actor.
type slot struct {
	actor Actor
	sent  uint64
	alarm Time
	sends Time // the time of the step that WakeToSend has allowed to send
	id    ActorID
	alive bool // whether it has a foreground alarm
}

type tally struct {
	kind  *Kind
	count int64
}

// NewShard makes one shard of a layout from its actors, given in the order of [Layout.Actors].
func NewShard(layout *Layout, index int, actors []Actor) *Shard {
	s := &Shard{index: int32(index), layout: layout, alarms: newAlarmQueue(len(actors))}
	s.context.shard = s
	s.sent = make([]tally, 0, 16) // the capacity fills whole cache lines, which no other shard then shares
	s.slots = make([]slot, len(actors))
	for i, id := range layout.Actors(index) {
		s.slots[i] = slot{actor: actors[i], alarm: Never, sends: Never, id: id}
		if p, ok := prefetcherOf(actors[i]); ok {
			s.prefetchers = append(s.prefetchers, p)
		}
	}
	if len(s.prefetchers) != len(actors) || len(layout.owner) < minPrefetchActors {
		s.prefetchers = nil
	}
	return s
}

// Run carries out the window's grant and fills in its report. It returns early, between two
// instants, once cancel is closed. A shard that has reported a failure must not run again.
func (s *Shard) Run(w *Window, cancel <-chan struct{}) {
	s.report = Report{Outbox: w.Report.Outbox[:0], Entries: w.Report.Entries[:0]}
	defer func() {
		if cause := recover(); cause != nil {
			s.reportFailure(cause)
		}
		w.Report = s.report
	}()
	switch w.Grant.Stage {
	case Opening:
		s.open()
	case Running:
		s.advance(&w.Grant, cancel)
	case Closing:
		s.close(w.Grant.Final)
	}
	s.report.Last = s.now
	s.report.Next = s.next()
	s.report.Final = s.final
	s.report.NextSend = min(s.events.next(), s.layout.nextSend(s.alarms.first().at))
	s.report.Alive = s.foreground > 0
}

func (s *Shard) reportFailure(cause any) {
	f := &Failure{Actor: s.slots[s.context.slot].actor.Name(), At: s.now, Cause: fmt.Sprint(cause)}
	if _, intended := cause.(violation); !intended {
		f.Cause = "panic: " + f.Cause
		f.Stack = string(debug.Stack())
	}
	s.report.Failure = f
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
	s.report.Messages = map[string]int64{}
	for _, t := range s.sent {
		s.report.Messages[t.kind.Name] += t.count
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
	for at := s.next(); at < s.until && len(s.report.Entries) < g.Room; at = s.next() {
		if s.foreground == 0 && at > g.Reach {
			return
		}
		select {
		case <-cancel:
			return
		default:
		}
		s.runInstant(at)
	}
}

func (s *Shard) next() Time { return min(s.alarms.first().at, s.events.next()) }

// runInstant steps the actors that have something due, the lowest-numbered first.
func (s *Shard) runInstant(at Time) {
	s.now = at
	s.due = s.due[:0]
	if s.events.next() == at {
		s.due = s.events.take(s.due)
	}
	for rest, prefetched := s.due, 0; ; {
		nextAlarm := s.alarms.first()
		if len(rest) == 0 || nextAlarm.before(alarm{at, s.layout.slot[rest[0].To]}) {
			if nextAlarm.at != at {
				return
			}
			s.prefetchForAlarm(nextAlarm.slot)
			s.step(nextAlarm.slot, nil)
			continue
		}
		if done := len(s.due) - len(rest); done >= prefetched {
			prefetched = done + s.prefetchReceivers(rest)
		}
		n := 0
		for ; n < len(rest) && rest[n].To == rest[0].To; n++ {
			if !rest[n].Background {
				s.foreground--
			}
		}
		s.step(s.layout.slot[rest[0].To], rest[:n])
		rest = rest[n:]
	}
}

// prefetchReceivers has the receivers of the first few events read their state, and returns how many events
// that covers.
func (s *Shard) prefetchReceivers(events []Event) int {
	events = events[:min(len(events), prefetchEvents)]
	if s.prefetchers == nil || events[0].To == events[len(events)-1].To {
		return len(events) // events for a single actor are mostly replies, and that actor has just run
	}
	for depth := range 2 {
		for i := range events {
			if i == 0 || events[i].To != events[i-1].To {
				s.context.slot = s.layout.slot[events[i].To] // so that a panic names this actor
				s.prefetchSum += s.prefetchers[s.context.slot].Prefetch(depth)
			}
		}
	}
	return len(events)
}

func (s *Shard) prefetchForAlarm(slot int32) {
	if s.prefetchers != nil {
		s.context.slot = slot
		s.prefetchSum += s.prefetchers[slot].PrefetchForAlarm(s.now)
	}
}

func (s *Shard) step(slot int32, inbox []Event) {
	s.report.Events += max(len(inbox), 1)
	if s.layout.tick > 0 {
		own := &s.slots[slot]
		s.context.quiet = len(inbox) == 0 && own.sends != s.now && s.layout.nextSend(s.now) != s.now
		if !s.context.quiet {
			own.sends = Never
		}
	}
	s.enter(slot).Step(&s.context, inbox)
	s.leave()
}

func (s *Shard) enter(slot int32) Actor {
	c := &s.context
	c.self = s.slots[slot].id
	c.slot = slot
	c.foreground = Never
	c.background = Never
	return s.slots[slot].actor
}

// leave sets the alarm that the actor asked for.
func (s *Shard) leave() {
	c := &s.context
	at := min(c.foreground, c.background)
	if at < s.now {
		Failf("asked to wake in the past, at %v", at)
	}
	slot := &s.slots[c.slot]
	if at != slot.alarm {
		slot.alarm = at
		s.alarms.set(c.slot, at)
	}
	switch alive := c.foreground != Never; {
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
	case s.context.quiet:
		Failf("sent a %s between ticks, against its promise", kind.Name)
	case delay < Microsecond || delay >= Never.Sub(s.now):
		Failf("sent a %s to actor %d with the impossible delay %v", kind.Name, to, delay)
	}
	e := Event{
		At: s.now.Add(delay), To: to, From: sender.id, Counter: sender.sent,
		Phase: kind.Phase, Background: background, Message: m,
	}
	sender.sent++
	s.count(kind, 1)
	if s.layout.owner[to] == s.index {
		s.enqueue(&e)
		return
	}
	if delay < s.layout.lookahead {
		Failf("sent a %s to actor %d with the delay %v, below the lookahead between shards", kind.Name, to, delay)
	}
	s.report.Outbox = append(s.report.Outbox, e)
	// The grant did not foresee that this message may wake its receiver, and be answered.
	s.until = min(s.until, e.At.Add(s.layout.lookahead))
}

func (s *Shard) enqueue(e *Event) {
	s.events.push(e)
	if !e.Background {
		s.foreground++
	}
}

func (s *Shard) count(kind *Kind, messages int64) {
	for i := range s.sent {
		if s.sent[i].kind == kind {
			s.sent[i].count += messages
			return
		}
	}
	s.sent = append(s.sent, tally{kind, messages})
}
