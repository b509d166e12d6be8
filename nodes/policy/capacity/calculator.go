package capacity

import (
	"cmp"
	"math"
	"slices"
)

// f32 keeps the precision that Hadoop's floats have. Some of its results depend on that.
func f32(x float64) float64 { return float64(float32(x)) }

// A calculator compares amounts by their shares of a reference. Unless it is dominant, it sees
// amounts that have only their first entry.
type calculator struct {
	dominant  bool
	reference amount
}

func (c calculator) against(reference amount) calculator { return calculator{c.dominant, reference} }

// shares returns an amount's share of each resource that the reference has, the largest first. It uses
// the memory of an empty buffer.
func (c calculator) shares(a amount, buffer []float64) []float64 {
	for i, whole := range c.reference {
		if whole != 0 {
			buffer = append(buffer, float64(a[i])/float64(whole))
		}
	}
	slices.Sort(buffer)
	slices.Reverse(buffer)
	return buffer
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

// ratio returns a over b, or 0 if b is 0.
func (c calculator) ratio(a, b amount) float64 {
	switch {
	case !c.dominant && b[0] != 0:
		return float64(float32(a[0]) / float32(b[0]))
	case c.dominant && c.top(b) != 0:
		return f32(c.top(a) / c.top(b))
	}
	return 0
}

// round makes a whole number of a part of an amount: upwards under the dominant calculator, else the nearest.
func (c calculator) round(x float64) int64 {
	if c.dominant {
		return int64(math.Ceil(x))
	}
	return int64(x + 0.5)
}
