package gridweave

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

// An Extension is a [Policy] or a [Scheme] that scenarios may name.
type Extension interface {
	addTo(*simulation.Catalog) error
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

// A Catalog is the policies and schemes that a program knows.
type Catalog simulation.Catalog

// NewCatalog returns the built-in policies and schemes, and the given ones.
func NewCatalog(extensions ...Extension) (*Catalog, error) {
	c := simulation.NewCatalog()
	for _, e := range slices.Concat(builtIn, extensions) {
		if err := e.addTo(c); err != nil {
			return nil, err
		}
	}
	return (*Catalog)(c), nil
}

// Schema returns a JSON Schema of scenarios, for editors.
func (c *Catalog) Schema() ([]byte, error) { return (*simulation.Catalog)(c).Choices().Schema() }

func (p Policy[S]) addTo(c *simulation.Catalog) error {
	choice := config.Choice{Name: p.Name, NewSettings: newSettings[S], Abilities: p.Offers}
	if p.New == nil || !c.AddPolicy(choice, func(settings any) nodes.Policy { return p.New(*settings.(*S)) }) {
		return fmt.Errorf("policy %q needs a name of its own and a New function", p.Name)
	}
	return nil
}

func (s Scheme[S]) addTo(c *simulation.Catalog) error {
	row := simulation.Scheme{Messages: s.Messages, Agent: func(settings any, node clock.ActorID, grid *nodes.Grid) nodes.Agent {
		return s.Agent(*settings.(*S), node, grid)
	}}
	if s.Broker != nil {
		row.Broker = func(settings any, _ clock.ActorID, grid *nodes.Grid) nodes.Broker {
			return s.Broker(*settings.(*S), grid)
		}
	} else if row.PerNode = s.OwnBroker != nil; row.PerNode {
		row.Broker = func(settings any, node clock.ActorID, grid *nodes.Grid) nodes.Broker {
			return s.OwnBroker(*settings.(*S), node, grid)
		}
	}
	choice := config.Choice{
		Name: s.Name, Aliases: s.Aliases, NewSettings: newSettings[S], Abilities: s.Needs,
		Silent: len(s.Messages) == 0, Central: s.Broker != nil, Objectives: s.Objectives,
	}
	if s.Agent == nil || !c.AddScheme(choice, row) {
		return fmt.Errorf("scheme %q needs a name of its own and an Agent function", s.Name)
	}
	return nil
}

func newSettings[S any]() any { return new(S) }
