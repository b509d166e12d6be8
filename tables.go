package gridweave

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/broker"
	"github.com/gridweave/gridweave/broker/economy"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/external"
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

// An Extension is a [Policy] or a [Scheme] that scenarios may name.
type Extension interface {
	addTo(*tables) error
}

// NoSettings is the settings type of a policy or scheme that has none.
type NoSettings struct{}

// A Policy is a local scheduler. The tagged fields of the struct S are its keys in a node's entry.
// S may have a method Lacks() nodes.Abilities, for those of its offers that the settings take away,
// and Check(*nodes.Spec) error, which refuses a node before anything is simulated.
type Policy[S any] struct {
	Name   string
	Offers nodes.Abilities
	New    func(settings S) nodes.Policy // called for each node
}

// A Scheme is a way of brokering. The tagged fields of the struct S are its keys under brokering.
//
// S may have these methods:
//
//	Needs() nodes.Abilities    further needs, that depend on the settings
//	Check(*nodes.Grid) error   refuses a grid before anything is simulated
//	Ignores(key string) bool   the other settings leave this key without effect
//	Tick() clock.Duration      a promise, if not 0: see [clock.Layout.Promise]
type Scheme[S any] struct {
	Name       string
	Aliases    []string
	Needs      nodes.Abilities // of every node's policy
	Messages   []clock.Message // one of each type that it sends
	Objectives bool            // it places jobs by [nodes.Grid.Objective]
	Agent      func(settings S, node clock.ActorID, grid *nodes.Grid) nodes.Agent
	Broker     func(settings S, grid *nodes.Grid) nodes.Broker // nil if it has no central broker
	// OwnBroker is for a scheme that has, in place of that, a broker beside each node.
	OwnBroker func(settings S, node clock.ActorID, grid *nodes.Grid) nodes.Broker
}

// tables is the rows with their settings' types erased.
type tables struct {
	catalog  configs.Catalog
	policies map[string]func(settings any) nodes.Policy
	schemes  map[string]scheme
}

type scheme struct {
	messages []clock.Message
	agent    func(settings any, node clock.ActorID, grid *nodes.Grid) nodes.Agent
	broker   func(settings any, beside clock.ActorID, grid *nodes.Grid) nodes.Broker // or nil
	perNode  bool                                                                    // there is a broker beside each
}

func newTables(extensions []Extension) (*tables, error) {
	t := &tables{policies: map[string]func(any) nodes.Policy{}, schemes: map[string]scheme{}}
	for _, e := range slices.Concat(builtIn, extensions) {
		if err := e.addTo(t); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (p Policy[S]) addTo(t *tables) error {
	if _, taken := t.policies[p.Name]; taken || p.Name == "" || p.New == nil {
		return fmt.Errorf("policy %q needs a name of its own and a New function", p.Name)
	}
	t.policies[p.Name] = func(settings any) nodes.Policy { return p.New(*settings.(*S)) }
	t.catalog.Policies = append(t.catalog.Policies, configs.Choice{Name: p.Name, NewSettings: newSettings[S], Abilities: p.Offers})
	return nil
}

func (s Scheme[S]) addTo(t *tables) error {
	if _, taken := t.schemes[s.Name]; taken || s.Name == "" || s.Agent == nil {
		return fmt.Errorf("scheme %q needs a name of its own and an Agent function", s.Name)
	}
	row := scheme{messages: s.Messages, agent: func(settings any, node clock.ActorID, grid *nodes.Grid) nodes.Agent {
		return s.Agent(*settings.(*S), node, grid)
	}}
	if s.Broker != nil {
		row.broker = func(settings any, _ clock.ActorID, grid *nodes.Grid) nodes.Broker {
			return s.Broker(*settings.(*S), grid)
		}
	} else if row.perNode = s.OwnBroker != nil; row.perNode {
		row.broker = func(settings any, node clock.ActorID, grid *nodes.Grid) nodes.Broker {
			return s.OwnBroker(*settings.(*S), node, grid)
		}
	}
	t.schemes[s.Name] = row
	t.catalog.Schemes = append(t.catalog.Schemes, configs.Choice{
		Name: s.Name, Aliases: s.Aliases, NewSettings: newSettings[S], Abilities: s.Needs,
		Silent: len(s.Messages) == 0, Central: s.Broker != nil, Objectives: s.Objectives,
	})
	return nil
}

func newSettings[S any]() any { return new(S) }
