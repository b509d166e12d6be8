package simulation

import (
	"slices"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// HasBrokerAt reports whether any of the scheme's brokers sits beside one of these nodes.
func (o *Overview) HasBrokerAt(among config.NodeRange) bool { return o.simulation.hasBrokerAt(among) }

func (s *simulation) hasBrokerAt(among config.NodeRange) bool {
	return slices.ContainsFunc(s.grid.Brokers(), func(b nodes.BrokerSpec) bool { return among.Contains(b.At) })
}
