package broker

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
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
// says how much of a node a job would take, and whether it can run there at all.
func bestFit[J any](
	backlog []J, arrived []bid, size func(J, clock.ActorID) (int64, bool), assign func(J, clock.ActorID),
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
	return slices.DeleteFunc(backlog, func(job J) bool {
		for i := range bids {
			if need, able := size(job, bids[i].node); able && need <= bids[i].free {
				assign(job, bids[i].node)
				bids[i].free -= need
				// The bids stay sorted. One that shrinks to equal another stays behind it.
				for ; i > 0 && bids[i-1].free > bids[i].free; i-- {
					bids[i-1], bids[i] = bids[i], bids[i-1]
				}
				return true
			}
		}
		return false
	})
}
