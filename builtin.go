package gridweave

import (
	"slices"

	"github.com/gridweave/gridweave/broker"
	"github.com/gridweave/gridweave/broker/economy"
	"github.com/gridweave/gridweave/broker/tasks"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/script"
	"github.com/gridweave/gridweave/internal/simulation/external"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/policy"
	"github.com/gridweave/gridweave/nodes/policy/capacity"
	"github.com/gridweave/gridweave/subgrid"
)

// batch is what the ordinary batch policies offer.
const batch = nodes.Predicts | nodes.HoldsBack | nodes.RunsOnce | nodes.KeepsLimits

// builtIn is on the same footing as any extension: the simulator knows only its traits.
var builtIn = []Extension{
	Policy[NoSettings]{Name: "fcfs", New: withoutSettings(policy.FCFS), Offers: batch},
	Policy[NoSettings]{Name: "easy", New: withoutSettings(policy.EASY), Offers: batch},
	Policy[NoSettings]{Name: "easy-sjbf", New: withoutSettings(policy.EASYShortestFirst), Offers: batch},
	Policy[policy.ConservativeSettings]{Name: "conservative", New: policy.Conservative, Offers: batch | nodes.Reserves},
	Policy[NoSettings]{Name: "time-shared", New: withoutSettings(policy.TimeShared), Offers: nodes.SharesCores | nodes.RunsOnce},
	Policy[capacity.Settings]{
		Name: "capacity", New: capacity.New, Offers: nodes.CountsResources | nodes.KeepsLimits | nodes.Predicts,
	},
	Policy[external.Settings]{Name: "external", New: external.New},

	Scheme[NoSettings]{
		Name: "local", Silent: true, HandsOn: true,
		Agent: func(NoSettings, clock.ActorID, *nodes.Grid) nodes.Agent { return subgrid.Local() },
	},
	Scheme[subgrid.NeighbourSettings]{
		Name: "neighbour", Aliases: []string{"neighbor"}, Needs: nodes.Predicts, Objectives: true, Defers: true, HandsOn: true,
		Agent: subgrid.Neighbour, Messages: subgrid.BackfillMessages(),
	},
	Scheme[subgrid.Settings]{
		Name: "subgrid", Needs: nodes.Predicts, Objectives: true, Defers: true, HandsOn: true,
		Agent: subgrid.Backfill, Messages: subgrid.BackfillMessages(),
	},
	Scheme[subgrid.KSettings]{
		Name: "k-distributed", Needs: nodes.HoldsBack, HandsOn: true,
		Agent: subgrid.KDistributed, Messages: subgrid.KMessages(),
	},
	Scheme[subgrid.SenderSettings]{
		Name: "sender-initiated", Needs: nodes.Predicts, HandsOn: true,
		Agent: subgrid.SenderInitiated, Messages: subgrid.SenderMessages(),
	},
	Scheme[subgrid.StealingSettings]{
		Name: "stealing", Needs: nodes.Predicts, HandsOn: true,
		Agent: subgrid.Stealing, Messages: subgrid.StealingMessages(),
	},
	Scheme[broker.CentralSettings]{
		Name: "central", Needs: nodes.Predicts, Objectives: true, Defers: true, HandsOn: true,
		Agent: broker.CentralAgentWith, Broker: broker.CentralWith, Messages: broker.CentralMessages(),
	},
	Scheme[broker.PushSettings]{
		Name: "central-push", Central: true, HandsOn: true,
		Agent: broker.PushAgent, Brokers: broker.PushBrokers, NewBroker: broker.PushAs, Messages: broker.PushMessages(),
	},
	Scheme[broker.CapacitySettings]{
		Name: "central-capacity", HandsOn: true,
		Agent: broker.CapacityAgent, Broker: broker.Capacity, Messages: broker.CapacityMessages(),
	},
	Scheme[broker.HierarchySettings]{
		Name: "hierarchical", Needs: nodes.Predicts, HandsOn: true,
		Agent: broker.HierarchyAgent, Brokers: broker.HierarchyBrokers, NewBroker: broker.Hierarchy,
		Messages: broker.HierarchyMessages(),
	},
	Scheme[economy.Settings]{
		Name: "economy", Needs: nodes.RunsOnce, HandsOn: true,
		Agent: economy.Agent, OwnBroker: economy.Broker, Messages: economy.Messages(),
	},
	Scheme[tasks.SparrowSettings]{
		Name: "sparrow", Needs: nodes.RunsOnce, OneCore: true, RandomTies: true,
		Agent: tasks.Sparrow, Messages: tasks.SparrowMessages(),
	},
	Scheme[tasks.HawkSettings]{
		Name: "hawk", Needs: nodes.RunsOnce, OneCore: true, RandomTies: true,
		Agent: tasks.Hawk, Broker: tasks.HawkBroker, Messages: tasks.HawkMessages(), Notice: tasks.HawkSettings.Notice,
	},
	Scheme[tasks.EagleSettings]{
		Name: "eagle", Needs: nodes.RunsOnce, OneCore: true, RandomTies: true,
		Agent: tasks.Eagle, Broker: tasks.EagleBroker, Messages: tasks.EagleMessages(), Notice: tasks.EagleSettings.Notice,
	},
	Scheme[tasks.PigeonSettings]{
		Name: "pigeon", Needs: nodes.RunsOnce, OneCore: true, Notice: tasks.PigeonSettings.Notice,
		Agent: tasks.Pigeon, Brokers: tasks.PigeonMasters, NewBroker: tasks.PigeonMaster, Messages: tasks.QueueMessages(),
	},
	Scheme[tasks.CentralQueueSettings]{
		Name: "central-queue", Needs: nodes.RunsOnce, OneCore: true,
		Agent: tasks.CentralQueue, Broker: tasks.CentralQueueBroker, Messages: tasks.QueueMessages(),
	},
	Scheme[script.Settings]{
		Name: "script", HandsOn: true,
		Agent: script.Agent, Brokers: script.Brokers, NewBroker: script.Broker, Messages: script.Messages(),
	},
}

// yielding lists the built-in schemes whose names an extension may take. They are newer than the first release, and a
// program written against that may have its own Sparrow.
var yielding = []string{"hierarchical", "sparrow", "hawk", "eagle", "pigeon", "central-queue", "script"}

// builtInBeside returns the built-in policies and schemes, but for those that yield their names to some extensions.
func builtInBeside(extensions []Extension) []Extension {
	var taken []string
	for _, e := range extensions {
		taken = append(taken, e.schemeNames()...)
	}
	yields := func(name string) bool { return slices.Contains(yielding, name) && slices.Contains(taken, name) }
	return slices.DeleteFunc(slices.Clone(builtIn), func(e Extension) bool { return slices.ContainsFunc(e.schemeNames(), yields) })
}

func withoutSettings(policy func() nodes.Policy) func(NoSettings) nodes.Policy {
	return func(NoSettings) nodes.Policy { return policy() }
}
