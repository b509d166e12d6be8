package diagram

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/story"
)

// An event is a place on a lifeline. A message has up to four, and any other line has one.
type event struct {
	at    clock.Time
	actor clock.ActorID
	role  role
	line  *story.Line
}

// A role is what an event is to its line. The roles are in the order that they take within an instant.
type role int

const (
	arriving role = iota
	changing      // something goes down or is back
	handling      // later than the arrival
	leaving       // later than the sending
	acting        // the line's own time
)

// eventsOf returns the events of some lines in the order of drawing.
func eventsOf(lines []*story.Line) (events []event) {
	for _, l := range lines {
		if l.IsOutage() {
			events = append(events, event{l.At, l.Actor, changing, l})
			continue
		}
		events = append(events, event{l.At, l.Actor, acting, l})
		if l.Kind != story.MessageLine {
			continue
		}
		events = append(events, event{l.Arrived, l.Peer, arriving, l})
		if l.Left != l.At {
			events = append(events, event{l.Left, l.Actor, leaving, l})
		}
		if l.Handled != l.Arrived && l.Handled != clock.Never {
			events = append(events, event{l.Handled, l.Peer, handling, l})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.role, b.role)) })
	return events
}

// instantsOf lists the times of some events, each once.
func instantsOf(events []event) (instants []clock.Time) {
	for _, e := range events {
		instants = append(instants, e.at)
	}
	return slices.Compact(instants)
}
