package policy

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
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
	fits := c.Profile().FirstWith(head.Booking().Held)
	s := shadow{left: fits.At.Sub(c.Now()), extra: fits.Free - head.Booking().Held}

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
		if b := w.Booking(); s.allows(b, c.Free()) {
			if b.Length > s.left {
				s.extra -= b.Held
			}
			c.Start(w)
		}
	}
}

// Predict is only approximate: it plans as conservative backfilling would.
func (*easy) Predict(c *nodes.Cluster, f *nodes.Forecast) { f.AddWaiting(c) }

// shadow is the head's implicit reservation.
type shadow struct {
	left  clock.Duration // until the head is expected to fit
	extra int            // the cores that it will leave free then
}

func (s shadow) allows(b *nodes.Booking, free int) bool {
	return b.Held <= free && (b.Length <= s.left || b.Held <= s.extra)
}
