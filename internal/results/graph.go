package results

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/topology"
	"github.com/gridweave/gridweave/nodes"
)

// buildGraph numbers the relays and builds the topology, as the run did.
func (g *Grid) buildGraph() error {
	t := &g.Topology
	if !t.Fits(len(g.Nodes)) || t.Latency <= 0 || t.Bandwidth <= 0 {
		return errors.New("its topology is incomplete")
	}
	for _, v := range t.Vertices {
		if _, known := g.FindVertex(v.Name); !known {
			g.vertices[v.Name] = clock.ActorID(len(g.Nodes) + len(g.Relays))
			g.Relays = append(g.Relays, v.Name)
		}
	}
	var links []topology.Link
	for _, l := range t.Links {
		var ends [2]clock.ActorID
		for i, name := range l.Between {
			number, err := strconv.Atoi(name)
			if id, ok := g.FindVertex(name); ok {
				number = int(id)
			} else if err != nil || number < 0 || number >= len(g.Nodes) {
				return fmt.Errorf("a link ends at %q, which is no node or relay", name)
			}
			ends[i] = clock.ActorID(number)
		}
		if l.Latency <= 0 || l.Bandwidth <= 0 {
			return errors.New("a link is incomplete")
		}
		route := nodes.Route{Latency: l.Latency, Bandwidth: l.Bandwidth}
		links = append(links, topology.Link{A: ends[0], B: ends[1], Route: route, Delay: l.Delay})
	}
	g.Graph = topology.New(t.Shape(len(g.Nodes), g.Seed), nodes.Route{Latency: t.Latency, Bandwidth: t.Bandwidth}, links)
	if t.Paths == "spread" {
		g.Graph.SpreadPaths(g.Seed)
	}
	return nil
}

// FindVertex returns the number of the node or relay with a name.
func (g *Grid) FindVertex(name string) (clock.ActorID, bool) {
	if id, ok := g.byName[name]; ok {
		return id, true
	}
	id, ok := g.vertices[name]
	return id, ok
}

// VertexName returns the name of either end of a link, be it a node or a relay.
func (g *Grid) VertexName(id clock.ActorID) string {
	if int(id) < len(g.Nodes) {
		return g.Nodes[id].Name
	}
	return g.Relays[int(id)-len(g.Nodes)]
}
