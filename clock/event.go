package clock

// ActorID numbers the actors of a run from 0.
type ActorID int32

// Phase orders the messages that reach an actor at one instant.
type Phase uint8

// The phases, in order. Decisions come before what follows from them. Questions come last, so that their
// answers are up to date.
const (
	Command  Phase = iota // a decision to carry out
	Handover              // something given, or called off, under a decision
	Reply                 // an answer or a report
	Query                 // a question
)

// A Kind describes one type of message. Declare each once, since kinds are told apart by address.
type Kind struct {
	Name  string
	Phase Phase
	// Perishable says that the model may lose such a message. A message of any other kind may only be delayed.
	Perishable bool
}

// A Message is plain data that could cross a process boundary. Its sender must not change it
// once it is sent.
type Message interface {
	Kind() *Kind
}

// An Event is a message on its way.
type Event struct {
	At         Time
	To, From   ActorID
	Counter    uint64 // how many messages its sender had sent before
	Phase      Phase
	Background bool // whether the run may end while it is pending
	Message    Message
}

// before is the one order of events. An actor sees its own by (time, phase, sender, sender's
// counter); the receiver comes second so that those of one instant leave the queue together.
// Nothing here may depend on shards, or results would depend on them too.
func (e *Event) before(o *Event) bool {
	switch {
	case e.At != o.At:
		return e.At < o.At
	case e.To != o.To:
		return e.To < o.To
	case e.Phase != o.Phase:
		return e.Phase < o.Phase
	case e.From != o.From:
		return e.From < o.From
	}
	return e.Counter < o.Counter
}

// A Record is a piece of output. Its types belong to the model, and it is plain data too.
type Record any

// An Entry is a record with its time and author. Entries are released by (time, actor, the order
// in which the actor made them).
type Entry struct {
	At     Time
	Actor  ActorID
	Record Record
}

func (e *Entry) before(o *Entry) bool {
	return e.At < o.At || e.At == o.At && e.Actor < o.Actor
}
