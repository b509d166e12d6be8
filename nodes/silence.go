package nodes

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
)

// silences tracks the actors whose acknowledgements a broker or a node is missing. In a grid without outages it
// stays empty.
type silences struct {
	spans   []silence // those under way, and those that a message already sent will cause
	silent  map[clock.ActorID]bool
	changed []clock.ActorID // the actors that fell silent or answered again at this instant
}

// A silence lasts from when an acknowledgement is overdue until it comes.
type silence struct {
	actor    clock.ActorID
	from, to clock.Time
}

// add notes a silence, or lengthens the one that the actor already has.
func (s *silences) add(next silence) {
	if i := slices.IndexFunc(s.spans, func(old silence) bool { return old.actor == next.actor }); i >= 0 {
		s.spans[i].to = max(s.spans[i].to, next.to)
		return
	}
	if s.silent == nil {
		s.silent = map[clock.ActorID]bool{}
	}
	s.spans = append(s.spans, next)
}

// covers reports whether an actor is silent, or is about to be.
func (s *silences) covers(actor clock.ActorID) bool {
	return slices.ContainsFunc(s.spans, func(span silence) bool { return span.actor == actor })
}

// list returns the silent actors, in the order in which their silences were noted.
func (s *silences) list() (actors []clock.ActorID) {
	for _, span := range s.spans {
		if s.silent[span.actor] {
			actors = append(actors, span.actor)
		}
	}
	return actors
}

// update finds the actors that have fallen silent or answered again.
func (s *silences) update(now clock.Time) {
	s.changed = s.changed[:0]
	for _, span := range s.spans {
		if silent := span.from <= now && now < span.to; silent != s.silent[span.actor] {
			s.silent[span.actor] = silent
			s.changed = append(s.changed, span.actor)
		}
	}
	s.spans = slices.DeleteFunc(s.spans, func(span silence) bool { return span.to <= now })
}

// nextChange returns when an actor next falls silent or answers again, or Never.
func (s *silences) nextChange() clock.Time {
	next := clock.Never
	for _, span := range s.spans {
		if s.silent[span.actor] {
			next = min(next, span.to)
		} else {
			next = min(next, span.from)
		}
	}
	return next
}
