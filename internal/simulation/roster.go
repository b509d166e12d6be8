package simulation

import (
	"github.com/gridweave/gridweave/clock"
)

// fitScheme fills in the roster with the scheme's brokers, plans their outages and the others, and lets the scheme
// check the grid.
func (s *simulation) fitScheme() error {
	if err := s.fillRoster(); err != nil {
		return err
	}
	s.describeMoves()
	if err := s.planOutages(); err != nil {
		return err
	}
	if b := &s.scenario.Brokering; b.Scheme.CheckGrid != nil {
		if err := b.Scheme.CheckGrid(s.shardGrid()); err != nil {
			return s.scenario.Errorf("brokering", "%s: %v", b.Kind, err)
		}
	}
	return nil
}

func (s *simulation) notifyOfScheme() {
	for _, text := range s.script.Notices() {
		s.notify(text)
	}
	if b := &s.scenario.Brokering; s.scheme.Notice != nil {
		if text := s.scheme.Notice(b.Scheme.Settings, s.shardGrid()); text != "" {
			s.notify(b.Kind + ": " + text)
		}
	}
}

func (s *simulation) fillRoster() error {
	// The scheme sees an empty roster while it declares its brokers.
	b := &s.scenario.Brokering
	if err := s.grid.SetBrokers(nil); err != nil || !b.Scheme.HasBrokers {
		return err
	}
	if parts := s.graph.Components(); parts > 1 {
		return s.scenario.Errorf("topology",
			"a broker of %s must reach every node, but the topology is in %d parts; link them", b.Kind, parts)
	}
	if b.Scheme.Central && b.Uses("at") {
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
