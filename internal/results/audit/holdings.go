package audit

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// This file checks that the jobs on a node never held more at once than it has, or than it allows its guests.

// A holding is what one execution held of its node.
type holding struct {
	*allocation
	needs nodes.Needs
	guest bool
}

// checkExecution checks an execution against its node's terms, and counts what it held. Before is the job's history up to
// it, and busy is its core-seconds of work.
func (a *auditor) checkExecution(j *job, t *allocation, before *history, busy float64) {
	node, totals := &a.grid.Nodes[t.node], &a.nodes[t.node]
	totals.lastEnd = max(totals.lastEnd, t.end)
	a.checkPresent(t)
	a.countResources(j, t)
	guest := t.node != j.origin
	if guest {
		a.checkGuest(j, t, before)
		a.countLoan(j, t, busy)
	}
	if j.needs != (nodes.Needs{}) || guest && node.Group.Guests != nil || hasExactPower(node) {
		totals.holdings = append(totals.holdings, holding{t, j.needs, guest})
	}
}

// A pool is something of which some of a node's jobs may hold only so much at once.
type pool struct {
	check    *Check
	what     string // who holds what, for a message
	capacity int64
	heldBy   func(*holding) int64
}

func (a *auditor) poolsOf(node clock.ActorID) (pools []pool) {
	n := &a.grid.Nodes[node]
	for k, name := range a.grid.ResourceNames {
		pools = append(pools, pool{a.resources, "the jobs' " + name, n.Group.Resource(name).Count,
			func(h *holding) int64 { return h.needs[k] }})
	}
	if n.Group.Guests == nil || n.Group.Guests.MaxShare == nil {
		return pools
	}
	all := append(slices.Clone(pools), pool{capacity: n.Cores, heldBy: (*holding).held})
	for i, name := range slices.Concat(a.grid.ResourceNames, []string{"cores"}) {
		const million = 1_000_000
		share := all[i].capacity * int64(*n.Group.Guests.MaxShare) / million
		pools = append(pools, pool{a.guests, "the guests' " + name, share, func(h *holding) int64 {
			if !h.guest {
				return 0
			}
			return all[i].heldBy(h)
		}})
	}
	return pools
}

// An edge is the start or the end of a holding. At one instant the ends come first, then the executions that take no
// time, each by itself, and then the starts.
type edge struct {
	at      clock.Time
	kind    edgeKind
	holding *holding
}

type edgeKind uint8

const (
	ending edgeKind = iota
	instant
	starting
)

func edgesOf(holdings []holding) (edges []edge) {
	for i := range holdings {
		if h := &holdings[i]; h.end > h.start {
			edges = append(edges, edge{h.start, starting, h}, edge{h.end, ending, h})
		} else {
			edges = append(edges, edge{h.start, instant, h})
		}
	}
	slices.SortStableFunc(edges, func(x, y edge) int { return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.kind, y.kind)) })
	return edges
}

func (a *auditor) checkPools() error {
	for node := range clock.ActorID(len(a.nodes)) {
		edges := edgesOf(a.nodes[node].holdings)
		for _, p := range a.poolsOf(node) {
			p.checkAll(edges, a.grid.Nodes[node].Name)
		}
	}
	return nil
}

func (p *pool) checkAll(edges []edge, node string) {
	held := int64(0)
	for _, e := range edges {
		count := p.heldBy(e.holding)
		if e.kind != ending {
			held += count
			if count > 0 && held > p.capacity {
				p.check.failf(e.holding.place, "when the job starts at %v, %s on node %s come to %d, but the limit is %d",
					e.at, p.what, node, held, p.capacity)
			}
		}
		if e.kind != starting {
			held -= count
		}
	}
}
