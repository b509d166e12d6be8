package capacity

import (
	"slices"

	"github.com/gridweave/gridweave/nodes"
)

// An amount has an entry for each resource. Entries may be negative along the way.
type amount [2 + nodes.MaxResources]int64

// These are the entries of an amount. The node's named resources come last, in their own order.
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

// minEach and maxEach go entry by entry, whereas a calculator's least and most return one whole argument.
func minEach(a, b amount) amount {
	for i := range a {
		a[i] = min(a[i], b[i])
	}
	return a
}

func maxEach(a, b amount) amount {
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
