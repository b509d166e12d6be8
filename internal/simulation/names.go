package simulation

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
	"github.com/gridweave/gridweave/internal/story"
	"github.com/gridweave/gridweave/nodes"
)

// This file gives each output its form of an actor's name. All follow from the roster, as does the form in
// errors, which is nodes.Grid.ActorName. Those in the result files are part of their format.

// outageName returns a part's kind and name, as in outages.csv. They seed its random outages, so a node, a
// link or a broker at one place fails at the same times under every scheme.
func (s *simulation) outageName(p outage.Part) string {
	if p.IsLink() {
		return "link " + s.scenario.VertexName(p[0]) + " " + s.scenario.VertexName(p[1])
	}
	node := s.grid.Names[s.grid.NodeOf(p[0])]
	switch {
	case p[0] < s.grid.Broker():
		return "node " + node
	case s.brokerSpec(p[0]).Name == "":
		return "broker " + node
	}
	return "broker " + node + "/" + s.brokerSpec(p[0]).Name
}

// summaryName returns what summary.json calls a broker.
func (s *simulation) summaryName(broker clock.ActorID) string {
	switch spec := s.brokerSpec(broker); {
	case s.scenario.Brokering.Scheme.Central && len(s.grid.Brokers()) == 1:
		return "broker"
	case spec.Name == "":
		return "the broker of " + s.grid.Names[spec.At]
	}
	return s.grid.ActorName(broker)
}

// transcriptName allows for a field of a message that holds no actor.
func (s *simulation) transcriptName(id clock.ActorID) string {
	if id < 0 || id >= s.actorCount() {
		return "nobody"
	}
	return story.ShortName(&s.grid, id)
}

func (s *simulation) brokerSpec(broker clock.ActorID) nodes.BrokerSpec {
	return s.grid.Brokers()[broker-s.grid.Broker()]
}
