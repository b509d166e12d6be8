package gridweave

import (
	"github.com/gridweave/gridweave/broker"
	"github.com/gridweave/gridweave/broker/economy"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/external"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/policy"
	"github.com/gridweave/gridweave/nodes/policy/capacity"
	"github.com/gridweave/gridweave/subgrid"
)

const cooperative = nodes.Predicts | nodes.HoldsBack | nodes.RunsOnce

var builtIn = []Extension{
	Policy[NoSettings]{Name: "fcfs", New: plain(policy.FCFS), Offers: cooperative},
	Policy[NoSettings]{Name: "easy", New: plain(policy.EASY), Offers: cooperative},
	Policy[NoSettings]{Name: "easy-sjbf", New: plain(policy.EASYShortestFirst), Offers: cooperative},
	Policy[policy.ConservativeSettings]{Name: "conservative", New: policy.Conservative, Offers: cooperative | nodes.Reserves},
	Policy[NoSettings]{Name: "time-shared", New: plain(policy.TimeShared), Offers: nodes.SharesCores | nodes.RunsOnce},
	Policy[capacity.Settings]{Name: "capacity", New: capacity.New, Offers: nodes.CountsResources | nodes.Predicts},
	Policy[external.Settings]{Name: "external", New: external.New},

	Scheme[NoSettings]{Name: "local", Agent: everywhere[NoSettings](subgrid.Local())},
	Scheme[subgrid.NeighbourSettings]{
		Name: "neighbour", Aliases: []string{"neighbor"},
		Agent: subgrid.Neighbour, Needs: nodes.Reserves, Messages: subgrid.BackfillMessages(), Objectives: true,
	},
	Scheme[subgrid.Settings]{Name: "subgrid", Agent: subgrid.Backfill, Needs: nodes.Reserves, Messages: subgrid.BackfillMessages(), Objectives: true},
	Scheme[subgrid.KSettings]{Name: "k-distributed", Agent: subgrid.KDistributed, Needs: nodes.HoldsBack, Messages: subgrid.KMessages()},
	Scheme[subgrid.SenderSettings]{Name: "sender-initiated", Agent: subgrid.SenderInitiated, Needs: nodes.Predicts, Messages: subgrid.SenderMessages()},
	Scheme[subgrid.StealingSettings]{Name: "stealing", Agent: subgrid.Stealing, Needs: nodes.Predicts, Messages: subgrid.StealingMessages()},
	Scheme[NoSettings]{
		Name: "central", Needs: nodes.Reserves, Messages: broker.CentralMessages(), Objectives: true,
		Agent:  func(_ NoSettings, _ clock.ActorID, grid *nodes.Grid) nodes.Agent { return broker.CentralAgent(grid) },
		Broker: func(_ NoSettings, grid *nodes.Grid) nodes.Broker { return broker.Central(grid) },
	},
	Scheme[broker.PushSettings]{Name: "central-push", Agent: broker.PushAgent, Broker: broker.Push, Messages: broker.PushMessages()},
	Scheme[broker.CapacitySettings]{Name: "central-capacity", Agent: broker.CapacityAgent, Broker: broker.Capacity, Messages: broker.CapacityMessages()},
	Scheme[economy.Settings]{Name: "economy", Agent: economy.Agent, OwnBroker: economy.Broker, Needs: nodes.RunsOnce, Messages: economy.Messages()},
}

func plain(policy func() nodes.Policy) func(NoSettings) nodes.Policy {
	return func(NoSettings) nodes.Policy { return policy() }
}

// everywhere gives every node one agent that has no state.
func everywhere[S any](agent nodes.Agent) func(S, clock.ActorID, *nodes.Grid) nodes.Agent {
	return func(S, clock.ActorID, *nodes.Grid) nodes.Agent { return agent }
}
