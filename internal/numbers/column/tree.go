package column

import (
	"math"
	"slices"
)

// A node is split when it has more than so many branches, or so many entries.
const (
	mostBranches = 16
	mostEntries  = 32
)

type entry struct {
	key   uint64
	value place
}

// A tree is a B-tree of the values in one binade. Its nodes are dropped when they are empty, and never joined.
type tree struct {
	from        uint64 // no key in the tree is lower, and all in the trees before it are
	least, most place  // up to date once every node above has pushed its shift down
	pending     shift  // what has yet to be done to the branches or entries

	// A node has only one of these. They are in order of key.
	branches []tree
	entries  []entry
}

func (t *tree) isEmpty() bool { return len(t.branches)+len(t.entries) == 0 }

func (t *tree) isOverfull() bool {
	return len(t.branches) > mostBranches || len(t.entries) > mostEntries
}

// move shifts all the tree's values.
func (t *tree) move(s shift) {
	t.least = s.of(t.least)
	t.most = s.of(t.most)
	t.pending = t.pending.then(s)
}

// pushDown brings the branches or entries up to date.
func (t *tree) pushDown() {
	s := t.pending
	if s == (shift{}) {
		return
	}
	for i := range t.branches {
		t.branches[i].move(s)
	}
	for i := range t.entries {
		t.entries[i].value = s.of(t.entries[i].value)
	}
	t.pending = shift{}
}

// pullUp works out the tree's extremes after a change, and drops the branches that have become empty.
func (t *tree) pullUp() {
	least, most := place(math.MaxInt64), place(math.MinInt64)
	for i := range slices.Backward(t.branches) {
		if b := &t.branches[i]; b.isEmpty() {
			t.branches = slices.Delete(t.branches, i, i+1)
		} else {
			least, most = min(least, b.least), max(most, b.most)
		}
	}
	for _, e := range t.entries {
		least, most = min(least, e.value), max(most, e.value)
	}
	t.least, t.most = least, most
}

// branchFor returns the index of the branch in which a key belongs.
func (t *tree) branchFor(key uint64) int {
	i := len(t.branches) - 1
	for i > 0 && t.branches[i].from > key {
		i--
	}
	return i
}

// entryFor returns how many entries have a lower key.
func (t *tree) entryFor(key uint64) int {
	i := len(t.entries)
	for i > 0 && t.entries[i-1].key >= key {
		i--
	}
	return i
}

// insert adds an entry, and leaves it to the caller to split the tree's top node.
func (t *tree) insert(e entry) {
	t.pushDown()
	t.from = min(t.from, e.key)
	t.least = min(t.least, e.value)
	t.most = max(t.most, e.value)
	if len(t.branches) == 0 {
		t.entries = slices.Insert(t.entries, t.entryFor(e.key), e)
		return
	}
	i := t.branchFor(e.key)
	t.branches[i].insert(e)
	if t.branches[i].isOverfull() {
		upper := t.branches[i].split()
		t.branches = slices.Insert(t.branches, i+1, upper)
	}
}

// split takes off the upper half of a node that has no shift pending.
func (t *tree) split() (upper tree) {
	if len(t.branches) > 0 {
		t.branches, upper.branches = halve(t.branches)
		upper.from = upper.branches[0].from
	} else {
		t.entries, upper.entries = halve(t.entries)
		upper.from = upper.entries[0].key
	}
	t.pullUp()
	upper.pullUp()
	return upper
}

func halve[T any](all []T) (lower, upper []T) {
	half := len(all) / 2
	upper = append(make([]T, 0, len(all)), all[half:]...)
	return slices.Delete(all, half, len(all)), upper
}

// has reports whether a key is in the tree.
func (t *tree) has(key uint64) bool {
	for len(t.branches) > 0 {
		t = &t.branches[t.branchFor(key)]
	}
	i := t.entryFor(key)
	return i < len(t.entries) && t.entries[i].key == key
}

// remove takes out a key that the tree has, and returns its value.
func (t *tree) remove(key uint64) (value place) {
	t.pushDown()
	if len(t.branches) > 0 {
		value = t.branches[t.branchFor(key)].remove(key)
	} else {
		i := t.entryFor(key)
		value = t.entries[i].value
		t.entries = slices.Delete(t.entries, i, i+1)
	}
	t.pullUp()
	return value
}

// walk is [Column.Small] for one tree, and reports whether to go on.
func (t *tree) walk(keys Keys, enough func(float64) bool, yield func(uint64, float64) bool) bool {
	if t.from >= keys.To || !enough(t.least.float()) {
		return true
	}
	t.pushDown()
	for _, e := range t.entries {
		if value := e.value.float(); keys.From <= e.key && e.key < keys.To && enough(value) && !yield(e.key, value) {
			return false
		}
	}
	for i := max(t.branchFor(keys.From), 0); i < len(t.branches); i++ {
		if !t.branches[i].walk(keys, enough, yield) {
			return false
		}
	}
	return true
}

// lowest returns the least of a bound and the values under some keys. No key in the tree is as high as end.
func (t *tree) lowest(keys Keys, end uint64, bound place) place {
	switch {
	case t.least >= bound || t.from >= keys.To || end <= keys.From:
		return bound
	case keys.From <= t.from && end <= keys.To:
		return t.least
	}
	t.pushDown()
	for _, e := range t.entries {
		if keys.From <= e.key && e.key < keys.To {
			bound = min(bound, e.value)
		}
	}
	for i := range slices.Backward(t.branches) {
		bound = t.branches[i].lowest(keys, end, bound)
		end = t.branches[i].from
	}
	return bound
}
