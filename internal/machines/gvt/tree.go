// Package gvt works out global virtual time among workers that each hold some of a run's shards. It does for them what
// [clock.Coordinate] does in one process, and grants windows by the same rule. It knows nothing of grids or networks.
//
// The workers form two trees. In each round a [Grant] goes down them, but only into the branches that have something due,
// and a [Report] that sums up each such branch comes back. The two roots then swap reports, and each works out the same
// next decision. That takes one trip, where a single root would need a report to come and a grant to go back.
//
// A worker thus coordinates with its parent and a few children, however many workers there are. Events go straight to the
// worker that owns their shard, as [Mail]. The trees carry only a [Transit], so that the time takes them into
// account and their receiver waits for them.
package gvt

import "sort"

// fanOut is the most children that a worker has. More would burden a parent, and fewer would make the tree deeper.
const fanOut = 4

// A Division gives each of some workers a run of consecutive shards. It has at least as many shards as workers.
type Division struct {
	Workers, Shards int
}

// A Range is the numbers from First up to, but not including, End.
type Range struct {
	First, End int
}

// Len returns how many numbers the range has.
func (r Range) Len() int { return r.End - r.First }

func (r Range) contains(n int) bool { return r.First <= n && n < r.End }

// part returns the i-th of n nearly equal parts.
func (r Range) part(i, n int) Range { return Range{r.First + i*r.Len()/n, r.First + (i+1)*r.Len()/n} }

// ShardsOf returns a worker's shards.
func (d Division) ShardsOf(worker int) Range { return Range{0, d.Shards}.part(worker, d.Workers) }

// WorkerOf returns the worker that has a shard.
func (d Division) WorkerOf(shard int) int {
	return sort.Search(d.Workers, func(worker int) bool { return shard < d.ShardsOf(worker).End })
}

// branchesOf divides a branch of a tree, but for the first worker, who heads it. A branch is a run of consecutive
// workers, because those hold neighbouring parts of a grid, and so most mail stays within its branch.
func branchesOf(workers Range) (branches []Range) {
	rest := Range{workers.First + 1, workers.End}
	count := min(fanOut, rest.Len())
	for i := range count {
		branches = append(branches, rest.part(i, count))
	}
	return branches
}

// A place is where a worker stands in its tree.
type place struct {
	isRoot bool
	above  int   // whom it reports to: its parent, or else the other root, or itself if it is the only worker
	headed Range // the workers of its branch, itself included
}

func (d Division) placeOf(worker int) place {
	secondRoot := d.Workers / 2
	p := place{isRoot: true, above: secondRoot, headed: Range{0, secondRoot}}
	if worker >= secondRoot {
		p = place{isRoot: true, above: 0, headed: Range{secondRoot, d.Workers}}
	}
	for p.headed.First != worker {
		p.isRoot = false
		p.above = p.headed.First
		for _, branch := range branchesOf(p.headed) {
			if branch.contains(worker) {
				p.headed = branch
			}
		}
	}
	return p
}
