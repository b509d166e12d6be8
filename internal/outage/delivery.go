package outage

import "github.com/gridweave/gridweave/clock"

const (
	mostRoutes = 1 << 20 // how many routes are cached
	// mostTries bounds the outages that one message waits out. A long route whose links are mostly down
	// would otherwise be tried for ever.
	mostTries = 10_000
)

// A Way leads from one actor to another.
type Way struct {
	from, to *History
	links    []*History // only those that can fail
	latency  clock.Duration
}

// Way returns the fixed route between two actors.
func (s *Schedule) Way(from, to clock.ActorID, latency clock.Duration) Way {
	ends := Part{min(from, to), max(from, to)}
	links, known := s.routes[ends]
	if !known {
		for _, link := range s.path(ends[0], ends[1]) {
			if h := s.Of(link); len(h.sources) > 0 {
				links = append(links, h)
			}
		}
		if len(s.routes) == mostRoutes {
			clear(s.routes)
		}
		s.routes[ends] = links
	}
	return Way{s.Of(Actor(from)), s.Of(Actor(to)), links, latency}
}

// Loses reports whether a message is lost: a link is down when it is sent, or its receiver when it arrives.
func (w Way) Loses(sent clock.Time) bool { return w.blockedUntil(sent) > sent }

// blockedUntil returns when the outages that would lose a message sent at this time are over, as a time of sending.
func (w Way) blockedUntil(sent clock.Time) clock.Time {
	until := w.to.upAt(sent.Add(w.latency))
	if until != clock.Never {
		until = until.Add(-w.latency)
	}
	for _, link := range w.links {
		until = max(until, link.upAt(sent))
	}
	return until
}

// Severed returns from when the way is cut for good, or Never.
func (w Way) Severed() clock.Time {
	at := w.to.ForGood
	for _, link := range w.links {
		at = min(at, link.ForGood)
	}
	return at
}

// A Delivery is the course of a message that is repeated until it is acknowledged.
type Delivery struct {
	Leaves       clock.Time // when the first copy to get through was sent, or Never
	Acknowledged clock.Time // when the sender receives the acknowledgement, or Never

	// Copies is how often the message was sent, and Lost how many of those copies were lost. The copies sent towards
	// something that is gone for good count as one.
	Copies, Lost uint64
}

// Deliver follows a message that is sent now, and again after each wait while its sender is up.
func (w Way) Deliver(now clock.Time, wait clock.Duration) Delivery {
	d := Delivery{Leaves: clock.Never, Acknowledged: clock.Never}
	back := Way{w.to, w.from, w.links, w.latency}
	for t, tries := now, 0; tries < mostTries; tries++ {
		senderDown := w.from.Next(t)
		until := w.blockedUntil(t) // the next copy that could get through is sent no earlier
		switch {
		case senderDown.From <= t:
			until = senderDown.To
		case until == clock.Never:
			d.Copies++
			d.Lost++
		case until > t:
			until = min(until, senderDown.From)
			lost := uint64((until.Sub(t) + wait - 1) / wait)
			d.Copies += lost
			d.Lost += lost
		default:
			d.Copies++
			d.Leaves = min(d.Leaves, t)
			until = t + 1
			if !back.Loses(t.Add(w.latency)) {
				d.Acknowledged = t.Add(2 * w.latency)
				return d
			}
		}
		if until >= clock.Never/2 {
			break
		}
		t = now + clock.Time(until.Sub(now)).RoundUp(wait)
	}
	return d
}
