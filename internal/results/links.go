package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

const linksHeader = "from,to,bandwidth,moves,bytes,utilisation"

// A LinkLoad is one direction of a link, with the share of its bandwidth that the moves used over the run.
type LinkLoad struct {
	From        string  `json:"from"`
	To          string  `json:"to"`
	Utilisation float64 `json:"utilisation"`
}

// linkLoads adds up what each direction of each link has carried.
type linkLoads struct {
	graph       *topology.Graph
	routes      nodes.Network
	path        []topology.Link // that of the last move
	carried     map[[2]clock.ActorID]*carried
	lastArrival clock.Time
}

type carried struct {
	bandwidth nodes.Bandwidth
	moves     int64
	bytes     float64
}

// newLinkLoads returns nil if no job has data, and the methods then do nothing.
func newLinkLoads(subject *Subject) *linkLoads {
	if !subject.Workloads.MovesSendData() {
		return nil
	}
	return &linkLoads{graph: subject.Graph, routes: subject.Graph.Router(), carried: map[[2]clock.ActorID]*carried{}}
}

func (l *linkLoads) add(m *move) {
	if l == nil {
		return
	}
	l.lastArrival = max(l.lastArrival, m.arrived)
	l.path = l.graph.AppendPath(l.path[:0], l.routes, m.From, m.To)
	for _, link := range l.path {
		ends := [2]clock.ActorID{link.A, link.B}
		c := l.carried[ends]
		if c == nil {
			c = &carried{bandwidth: link.Bandwidth}
			l.carried[ends] = c
		}
		c.moves++
		c.bytes += float64(m.Data)
	}
}

// writeLinks writes a row for each direction of a link that has carried a move, and returns the busiest.
func (w *Writer) writeLinks(final clock.Time) (busiest *LinkLoad, err error) {
	l := w.moves.links
	if l == nil {
		return nil, nil
	}
	t, err := newTable(w.files, LinksFile, linksHeader)
	if err != nil {
		return nil, err
	}
	// A job that never ran can arrive after the last finish.
	seconds := w.window(max(final, l.lastArrival)).Seconds()
	byEnds := func(a, b [2]clock.ActorID) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }
	for _, ends := range slices.SortedFunc(maps.Keys(l.carried), byEnds) {
		c := l.carried[ends]
		from, to := w.Scenario.VertexName(ends[0]), w.Scenario.VertexName(ends[1])
		load := LinkLoad{from, to, Rounded(8 * c.bytes / float64(c.bandwidth) / seconds)}
		if c.bytes > 0 && (busiest == nil || load.Utilisation > busiest.Utilisation) {
			busiest = &load
		}
		t.word(escape(load.From))
		t.word(escape(load.To))
		t.integer(int64(c.bandwidth))
		t.integer(c.moves)
		t.decimal(c.bytes)
		t.decimal(load.Utilisation)
		if err := t.endRow(); err != nil {
			return nil, err
		}
	}
	return busiest, t.close()
}

// notifyOfOverloadedLink warns of a run that has ignored congestion although a link could not have carried its data.
func (w *Writer) notifyOfOverloadedLink(busiest *LinkLoad) {
	if busiest != nil && busiest.Utilisation > 1 {
		w.Notify(fmt.Sprintf("the link from %s to %s carried %s of what its bandwidth allows, so the moves were too fast; "+
			"\"sharing: max-min\" in the topology makes them share it", busiest.From, busiest.To, human.Percent(busiest.Utilisation)))
	}
}
