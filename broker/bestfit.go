package broker

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A bid is the capacity that a node has free.
type bid struct {
	node clock.ActorID
	free int64
}

// bestFit goes through a backlog in order, and gives each job to the bid with the least room that
// holds it. It returns the jobs that none does, in the backlog's own memory.
//
// Bids are in order of arrival, and a node's later bid takes the place of its earlier one. Size
// says how much of a node a job would take, and whether it can run there at all. Of bids with equal
// room the one of the lowest rank wins, or the first if rank is nil.
func bestFit[J any](
	backlog []J, arrived []bid, size func(J, clock.ActorID) (int64, bool), rank func(J, clock.ActorID) uint64,
	assign func(J, clock.ActorID),
) []J {
	var bids []bid
	places := map[clock.ActorID]int{}
	for _, b := range arrived {
		if i, again := places[b.node]; again {
			bids[i] = b
		} else {
			places[b.node] = len(bids)
			bids = append(bids, b)
		}
	}
	bids = slices.DeleteFunc(bids, func(b bid) bool { return b.free <= 0 })
	if len(bids) == 0 {
		return backlog
	}
	slices.SortStableFunc(bids, func(a, b bid) int { return cmp.Compare(a.free, b.free) })
	holds := func(job J, b bid) bool {
		need, able := size(job, b.node)
		return able && need <= b.free
	}
	return slices.DeleteFunc(backlog, func(job J) bool {
		i := 0
		for i < len(bids) && !holds(job, bids[i]) {
			i++
		}
		if i == len(bids) {
			return false
		}
		if rank != nil {
			i = lowestRanked(bids, i, func(b bid) uint64 { return rank(job, b.node) }, func(b bid) bool { return holds(job, b) })
		}
		need, _ := size(job, bids[i].node)
		assign(job, bids[i].node)
		bids[i].free -= need
		// The bids stay sorted. One that shrinks to equal another stays behind it.
		for ; i > 0 && bids[i-1].free > bids[i].free; i-- {
			bids[i-1], bids[i] = bids[i], bids[i-1]
		}
		return true
	})
}

// randomRank returns the rank for bestFit, which is nil unless the grid has random ties.
func randomRank(grid *nodes.Grid) func(*submission, clock.ActorID) uint64 {
	if !grid.RandomTies {
		return nil
	}
	return func(s *submission, node clock.ActorID) uint64 { return grid.TieRank(s.Job.Key, node) }
}

// lowestRanked returns the suitable bid of the lowest rank, from the first on, among those with just as much room.
func lowestRanked(bids []bid, first int, rank func(bid) uint64, suitable func(bid) bool) int {
	best, lowest := first, rank(bids[first])
	for i := first + 1; i < len(bids) && bids[i].free == bids[first].free; i++ {
		if r := rank(bids[i]); r < lowest && suitable(bids[i]) {
			best, lowest = i, r
		}
	}
	return best
}
