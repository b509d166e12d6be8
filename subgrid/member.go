package subgrid

import "github.com/gridweave/gridweave/nodes"

// This file is where the two kinds of node differ under distributed backfilling. On a node that reserves for every job,
// the scheme makes the reservations in the policy's stead. On a node that forecasts, it only adds jobs to the queue and
// takes them out, and the policy starts them.

// startsAtOnce reports whether a new job could start here now, and delay no other.
func startsAtOnce(n *nodes.Node, j *nodes.Job) bool {
	if n.Spec().Forecasts {
		return n.CanStartNow(j)
	}
	return n.FitsNow(&j.Request)
}

func compress(n *nodes.Node) {
	if !n.Spec().Forecasts {
		n.Compress()
	}
}

// leaveToPolicy ends a step in a grid with forecasts, so that the policy has one pass for all that has happened in it.
func leaveToPolicy(n *nodes.Node) {
	if n.Spec().Forecasts {
		for j := range n.Arrivals() {
			n.Enqueue(j)
		}
		n.Schedule()
	}
}

// takeSnapshot copies the node's schedule or its forecast, and in a full round its queue.
func takeSnapshot(n *nodes.Node, full bool) *snapshot {
	s, grid := snapshots.Get().(*snapshot), n.Grid()
	switch {
	case !grid.Forecasts || !n.Spec().Forecasts:
		s.Free = append(s.Free[:0], n.Profile()...)
		if pools := n.Pools(); len(pools)+len(s.Pools) > 0 {
			s.Pools = pools.CopyOver(s.Pools)
		}
		if full {
			for w := range n.Queue() {
				s.Bookings = append(s.Bookings, *w.Booking())
			}
		}
	case full:
		s.Forecast, s.Bookings = n.ForecastQueue()
	default:
		s.Forecast = n.Forecast()
	}
	if full && needsJobs(grid) {
		s.Jobs = n.StandIns()
	}
	return s
}

// needsJobs reports whether a job's request may be too little to tell which members take it.
func needsJobs(grid *nodes.Grid) bool { return grid.Forecasts || grid.Churns }
