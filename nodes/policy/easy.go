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
	s := shadowOf(c, head)

	// Free and extra cores only shrink during a pass, so a job that is not allowed now never is.
	e.candidates = e.candidates[:0]
	free := c.Free()
	for w := range c.Queue() {
		if s.allows(w.Booking(), free) && (!s.hasPools || s.poolsAllow(c, w)) {
			e.candidates = append(e.candidates, w)
		}
	}
	if e.shortestFirst {
		slices.SortStableFunc(e.candidates, func(a, b *nodes.Waiting) int {
			return cmp.Compare(a.Booking().Estimate, b.Booking().Estimate)
		})
	}
	for _, w := range e.candidates {
		if b := w.Booking(); s.allows(b, c.Free()) && (!s.hasPools || s.poolsAllow(c, w)) {
			s.spend(c, w)
			c.Start(w)
		}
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

	// These are for a node that has pools.
	hasPools              bool
	freePools, extraPools profile.Counts // what is free of them now, and what the head will leave
}

// shadowOf goes by whichever of the cores and the pools is the last to have room. Nothing is reserved, so none has less
// room later.
func shadowOf(c *nodes.Cluster, head *nodes.Waiting) (s shadow) {
	b := head.Booking()
	fits := c.Profile().FirstWith(b.Held)
	if pools := c.Pools(); pools != nil {
		needs := c.PoolNeeds(head)
		fits.At = pools.Earliest(c.Profile(), fits.At, clock.Never, b.Length, b.Held, &needs)
		fits.Free = c.Profile().FreeAt(fits.At)
		s.hasPools = true
		s.freePools = pools.FreeAt(c.Now())
		s.extraPools = pools.FreeAt(fits.At)
		s.extraPools.Add(&needs, -1)
	}
	s.left = fits.At.Sub(c.Now())
	s.extra = fits.Free - b.Held
	return s
}

func (s *shadow) allows(b *nodes.Booking, free int) bool {
	return b.Held <= free && (b.Length <= s.left || b.Held <= s.extra)
}

func (s *shadow) poolsAllow(c *nodes.Cluster, w *nodes.Waiting) bool {
	needs := c.PoolNeeds(w)
	return needs.Within(&s.freePools) && (w.Booking().Length <= s.left || needs.Within(&s.extraPools))
}

// spend counts a job that is to backfill. It uses up what is extra only if it outlasts the shadow time.
func (s *shadow) spend(c *nodes.Cluster, w *nodes.Waiting) {
	outlasts := w.Booking().Length > s.left
	if outlasts {
		s.extra -= w.Booking().Held
	}
	if !s.hasPools {
		return
	}
	needs := c.PoolNeeds(w)
	s.freePools.Add(&needs, -1)
	if outlasts {
		s.extraPools.Add(&needs, -1)
	}
}
