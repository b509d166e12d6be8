package policy

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

// EASY returns EASY backfilling: a later job may start at once if that does not delay the head of
// the queue.
func EASY() nodes.Policy { return &easy{} }

// EASYShortestFirst returns EASY that tries the later jobs by ascending estimate (SJBF).
func EASYShortestFirst() nodes.Policy { return &easy{shortestFirst: true} }

type easy struct {
	shortestFirst bool
	candidates    []*nodes.Waiting
}

func (e *easy) Schedule(c *nodes.Cluster, _ nodes.News) {
	head := startFromHead(c)
	if head == nil || c.Free() == 0 {
		return
	}
	var s shadow
	var pools poolShadow
	hasPools := c.Pools() != nil
	if hasPools {
		s = pools.cast(c, head)
	} else {
		s = shadowOf(c, head)
	}

	// Free and extra cores only shrink during a pass, so a job that is not allowed now never is.
	e.candidates = e.candidates[:0]
	free := c.Free()
	for w := range c.Queue() {
		if s.allows(w.Booking(), free) {
			e.candidates = append(e.candidates, w)
		}
	}
	if e.shortestFirst {
		slices.SortStableFunc(e.candidates, func(a, b *nodes.Waiting) int {
			return cmp.Compare(a.Booking().Estimate, b.Booking().Estimate)
		})
	}
	for _, w := range e.candidates {
		b := w.Booking()
		outlasts := b.Length > s.left
		if !s.allows(b, c.Free()) || hasPools && !pools.take(c.PoolNeeds(w), outlasts) {
			continue
		}
		if outlasts {
			s.extra -= b.Held
		}
		c.Start(w)
	}
}

// startFromHead returns the first job that does not fit, or nil.
func startFromHead(c *nodes.Cluster) *nodes.Waiting {
	for w := range c.Queue() {
		if !c.Fits(w) {
			return w
		}
		c.Start(w)
	}
	return nil
}

// Predict is only approximate: it plans as conservative backfilling would.
func (*easy) Predict(c *nodes.Cluster, f *nodes.Forecast) { f.AddWaiting(c) }

// shadow is the head's implicit reservation.
type shadow struct {
	left  clock.Duration // until the head is expected to fit
	extra int            // the cores that it will leave free then
}

// shadowOf goes by the cores alone.
func shadowOf(c *nodes.Cluster, head *nodes.Waiting) shadow {
	held := head.Booking().Held
	fits := c.Profile().FirstWith(held)
	return shadow{fits.At.Sub(c.Now()), fits.Free - held}
}

func (s shadow) allows(b *nodes.Booking, free int) bool {
	return b.Held <= free && (b.Length <= s.left || b.Held <= s.extra)
}

// A poolShadow is what a node that has pools adds to a shadow.
type poolShadow struct {
	free, extra profile.Counts // what is free of each now, and what the head will leave
}

// cast returns the shadow that goes by whichever of the cores and the pools is the last to have room. Nothing is
// reserved, so none has less room later.
func (p *poolShadow) cast(c *nodes.Cluster, head *nodes.Waiting) shadow {
	b, pools, needs := head.Booking(), c.Pools(), c.PoolNeeds(head)
	at := pools.Earliest(c.Profile(), c.Now(), clock.Never, b.Length, b.Held, &needs)
	p.free = pools.FreeAt(c.Now())
	p.extra = pools.FreeAt(at)
	p.extra.Add(&needs, -1)
	return shadow{at.Sub(c.Now()), c.Profile().FreeAt(at) - b.Held}
}

// take counts a job that is to backfill if the pools allow it, and reports whether they do. The job uses up what is
// extra only if it outlasts the shadow time.
func (p *poolShadow) take(needs profile.Counts, outlasts bool) bool {
	if !needs.Within(&p.free) || outlasts && !needs.Within(&p.extra) {
		return false
	}
	p.free.Add(&needs, -1)
	if outlasts {
		p.extra.Add(&needs, -1)
	}
	return true
}
