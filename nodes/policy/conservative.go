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

// Lacks returns the ability that a depth takes away, since not every job then has a reservation.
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
		return &depthLimited{depth: *s.Depth}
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

// depthLimited is conservative backfilling in which only so many jobs hold reservations.
type depthLimited struct {
	conservative
	depth    int
	reserved []*nodes.Waiting // the jobs that hold reservations, so that compressing need not walk the queue
}

func (d *depthLimited) Schedule(c *nodes.Cluster, news nodes.News) {
	if news.Freed {
		// The list is out of submit order only if an older job has migrated here.
		slices.SortFunc(d.reserved, func(a, b *nodes.Waiting) int { return a.Booking().Compare(b.Booking().Key) })
		for _, w := range d.reserved {
			if w.Queued() {
				c.Reserve(w)
			}
		}
	}
	d.reserved = slices.DeleteFunc(d.reserved, func(w *nodes.Waiting) bool {
		return !w.Queued() || w.Booking().Start == c.Now()
	})
	// The limits tell whether a job can start now, which spares most jobs a search of the profile.
	free, limits := c.Profile()[0].Free, limitsOf(c, nil)
	for w := range c.Queue() {
		switch b := w.Booking(); {
		case b.Start != clock.Never: // The job has a reservation already.
		case len(d.reserved) < d.depth, b.Held <= free && limits.allow(b) && c.Fits(w):
			c.Reserve(w)
			if b.Start > c.Now() {
				d.reserved = append(d.reserved, w)
			}
			free = c.Profile()[0].Free
			limits = limitsOf(c, limits)
		case free == 0:
			return
		}
	}
}

// limits lists the times at which the free cores reach a new low, the earliest first.
type limits []limit

type limit struct {
	after clock.Duration // counted from now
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
