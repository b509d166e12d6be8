package capacity

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridweave/gridweave/nodes"
)

// An amount has an entry for each resource. Entries may be negative along the way.
type amount [2 + nodes.MaxResources]int64

// On a node, the named resources follow these.
const (
	cores = iota
	memory
	firstNamed
)

func (a amount) plus(b amount) amount {
	for i := range a {
		a[i] += b[i]
	}
	return a
}

func (a amount) minus(b amount) amount {
	for i := range a {
		a[i] -= b[i]
	}
	return a
}

// lo and hi go entry by entry, where least and most return one whole argument.
func lo(a, b amount) amount {
	for i := range a {
		a[i] = min(a[i], b[i])
	}
	return a
}

func hi(a, b amount) amount {
	for i := range a {
		a[i] = max(a[i], b[i])
	}
	return a
}

func (a amount) scale(k float64) amount {
	for i := range a {
		a[i] = int64(float64(a[i]) * k)
	}
	return a
}

func (a amount) anyPositive() bool { return slices.Max(a[:]) > 0 }

// within reports whether no entry exceeds that of b.
func (a *amount) within(b *amount) bool {
	for i := range a {
		if a[i] > b[i] {
			return false
		}
	}
	return true
}

// f32 keeps the precision that Hadoop's floats have. Some of its results depend on that.
func f32(x float64) float64 { return float64(float32(x)) }

// A calculator compares amounts by their shares of a reference. A single one sees amounts that have
// only their first entry.
type calculator struct {
	dominant  bool
	reference amount
}

func (c calculator) against(reference amount) calculator { return calculator{c.dominant, reference} }

// shares returns those of the resources that the reference has, the largest first.
func (c calculator) shares(a amount, room []float64) []float64 {
	for i, whole := range c.reference {
		if whole != 0 {
			room = append(room, float64(a[i])/float64(whole))
		}
	}
	slices.Sort(room)
	slices.Reverse(room)
	return room
}

func (c calculator) compare(a, b amount) int {
	switch {
	case !c.dominant:
		return cmp.Compare(a[0], b[0])
	case c.reference != amount{}:
		var first, second [len(a)]float64
		return slices.Compare(c.shares(a, first[:0]), c.shares(b, second[:0]))
	case a != b && b.within(&a):
		return +1
	case a != b && a.within(&b):
		return -1
	}
	return 0
}

func (c calculator) exceeds(a, b amount) bool { return c.compare(a, b) > 0 }

func (c calculator) positive(a amount) bool { return c.exceeds(a, amount{}) }

func (c calculator) least(a, b amount) amount {
	if c.exceeds(a, b) {
		return b
	}
	return a
}

func (c calculator) most(a, b amount) amount {
	if c.exceeds(b, a) {
		return b
	}
	return a
}

// top returns the largest share, or 0 if none is positive.
func (c calculator) top(a amount) (share float64) {
	for i, whole := range c.reference {
		if whole != 0 {
			share = max(share, float64(a[i])/float64(whole))
		}
	}
	return share
}

// ratio is 0 if b is.
func (c calculator) ratio(a, b amount) float64 {
	switch {
	case !c.dominant && b[0] != 0:
		return float64(float32(a[0]) / float32(b[0]))
	case c.dominant && c.top(b) != 0:
		return f32(c.top(a) / c.top(b))
	}
	return 0
}

// round makes a whole number of a part of an amount.
func (c calculator) round(x float64) int64 {
	if c.dominant {
		return int64(math.Ceil(x))
	}
	return int64(x + 0.5)
}
