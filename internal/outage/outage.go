// Package outage says when nodes, brokers and links are down.
//
// That follows from the scenario and its seed alone, so every shard can work it out for itself, and
// every scheme meets the same failures. It is the physics of a run: no scheme plans by it.
package outage

import (
	"iter"
	"slices"
	"sort"
	"strconv"

	"github.com/gridweave/gridweave/clock"
)

// A Part is something that can go down. A link is its two ends, the lower first, and an actor is its id twice. A number
// beyond the nodes is a relay in a link, and a broker in an actor.
type Part [2]clock.ActorID

// Actor returns the part that is a node or a broker.
func Actor(id clock.ActorID) Part { return Part{id, id} }

// Link returns the part that is the link between two nodes or relays.
func Link(a, b clock.ActorID) Part { return Part{min(a, b), max(a, b)} }

// IsLink tells a link from an actor.
func (p Part) IsLink() bool { return p[0] != p[1] }

// A Span is one outage. It excludes its end, which is Never if there is no repair.
type Span struct {
	From, To clock.Time
}

// A Rule brings down some parts, each on its own.
type Rule struct {
	Number int // tells its random streams from those of other rules
	Covers func(Part) bool

	Once       Span           // the only outage, if MTBF is 0
	MTBF, MTTR clock.Duration // mean times up and down; with no MTTR, the first failure is for good
}

// A Plan is a run's outages.
type Plan struct {
	Rules []Rule
	Seed  uint64
	Began clock.Time // random failures count from here
	Name  func(Part) string

	LinksFail bool                            // whether some rule is for links
	LinksAt   func(node clock.ActorID) []Part // a node's own links; needed only if links fail

	// OnLoss, if set, is told of each message that will never arrive, with the time when it was sent.
	OnLoss func(clock.Event)
	// OnDelay, if set, is told likewise of each message that will leave later than it is sent.
	OnDelay func(clock.Event)
}

// Covers reports whether some rule is for a part.
func (p *Plan) Covers(part Part) bool {
	return slices.ContainsFunc(p.Rules, func(r Rule) bool { return r.Covers(part) })
}

// A Schedule works a plan out as far as it is asked. It is for one goroutine.
type Schedule struct {
	*Plan
	path      func(a, b clock.ActorID) []Part
	histories map[Part]*History
	routes    map[Part][]*History
}

// Schedule returns a view of the plan for one goroutine. Path gives the links between two actors, and is called
// with the lower actor first.
func (p *Plan) Schedule(path func(a, b clock.ActorID) []Part) *Schedule {
	return &Schedule{p, path, map[Part]*History{}, map[Part][]*History{}}
}

// A History is the outages of one part. Outages that touch or overlap are merged into one.
type History struct {
	spans   []Span
	sources []source
	ForGood clock.Time // from when it is down with no repair, or Never
}

// A source yields the outages that one rule gives one part.
type source struct {
	next   Span
	rule   *Rule
	random *clock.Stream
}

func (s *source) advance() {
	up := s.next.To
	s.next = Span{clock.Never, clock.Never}
	if s.random == nil || up == clock.Never {
		return
	}
	after := func(t clock.Time, mean clock.Duration) clock.Time {
		draw := min(float64(mean)*s.random.Exponential(), float64(clock.Forever/4))
		return min(t.Add(1+clock.Duration(draw)), clock.Never)
	}
	s.next.From = after(up, s.rule.MTBF)
	if s.rule.MTTR > 0 {
		s.next.To = after(s.next.From, s.rule.MTTR)
	}
}

// Of returns a part's history.
func (s *Schedule) Of(part Part) *History {
	h := s.histories[part]
	if h != nil {
		return h
	}
	h = &History{ForGood: clock.Never}
	for i := range s.Rules {
		if r := &s.Rules[i]; r.Covers(part) {
			own := source{next: r.Once, rule: r}
			if r.MTBF > 0 {
				own.next.To = s.Began
				own.random = clock.NewStream(s.Seed, s.Name(part), "outage "+strconv.Itoa(r.Number))
				own.advance()
			}
			h.sources = append(h.sources, own)
			if own.next.To == clock.Never {
				h.ForGood = min(h.ForGood, own.next.From)
			}
		}
	}
	s.histories[part] = h
	return h
}

// Next returns the outage at a time, or else the next. Both its ends are Never if there is none.
func (h *History) Next(t clock.Time) Span {
	for len(h.spans) == 0 || h.spans[len(h.spans)-1].To <= t {
		h.extend()
	}
	return h.spans[sort.Search(len(h.spans), func(i int) bool { return h.spans[i].To > t })]
}

// extend adds the next outage: the earliest of any source, merged with all those that touch it.
func (h *History) extend() {
	merged := Span{clock.Never, clock.Never}
	for i := range h.sources {
		if next := h.sources[i].next; next.From < merged.From {
			merged = next
		}
	}
	for grew := true; grew; {
		grew = false
		for i := range h.sources {
			if s := &h.sources[i]; s.next.From <= merged.To && merged.To != clock.Never {
				merged.To = max(merged.To, s.next.To)
				grew = true
				s.advance()
			}
		}
	}
	h.spans = append(h.spans, merged)
}

// upAt returns the first time from t on at which the part is up.
func (h *History) upAt(t clock.Time) clock.Time {
	if span := h.Next(t); span.From <= t {
		return span.To
	}
	return t
}

// AfterUptime returns when the part has been up for some time since t, or Never.
func (h *History) AfterUptime(t clock.Time, up clock.Duration) clock.Time {
	for t < clock.Never && up > 0 {
		span := h.Next(t)
		if t.Add(up) <= span.From {
			return t.Add(up)
		}
		up -= max(span.From.Sub(t), 0)
		t = span.To
	}
	return t
}

// Within yields a part's outages that reach into a span, both its ends included.
func (s *Schedule) Within(part Part, from, to clock.Time) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		if !s.Covers(part) {
			return
		}
		h := s.Of(part)
		for span := h.Next(from); span.From <= to && yield(span) && span.To != clock.Never; {
			span = h.Next(span.To)
		}
	}
}
