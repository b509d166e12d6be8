package clock

import (
	"fmt"
	"runtime/debug"
	"slices"

	"golang.org/x/sys/cpu"
)

// A Shard runs some of a run's actors, one at a time, in (time, actor) order.
type Shard struct {
	index  int32
	layout *Layout
	slots  []slot
	// The first actors are numbered consecutively from firstID, so their slots need no table, which would miss the cache.
	firstID, consecutive ActorID

	alarms     alarmQueue
	events     eventQueue
	foreground int // pending alarms and events that keep the run alive
	sent       messageCounter
	signals    uint64 // how many its actors have sent

	now, until, final Time
	report            Report // written here and then copied, so as to share no cache line with other shards
	context           Context
	due               []Event // the events of this instant

	prefetching  bool    // whether the actors are too many for the cache, and each can be prefetched
	fetchOnSend  bool    // whether the receivers of this step's messages are prefetched at once
	fetches      []fetch // those under way
	fetchedAlarm alarm   // the last that was prefetched ahead of its turn

	_ cpu.CacheLinePad // shards run on different cores
}

// A slot is a shard's state for one actor. It fills one cache line.
type slot struct {
	actor      Actor
	prefetcher StagedPrefetcher
	sent       uint64
	alarm      Time
	sends      Time // the time of the step that WakeToSend has allowed to send
	id         ActorID
	alive      bool // whether it has a foreground alarm
}

// NewShard makes one shard of a layout from its actors, given in the order of [Layout.Actors].
func NewShard(layout *Layout, index int, actors []Actor) *Shard {
	s := &Shard{index: int32(index), layout: layout, alarms: newAlarmQueue(len(actors))}
	s.context.shard = s
	s.slots = make([]slot, len(actors))
	s.sent = newMessageCounter()
	s.fetches = make([]fetch, 0, 64) // the capacity fills whole cache lines, which no other shard then shares
	s.prefetching = len(layout.owner) >= minPrefetchActors
	for i, id := range layout.Actors(index) {
		p, ok := PrefetcherOf(actors[i])
		s.slots[i] = slot{actor: actors[i], prefetcher: p, alarm: Never, sends: Never, id: id}
		s.prefetching = s.prefetching && ok
		if i == 0 {
			s.firstID = id
		}
		if id == s.firstID+ActorID(i) {
			s.consecutive++
		}
	}
	return s
}

// slotOf returns an actor's slot, and whether that is on this shard.
func (s *Shard) slotOf(id ActorID) (slot int32, here bool) {
	if i := id - s.firstID; uint32(i) < uint32(s.consecutive) {
		return int32(i), true
	}
	return s.layout.slot[id], s.layout.owner[id] == s.index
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
	s.final = final
	// What is tallied from here on counts at the final time, which may be before the last message.
	s.sent.flush()
	s.report.Entries = slices.Grow(s.report.Entries, len(s.slots)) // Most actors have a last record.
	for i := range s.slots {
		s.enter(int32(i)).Close(&s.context, final)
	}
	s.sent.flush()
	s.report.Messages = s.sent.totals
	s.report.Traffic = &s.sent.timeline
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
	if s.events.next() == at {
		s.deliver()
	}
	s.stepAlarmsBefore(alarm{at + 1, 0})
}

// deliver steps the receivers of this instant's events, and between them the actors that have only an alarm.
func (s *Shard) deliver() {
	fetchNow := s.prefetching && s.events.count > maxPrefetchedInFlight
	s.due = s.events.take(s.due)
	for done, fetched := 0, 0; done < len(s.due); {
		first, to := done, s.due[done].To
		slot, _ := s.slotOf(to)
		s.stepAlarmsBefore(alarm{s.now, slot})
		if fetchNow {
			ahead := min(done+prefetchEvents, len(s.due))
			s.fetchReceivers(max(fetched, done), ahead)
			fetched = ahead
		}
		for ; done < len(s.due) && s.due[done].To == to; done++ {
			if !s.due[done].Background {
				s.foreground--
			}
		}
		s.step(slot, s.due[first:done])
	}
}

// stepAlarmsBefore steps the actors whose alarms come before a given one.
func (s *Shard) stepAlarmsBefore(limit alarm) {
	for s.alarms.first().before(limit) {
		if s.prefetching {
			s.fetchAroundAlarm()
			// Messages that answer others mostly go to an actor that has just run, so only an alarm's are worth it.
			s.fetchOnSend = s.events.count <= maxPrefetchedInFlight
		}
		s.step(s.alarms.first().slot, nil)
		s.fetchOnSend = false
	}
}

func (s *Shard) step(slot int32, inbox []Event) {
	if len(s.fetches) > 0 {
		s.advanceFetches(slot)
	}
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

// A manner is how a message is sent.
type manner uint8

const (
	inForeground manner = iota
	inBackground
	asSignal
)

func (s *Shard) send(to ActorID, delay Duration, m Message, how manner) {
	kind, sender, background := m.Kind(), &s.slots[s.context.slot], how == inBackground
	switch {
	case to < 0 || int(to) >= len(s.layout.owner):
		Failf("sent a %s to actor %d, which does not exist", kind.Name, to)
	case s.context.quiet:
		Failf("sent a %s between ticks, against its promise", kind.Name)
	case delay < Microsecond || delay >= Never.Sub(s.now):
		Failf("sent a %s to actor %d with the impossible delay %v", kind.Name, to, delay)
	}
	at := s.now.Add(delay)
	var e *Event
	switch slot, here := s.slotOf(to); {
	case here:
		e = s.events.add(at)
		if !background {
			s.foreground++
		}
		if s.fetchOnSend {
			s.beginFetch(slot, Never)
		}
	case delay < s.layout.lookahead:
		Failf("sent a %s to actor %d with the delay %v, below the lookahead between shards", kind.Name, to, delay)
	default:
		s.report.Outbox = append(s.report.Outbox, Event{})
		e = &s.report.Outbox[len(s.report.Outbox)-1]
		// The grant did not foresee that this message may wake its receiver, and be answered.
		s.until = min(s.until, at.Add(s.layout.lookahead))
	}
	// The event is filled in where it lies, because copying a value that has just been written stalls the processor.
	e.At = at
	e.To = to
	e.From = sender.id
	e.Counter = sender.sent
	e.Phase = kind.Phase
	e.Background = background
	e.Message = m
	if how == asSignal {
		// The number depends on the layout, but the order that it gives one sender's signals does not.
		e.Counter = s.signals
		s.signals++
		return
	}
	sender.sent++
	s.sent.count(kind, s.now, 1)
}

func (s *Shard) enqueue(e *Event) {
	s.events.push(e)
	if !e.Background {
		s.foreground++
	}
}
