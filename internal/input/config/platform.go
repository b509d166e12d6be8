package config

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/input/simgrid"
)

// ReferenceFlops is what a core of speed 1 does in a second.
const ReferenceFlops = ReferenceMIPS * 1e6

// slowest is the least speed of a node.
const slowest = 0.001

// inlinePlatform returns the entries of nodes for which an entry with a platform stands, or else the entry itself.
// Its other keys apply to them all.
func (s *Scenario) inlinePlatform(entry *yaml.Node) ([]*yaml.Node, error) {
	file, err := s.open(entry, "platform")
	if file == nil {
		return []*yaml.Node{entry}, err
	}
	defer file.Close()
	groups, err := simgrid.Read(file)
	if failure, ok := errors.AsType[*simgrid.Error](err); ok {
		return nil, Invalidf(at(file.Name(), failure.Line), "%v", err)
	} else if err != nil {
		return nil, Invalidf(file.Name(), "%v", err)
	}
	var entries []*yaml.Node
	givesSpeed := max(indexOf(entry, "speed"), indexOf(entry, "mips")) >= 0
	for _, g := range groups {
		speed := g.States[g.Initial].Speed
		if speed < slowest*ReferenceFlops && !givesSpeed {
			return nil, Invalidf(file.Name(), "%s does %v flop a second, and a node at least a million; "+
				"scale the speeds up, or give this entry a speed", g.Name, speed)
		}
		own := blockOf(
			pair{"name", textNode(g.Name)},
			pair{"hosts", numberNode(float64(g.Hosts))},
			pair{"cores", numberNode(float64(g.Cores))},
			pair{"speed", numberNode(speed / ReferenceFlops)},
			pair{"power", powerOf(g)},
		)
		if indexOf(entry, "mips") >= 0 {
			own = with(own, "speed", nil)
		}
		own = s.markSource(fmt.Sprintf("%s: %s", file.Name(), g.Name), own)
		entries = append(entries, overlay(own, with(entry, "platform", nil)))
	}
	return entries, nil
}

// overlay returns base with the keys of top set in it. Blocks that both have are merged in the same way.
func overlay(base, top *yaml.Node) *yaml.Node {
	for entry := range slices.Chunk(top.Content, 2) {
		key, value := entry[0].Value, entry[1]
		switch i := indexOf(base, key); {
		case i < 0:
			base = &yaml.Node{Kind: base.Kind, Line: base.Line, Content: append(slices.Clone(base.Content), entry...)}
		case base.Content[i].Kind == yaml.MappingNode && value.Kind == yaml.MappingNode:
			base = with(base, key, overlay(base.Content[i], value))
		default:
			base = with(base, key, value)
		}
	}
	return base
}

// powerOf makes the initial state the nominal one, and names every state that computes by its number, as in p2.
func powerOf(h *simgrid.Group) *yaml.Node {
	if !h.Metered {
		return nil
	}
	watts := func(s simgrid.State) []pair {
		return []pair{{"idle", numberNode(s.Idle)}, {"epsilon", numberNode(s.Epsilon)}, {"full", numberNode(s.Full)}}
	}
	states := &yaml.Node{Kind: yaml.SequenceNode}
	nominal := h.States[h.Initial]
	for i, s := range h.States {
		if h.Computes(i) {
			state := []pair{{"name", textNode(fmt.Sprint("p", i))}, {"speed", numberNode(s.Speed / nominal.Speed)}}
			states.Content = append(states.Content, blockOf(append(state, watts(s)...)...))
		}
	}
	power := append(watts(nominal), pair{"down", numberNode(h.Off)}, pair{"states", states})
	if sleep := h.Sleeping(); sleep != nil && h.SleepsAlike {
		// Batsim switches a host by computing one flop on one core.
		transition := func(s simgrid.State) *yaml.Node {
			power := oneBusy(energy.Watts(s.Epsilon), energy.Watts(s.Full), h.Cores)
			return blockOf(pair{"time", numberNode(math.Round(1e6/s.Speed) / 1e6)}, pair{"watts", numberNode(float64(power))})
		}
		power = append(power,
			pair{"asleep", numberNode(sleep[0].Idle)}, pair{"shutdown", transition(sleep[1])}, pair{"boot", transition(sleep[2])})
	}
	return blockOf(power...)
}
