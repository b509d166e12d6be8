package simulation

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// fitScheme lets the scheme check the grid, and fills in the roster with its brokers.
func (s *simulation) fitScheme() error {
	b := &s.scenario.Brokering
	if check := b.Scheme.CheckGrid; check != nil {
		if err := check(s.shardGrid()); err != nil {
			return s.scenario.Errorf("brokering", "%s: %v", b.Kind, err)
		}
	}
	if s.scheme.Brokers == nil {
		return s.grid.SetBrokers(nil)
	}
	if parts := s.graph.Components(); parts > 1 {
		return s.scenario.Errorf("topology",
			"a broker of %s must reach every node, but the topology is in %d parts; link them", b.Kind, parts)
	}
	if b.Scheme.Central {
		s.grid.BrokerAt = s.placeCentralBroker()
		b.At = s.grid.Names[s.grid.BrokerAt]
	}
	if err := s.grid.SetBrokers(s.scheme.Brokers(b.Scheme.Settings, s.shardGrid())); err != nil {
		return s.scenario.Errorf("brokering", "%s: %v", b.Kind, err)
	}
	return nil
}

func (s *simulation) placeCentralBroker() clock.ActorID {
	if b := &s.scenario.Brokering; b.At != "" {
		return b.AtNode
	}
	switch s.scenario.Topology.Kind {
	case "ring", "torus", "full": // all their nodes are alike
		return 0
	}
	return s.graph.Centre()
}

// actorCount returns the number of nodes and brokers.
func (s *simulation) actorCount() clock.ActorID {
	return s.grid.Broker() + clock.ActorID(len(s.grid.Brokers()))
}

// brokerSpec returns the roster's entry for an actor that is a broker.
func (s *simulation) brokerSpec(id clock.ActorID) nodes.BrokerSpec {
	return s.grid.Brokers()[id-s.grid.Broker()]
}
