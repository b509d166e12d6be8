package topology

import "github.com/gridweave/gridweave/clock"

// A walk visits the other nodes of a regular shape by their hops from one, and then by number, and returns the first that is
// suitable. It works by formula, so it needs no memory and costs only as much as it visits.
type walk func(from int, suitable func(clock.ActorID) bool) (clock.ActorID, bool)

// firstAround returns the first suitable node from first up to end, leaving out those from gap up to gapEnd.
func firstAround(first, gap, gapEnd, end int, suitable func(clock.ActorID) bool) (clock.ActorID, bool) {
	for _, part := range [2][2]int{{first, gap}, {gapEnd, end}} {
		for node := clock.ActorID(part[0]); node < clock.ActorID(part[1]); node++ {
			if suitable(node) {
				return node, true
			}
		}
	}
	return 0, false
}

func walkFull(size int) walk {
	return func(from int, suitable func(clock.ActorID) bool) (clock.ActorID, bool) {
		return firstAround(0, from, from+1, size, suitable)
	}
}

// An axis is the rows or the columns of a mesh or a torus.
type axis struct {
	length int
	wraps  bool
}

// reach returns how many steps lead from a place to the farthest one before it, and to the farthest after it.
func (a axis) reach(from int) (before, after int) {
	if a.wraps {
		return (a.length - 1) / 2, a.length / 2
	}
	return from, a.length - 1 - from
}

func (a axis) farthest(from int) int {
	before, after := a.reach(from)
	return max(before, after)
}

// A stretch is consecutive places on an axis. The place p is |p - centre| steps away.
type stretch struct {
	first, last, centre int
}

// around returns the places that are from least to most steps away from one, in ascending order. Some of the
// stretches are empty.
func (a axis) around(from, least, most int) [4]stretch {
	before, after := a.reach(from)
	low, lowEnd := from-min(most, before), from-max(least, 1)
	high, highEnd := from+least, from+min(most, after)
	return [4]stretch{
		{max(high-a.length, 0), highEnd - a.length, from - a.length},
		{max(low, 0), lowEnd, from},
		{high, min(highEnd, a.length-1), from},
		{low + a.length, min(lowEnd, -1) + a.length, from + a.length},
	}
}

// at returns the at most two places that are so many steps away from one, in ascending order. It gives -1 for none.
func (a axis) at(from, steps int) (low, high int) {
	before, after := a.reach(from)
	low, high = -1, -1
	if steps > 0 && steps <= before {
		low = from - steps
		if low < 0 {
			low += a.length
		}
	}
	if steps <= after {
		high = from + steps
		if high >= a.length {
			high -= a.length
		}
	}
	return min(low, high), max(low, high)
}

func walkRectangle(columns, rows axis) walk {
	return func(from int, suitable func(clock.ActorID) bool) (clock.ActorID, bool) {
		x, y := from%columns.length, from/columns.length
		across, down := columns.farthest(x), rows.farthest(y)
		for hops := 1; hops <= across+down; hops++ {
			for _, s := range rows.around(y, max(hops-across, 0), hops) {
				for row := s.first; row <= s.last; row++ {
					left, right := columns.at(x, hops-max(row-s.centre, s.centre-row))
					if node := clock.ActorID(row*columns.length + left); left >= 0 && suitable(node) {
						return node, true
					}
					if node := clock.ActorID(row*columns.length + right); suitable(node) {
						return node, true
					}
				}
			}
		}
		return 0, false
	}
}

// walkTree relies on the numbering by levels: a node's descendants on one level are consecutive, and those of a
// higher ancestor that are as many hops away lie on a higher level.
func walkTree(size, fanout int) walk {
	if fanout == 1 {
		return walkRectangle(axis{length: size}, axis{length: 1})
	}
	descendants := func(node, levels int) (first, end int) {
		first, end = node, node+1
		for ; levels > 0 && first < size; levels-- {
			first, end = min(first*fanout+1, size), min(end*fanout+1, size)
		}
		return first, end
	}
	return func(from int, suitable func(clock.ActorID) bool) (clock.ActorID, bool) {
		ancestors := append(make([]int, 0, 32), from)
		for node := from; node > 0; {
			node = (node - 1) / fanout
			ancestors = append(ancestors, node)
		}
		depth := len(ancestors) - 1
		for hops, more := 1, true; more; hops++ {
			more = false
			for up := min(hops, depth); up >= 0; up-- {
				first, end := descendants(ancestors[up], hops-up)
				// The nodes below the ancestor before this one are nearer, and have been visited.
				gap, gapEnd := end, end
				if up > 0 && up < hops {
					gap, gapEnd = descendants(ancestors[up-1], hops-up-1)
				}
				if node, found := firstAround(first, gap, gapEnd, end, suitable); found {
					return node, true
				}
				more = more || first < end
			}
		}
		return 0, false
	}
}
