package clock

import "fmt"

// An Actor is a state machine: events go in, and messages and records come out through the
// context. It shares no changing state with any other.
type Actor interface {
	// Name identifies the actor in errors.
	Name() string
	// Open is called once, before time 0. It may only set the first alarm.
	Open(c *Context)
	// Step is called when the actor's alarm rings or messages reach it, with all the messages of
	// that instant in order. The inbox is valid during the call. Every step clears the alarm.
	Step(c *Context, inbox []Event)
	// Close is called once, when nothing is left to do, with the final time. It may only emit.
	Close(c *Context, final Time)
}

// A Context is an actor's access to the run, valid during one call.
type Context struct {
	shard      *Shard
	self       ActorID
	slot       int32
	foreground Time
	background Time
	quiet      bool // whether the layout has promised that this step sends nothing
}

// Now returns the virtual time.
func (c *Context) Now() Time { return c.shard.now }

// WakeAt asks for a step no later than t. Asking for Now gives a further step at this instant.
func (c *Context) WakeAt(t Time) { c.foreground = min(c.foreground, t) }

// WakeToSend is WakeAt for a step that will send although it falls on no tick of [Layout.Promise]. Only a
// step that may itself send can allow that. Called from any other step, it is the same as WakeAt.
func (c *Context) WakeToSend(t Time) {
	c.WakeAt(t)
	c.allowSending(t)
}

// WakeToSendInBackground is to [Context.WakeInBackground] what WakeToSend is to WakeAt.
func (c *Context) WakeToSendInBackground(t Time) {
	c.WakeInBackground(t)
	c.allowSending(t)
}

func (c *Context) allowSending(t Time) {
	s := c.shard
	if !c.quiet && t < Never && t > s.now && s.layout.nextSend(t) != t {
		s.slots[c.slot].sends = min(s.slots[c.slot].sends, t)
		s.events.bucketFor(t) // an empty bucket bounds the windows as a message would
	}
}

// WakeInBackground is WakeAt for timers that could go on for ever. A background event happens
// only if other work is still pending when its instant comes.
func (c *Context) WakeInBackground(t Time) { c.background = min(c.background, t) }

// Send delivers a message after a delay of at least a microsecond.
func (c *Context) Send(to ActorID, delay Duration, m Message) {
	c.shard.send(to, delay, m, inForeground)
}

// SendInBackground is Send for a message that does not keep the run alive.
func (c *Context) SendInBackground(to ActorID, delay Duration, m Message) {
	c.shard.send(to, delay, m, inBackground)
}

// Signal is Send for news of the simulated world itself, which no protocol pays for. It counts as no message. Signals
// keep their order among themselves only, so an actor must not both signal and send to one receiver.
func (c *Context) Signal(to ActorID, delay Duration, m Message) { c.shard.send(to, delay, m, asSignal) }

// Tally counts messages as sent, although they become no events.
func (c *Context) Tally(kind *Kind, messages uint64) {
	s := c.shard
	s.slots[c.slot].sent += messages
	at := s.now
	if at == Never {
		at = s.final // The actor is being closed.
	}
	s.sent.count(kind, at, int64(messages))
}

// Sent returns how many messages the actor has sent.
func (c *Context) Sent() uint64 { return c.shard.slots[c.slot].sent }

// Emit adds a record to the run's output.
func (c *Context) Emit(r Record) {
	out := &c.shard.report
	out.Entries = append(out.Entries, Entry{c.shard.now, c.self, r})
}

// MarkFinal makes this instant the run's final time, unless some actor marks a later one.
// Messages that trail after the last real work therefore do not lengthen the run.
func (c *Context) MarkFinal() { c.shard.final = c.shard.now }

// Failf stops the run because an invariant is broken. Call it only inside an actor.
func Failf(format string, args ...any) {
	panic(violation(fmt.Sprintf(format, args...)))
}

type violation string

// A Failure is a broken invariant or a panic in an actor.
type Failure struct {
	Actor string
	At    Time
	Cause string
	Stack string // of a panic; empty for a broken invariant
}

func (f *Failure) Error() string {
	if f.At == Never {
		return fmt.Sprintf("%s, at the end of the run: %s", f.Actor, f.Cause)
	}
	return fmt.Sprintf("%s, at virtual time %v: %s", f.Actor, f.At, f.Cause)
}
