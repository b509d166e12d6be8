// Package column keeps floats in order of their keys, and adds to many of them at once. Each comes out bit for bit as
// if the amounts had been added to it one at a time.
//
// Keeping one running total and subtracting two readings would be simpler, but rounds differently. What makes exactness
// possible is that the floats between two powers of two, a binade, are evenly spaced. An addition therefore moves all
// that stay in a binade by the same number of places, except that a tie rounds to the even neighbour. Each binade has
// a tree, which notes such a move at the top of a subtree. Only the values that leave a binade are visited.
//
// An addition costs the logarithm of the count for each binade in use, and as much for each value that changes binade.
package column

import (
	"iter"
	"math"
	"slices"
)

// A Column holds finite floats, each under a key of its own. The zero Column is empty.
type Column struct {
	binades []binade // those that have values, in ascending order
	moved   []entry  // scratch: the entries that an addition has taken out of their binade
}

type binade struct {
	first place // that of its least float
	tree
}

// Keys is the keys from From up to, but not including, To.
type Keys struct{ From, To uint64 }

// End is above every key.
const End = math.MaxUint64

// Insert adds a value under a new key.
func (c *Column) Insert(key uint64, value float64) { c.insert(entry{key, placeOf(value)}) }

func (c *Column) insert(e entry) {
	i, first := 0, e.value.binade()
	for i < len(c.binades) && c.binades[i].first < first {
		i++
	}
	if i == len(c.binades) || c.binades[i].first != first {
		c.binades = slices.Insert(c.binades, i, binade{first, tree{from: e.key, least: e.value, most: e.value}})
	}
	root := &c.binades[i].tree
	root.insert(e)
	if root.isOverfull() {
		upper := root.split()
		*root = tree{from: root.from, branches: []tree{*root, upper}}
		root.pullUp()
	}
}

// Remove takes out a key that the column has, and returns its value.
func (c *Column) Remove(key uint64) float64 {
	i := 0
	for !c.binades[i].has(key) {
		i++
	}
	value := c.binades[i].remove(key)
	c.prune()
	return value.float()
}

// prune drops the binades that have become empty, and the top nodes that have only one branch.
func (c *Column) prune() {
	for i := range slices.Backward(c.binades) {
		b := &c.binades[i]
		for len(b.branches) == 1 {
			b.pushDown()
			b.tree = b.branches[0]
		}
		if b.isEmpty() {
			c.binades = slices.Delete(c.binades, i, i+1)
		}
	}
}

// Add adds one amount to the values whose keys are below split, and another to the rest.
func (c *Column) Add(split uint64, below, rest float64) {
	if below == 0 && rest == 0 {
		return
	}
	for i := range c.binades {
		b := &c.binades[i]
		low, high := newAddition(b.first, below), newAddition(b.first, rest)
		if split <= b.from || below == rest {
			c.addToAll(&b.tree, &high)
		} else {
			c.addAround(&b.tree, split, &low, &high)
		}
	}
	if len(c.moved) == 0 {
		return
	}
	for _, e := range c.moved {
		c.insert(e)
	}
	c.moved = c.moved[:0]
	c.prune()
}

// addAround is Add for one tree.
func (c *Column) addAround(t *tree, split uint64, below, rest *addition) {
	t.pushDown()
	divided := t.branchFor(split)
	for i := range t.branches {
		switch b := &t.branches[i]; {
		case i < divided:
			c.addToAll(b, below)
		case i > divided:
			c.addToAll(b, rest)
		default:
			c.addAround(b, split, below, rest)
		}
	}
	c.addToEntries(t, split, below, rest)
	t.pullUp()
}

func (c *Column) addToAll(t *tree, a *addition) {
	switch {
	case a.amount == 0:
	case a.keeps(t.least) && a.keeps(t.most):
		t.move(a.shift)
	default:
		t.pushDown()
		for i := range t.branches {
			c.addToAll(&t.branches[i], a)
		}
		c.addToEntries(t, 0, a, a)
		t.pullUp()
	}
}

// addToEntries adds to a node's own entries one by one, and takes out those that leave the binade.
func (c *Column) addToEntries(t *tree, split uint64, below, rest *addition) {
	kept := t.entries[:0]
	for _, e := range t.entries {
		amount := rest.amount
		if e.key < split {
			amount = below.amount
		}
		e.value = placeOf(e.value.float() + amount)
		if e.value.binade() == rest.first {
			kept = append(kept, e)
		} else {
			c.moved = append(c.moved, e)
		}
	}
	t.entries = kept
}

// Least returns the least value under some keys, or +Inf if there is none.
func (c *Column) Least(keys Keys) float64 {
	least := placeOf(math.Inf(1))
	for i := range c.binades {
		least = c.binades[i].lowest(keys, End, least)
	}
	return least.float()
}

// Small walks the entries under some keys whose values are small enough, in no useful order. If a value is small
// enough, all below it must be. The column must not change during the walk.
func (c *Column) Small(keys Keys, enough func(value float64) bool) iter.Seq2[uint64, float64] {
	return func(yield func(uint64, float64) bool) {
		for i := range c.binades {
			if b := &c.binades[i]; !enough(b.least.float()) || !b.walk(keys, enough, yield) {
				return
			}
		}
	}
}
