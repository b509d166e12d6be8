package policy

import (
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// ConservativeSettings are a node's keys for [Conservative].
type ConservativeSettings struct {
	Depth *int `key:"depth" min:"1"`
}

// Lacks says that with a depth not every job has a reservation.
func (s ConservativeSettings) Lacks() nodes.Abilities {
	if s.Depth != nil {
		return nodes.Reserves
	}
	return 0
}

// Conservative returns conservative backfilling: every job reserves the earliest hole when it
// arrives, and completions pull the reservations forward. None ever moves later.
//
// With a depth, only so many jobs hold reservations, the oldest first. A later one starts only if it
// fits now without delaying them.
func Conservative(s ConservativeSettings) nodes.Policy {
	if s.Depth != nil {
		return &shallow{depth: *s.Depth}
	}
	return conservative{}
}

type conservative struct{}

func (conservative) Schedule(c *nodes.Cluster, news nodes.News) {
	if news.Freed {
		c.Compress()
	}
	for _, w := range news.Arrived {
		c.Reserve(w)
	}
}

func (conservative) Predict(c *nodes.Cluster, f *nodes.Forecast) { f.AddWaiting(c) }

type shallow struct {
	conservative
	depth    int
	reserved []*nodes.Waiting // so that a sweep need not walk the whole queue
}

func (s *shallow) Schedule(c *nodes.Cluster, news nodes.News) {
	if news.Freed {
		// Only a job that migrates here reserves out of its turn.
		slices.SortFunc(s.reserved, func(a, b *nodes.Waiting) int { return a.Booking().Compare(b.Booking().Key) })
		for _, w := range s.reserved {
			if w.Queued() {
				c.Reserve(w)
			}
		}
	}
	s.reserved = slices.DeleteFunc(s.reserved, func(w *nodes.Waiting) bool { return !w.Queued() || w.Booking().Start == c.Now() })
	// How long the cores that are free now stay so, by their number, spares most jobs a search.
	free, limits := c.Profile()[0].Free, limitsOf(c, nil)
	for w := range c.Queue() {
		switch b := w.Booking(); {
		case b.Start != clock.Never:
		case len(s.reserved) < s.depth, b.Held <= free && limits.allow(b):
			if c.Reserve(w); b.Start > c.Now() {
				s.reserved = append(s.reserved, w)
			}
			free, limits = c.Profile()[0].Free, limitsOf(c, limits)
		case free == 0:
			return
		}
	}
}

// limits is the times at which the free cores reach a new low.
type limits []limit

type limit struct {
	after clock.Duration
	free  int
}

func limitsOf(c *nodes.Cluster, reuse limits) limits {
	l, p := reuse[:0], c.Profile()
	for i, low := 1, p[0].Free; i < len(p) && low > 0; i++ {
		if p[i].Free < low {
			low = p[i].Free
			l = append(l, limit{p[i].At.Sub(c.Now()), low})
		}
	}
	return l
}

// allow reports whether a job that fits now keeps fitting until its end.
func (l limits) allow(b *nodes.Booking) bool {
	for _, limit := range l {
		if limit.after >= b.Length {
			break
		}
		if limit.free < b.Held {
			return false
		}
	}
	return true
}
