package audit

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/minheap"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// This file checks that no shared link carried more than its bandwidth, over any span of time. The files say only when each
// move's data began to flow and when it had arrived, so each link is replayed alone, and always sends the data that is due
// first. If any way of sharing the link meets all the arrivals, that one does.

// A flow is the data of a move.
type flow struct {
	place           string // of its row
	begins, arrives clock.Time
	data            nodes.Bytes
	links           []*link
}

// Before implements the order of a [minheap.Heap].
func (f *flow) Before(other *flow) bool { return f.begins < other.begins }

// A linkSchedule is a link's replay up to a time.
type linkSchedule struct {
	now    clock.Time
	unsent minheap.Heap[unsentData]
}

type unsentData struct {
	flow  *flow
	takes clock.Duration // with the whole bandwidth
}

// Before implements the order of a [minheap.Heap].
func (u unsentData) Before(other unsentData) bool { return u.flow.arrives < other.flow.arrives }

// addFlow keeps a move's data until it begins to flow. It counts back from the arrival, since an outage may have held it up.
func (a *auditor) addFlow(place string, m *move, route nodes.Route, path []topology.Link) {
	begins := m.arrives.Add(-m.congestion - sendingTime(m.data, route.Bandwidth))
	f := &flow{place: place, begins: max(begins, m.left), arrives: m.arrives, data: m.data}
	for _, step := range path {
		f.links = append(f.links, a.network.linkOf(step))
	}
	a.flows.Push(f)
	a.beginFlows(m.left) // no later row can begin before that
}

// beginFlows gives the links the data that has begun to flow by a time.
func (a *auditor) beginFlows(by clock.Time) {
	const rounding = 2 * clock.Microsecond // of the time that the data takes, and of its arrival
	for len(a.flows) > 0 && a.flows[0].begins <= by {
		f := a.flows.Pop()
		for _, l := range f.links {
			a.replayLink(l, f.begins)
			l.schedule.unsent.Push(unsentData{f, max(sendingTime(f.data, l.bandwidth)-rounding, 0)})
		}
	}
}

// replayLink sends a link's data until a time.
func (a *auditor) replayLink(l *link, until clock.Time) {
	s := &l.schedule
	for len(s.unsent) > 0 && s.now < until {
		first := &s.unsent[0]
		end := max(s.now, min(s.now.Add(first.takes), first.flow.arrives, until))
		first.takes -= end.Sub(s.now)
		s.now = end
		if first.takes == 0 {
			s.unsent.Pop()
		} else if end >= first.flow.arrives {
			a.links.failf(first.flow.place,
				"the link from %s to %s cannot have carried this move and the others by %v; that takes %v longer",
				a.grid.VertexName(l.from), a.grid.VertexName(l.to), first.flow.arrives, first.takes)
			s.unsent.Pop()
		}
	}
	s.now = max(s.now, until)
}

// finishFlows replays what is left once all the moves have been read.
func (a *auditor) finishFlows() {
	a.beginFlows(clock.Never)
	for _, l := range a.network.sortedLinks() {
		a.replayLink(l, clock.Never)
	}
}
