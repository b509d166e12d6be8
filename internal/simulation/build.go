package simulation

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// shardGrid returns a copy of the grid for one goroutine, with its own caches of routes and outages.
func (s *simulation) shardGrid() *nodes.Grid {
	grid := s.grid
	grid.Network = s.graph.Router()
	grid.Moves = s.shardMoves(grid.Network)
	grid.Failures = s.failures(grid.Network)
	return &grid
}

// build makes the actors of one shard.
func (s *simulation) build(ids []clock.ActorID) []clock.Actor {
	grid := s.shardGrid()
	built := make([]clock.Actor, len(ids))
	for i, id := range ids {
		switch {
		case id < grid.Broker():
			built[i] = s.buildNode(id, grid)
		case id < s.actorCount():
			built[i] = s.buildBroker(id, grid)
		default:
			built[i] = s.buildNetwork(grid)
			continue
		}
		built[i] = s.transcript.Actor(s.script.Reporting(built[i], grid), grid)
	}
	return built
}

func (s *simulation) buildNode(id clock.ActorID, grid *nodes.Grid) clock.Actor {
	group := s.groups[id]
	newPolicy := s.options.Catalog.policies[group.Policy.Name]
	parts := nodes.Parts{
		Source:     s.workloads.Source(id),
		Agent:      s.scheme.Agent(s.scenario.Brokering.Scheme.Settings, id, grid),
		Policy:     s.external.Attach(id, newPolicy(group.Policy.Settings)),
		PolicyName: group.Policy.Name,
	}
	node := nodes.New(id, grid, s.transcript.Node(s.watch.Node(parts)))
	if id != group.Members.First {
		return node
	}
	return noteMistypedMethods(node, parts.Policy, policyInterfaces)
}

func (s *simulation) buildBroker(id clock.ActorID, grid *nodes.Grid) clock.Actor {
	broker := s.scheme.NewBroker(s.scenario.Brokering.Scheme.Settings, id, grid)
	watched := s.transcript.Broker(s.watch.Broker(broker))
	return noteMistypedMethods(nodes.NewBrokerContext(id, grid, watched), broker, brokerInterfaces)
}
