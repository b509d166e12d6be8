package gridweave

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/nodes"
)

// An Extension is a [Policy] or a [Scheme] that scenarios may name.
type Extension interface {
	addTo(c *simulation.Catalog, outside bool) error
	schemeNames() []string
}

// NoSettings is the settings type of a policy or scheme that has none.
type NoSettings struct{}

// A Policy is a local scheduler. The tagged fields of the struct S are its keys in a node's entry. S may
// implement [AbilityLimiter], [SpecChecker], [Checkpointer] and [Admitter].
type Policy[S any] struct {
	Name   string
	Offers nodes.Abilities               // what schemes may rely on
	New    func(settings S) nodes.Policy // called for each node
}

// A Scheme is a way of brokering. The tagged fields of the struct S are its keys under brokering. S may
// implement [AbilityNeeder], [GridChecker], [KeyIgnorer], [Ticker] and [Duplicator].
type Scheme[S any] struct {
	Name    string
	Aliases []string
	// Needs is what every node's policy must offer.
	Needs nodes.Abilities
	// Messages has one value of each type that the scheme sends. Only these can cross to another worker.
	Messages []clock.Message
	// Objectives says that the scheme places jobs by [nodes.Grid.Objective].
	Objectives bool
	// Defers says that it keeps a job waiting until the Ready of the offer that [nodes.Grid.Greenest] has chosen.
	Defers bool
	// HandsOn says that its agents deal with [nodes.Node.Evicted], so that nodes may leave the grid.
	HandsOn bool
	// OneCore says that it gives every job one core. A scenario is refused if some job would take more on some node.
	OneCore bool
	// RandomTies sets [nodes.Grid.RandomTies] whatever the scenario's tie_break. A scheme needs it if many nodes race for
	// the same thing, since the lowest-numbered would win every dead heat.
	RandomTies bool
	// Notice returns something that the user should know of the settings on a grid, or "". It is called after their Check.
	Notice func(settings S, grid *nodes.Grid) string
	// Agent makes the scheme's side of one node.
	Agent func(settings S, node clock.ActorID, grid *nodes.Grid) nodes.Agent

	// Broker is short for Brokers and NewBroker with one broker. It sits where the key brokering.at says,
	// or else at the centre of the grid.
	Broker func(settings S, grid *nodes.Grid) nodes.Broker
	// OwnBroker is short for Brokers and NewBroker with a broker beside each node, which serves that node.
	OwnBroker func(settings S, node clock.ActorID, grid *nodes.Grid) nodes.Broker
	// Brokers declares any number of brokers. They are numbered in this order, from [nodes.Grid.Broker] on.
	// It is called before the settings' Check, which then sees them in the grid.
	Brokers func(settings S, grid *nodes.Grid) []nodes.BrokerSpec
	// NewBroker makes one of those that Brokers has declared.
	NewBroker func(settings S, self clock.ActorID, grid *nodes.Grid) nodes.Broker

	// Central lets the key brokering.at place the first of Brokers, which finds that node in [nodes.Grid.BrokerAt].
	Central bool

	// Silent promises that the scheme sends no message, so that shards need not wait for each other.
	Silent bool
}

// A Catalog is the policies and schemes that a program knows.
type Catalog simulation.Catalog

// NewCatalog returns the built-in policies and schemes, and the given ones. It refuses a name or an alias
// that is taken, and a method that has the name of one that Gridweave calls but another signature. A given
// scheme replaces a built-in one of its name that is newer than the first release.
func NewCatalog(extensions ...Extension) (*Catalog, error) {
	c := simulation.NewCatalog()
	own := builtInBeside(extensions)
	for i, e := range slices.Concat(own, extensions) {
		if err := e.addTo(c, i >= len(own)); err != nil {
			return nil, err
		}
	}
	return (*Catalog)(c), nil
}

// Schema returns a JSON Schema of scenarios, for editors.
func (c *Catalog) Schema() ([]byte, error) { return (*simulation.Catalog)(c).Choices().Schema() }

func (Policy[S]) schemeNames() []string   { return nil }
func (s Scheme[S]) schemeNames() []string { return append([]string{s.Name}, s.Aliases...) }

func (p Policy[S]) addTo(c *simulation.Catalog, _ bool) error {
	err := checkSettings[S](policyInterfaces)
	if p.New == nil {
		err = errors.New("it needs a New function")
	}
	if err == nil {
		choice := config.Choice{
			Name: p.Name, NewSettings: newSettings[S], Traits: config.Traits{Abilities: p.Offers}, Refine: refinePolicy,
		}
		err = c.AddPolicy(choice, func(settings any) nodes.Policy { return p.New(*settings.(*S)) })
	}
	if err != nil {
		return fmt.Errorf("policy %q: %w", p.Name, err)
	}
	return nil
}

func (s Scheme[S]) addTo(c *simulation.Catalog, outside bool) error {
	err := s.check()
	if err == nil {
		err = c.AddScheme(s.choice(outside), s.withRoster().erased())
	}
	if err != nil {
		return fmt.Errorf("scheme %q: %w", s.Name, err)
	}
	return nil
}

func (s Scheme[S]) check() error {
	switch {
	case s.Agent == nil:
		return errors.New("it needs an Agent function")
	case (s.Brokers == nil) != (s.NewBroker == nil):
		return errors.New("it has only one of Brokers and NewBroker; give both")
	case s.Brokers != nil && (s.Broker != nil || s.OwnBroker != nil):
		return errors.New("it has Brokers as well as Broker or OwnBroker; keep one of them")
	case s.Central && s.Brokers == nil && s.Broker == nil:
		return errors.New("it is Central but has no Brokers; give them, or remove Central")
	case s.Silent && len(s.Messages) > 0:
		return errors.New("it is Silent but lists Messages; remove one of the two")
	}
	return checkSettings[S](schemeInterfaces)
}

func (s Scheme[S]) choice(outside bool) config.Choice {
	return config.Choice{
		Name: s.Name, Aliases: s.Aliases, NewSettings: newSettings[S], Refine: refineScheme,
		Traits: config.Traits{
			Abilities: s.Needs, Outside: outside, Silent: s.Silent, ListsNoMessages: len(s.Messages) == 0,
			HasBrokers: s.withRoster().Brokers != nil, Central: s.Broker != nil || s.Central, Objectives: s.Objectives,
			Defers: s.Defers, HandsOn: s.HandsOn, OneCore: s.OneCore, RandomTies: s.RandomTies,
		},
	}
}

// withRoster spells out Broker or OwnBroker as Brokers and NewBroker.
func (s Scheme[S]) withRoster() Scheme[S] {
	switch {
	case s.Broker != nil:
		s.Brokers = func(_ S, grid *nodes.Grid) []nodes.BrokerSpec { return []nodes.BrokerSpec{{At: grid.BrokerAt}} }
		s.NewBroker = func(settings S, _ clock.ActorID, grid *nodes.Grid) nodes.Broker { return s.Broker(settings, grid) }
	case s.OwnBroker != nil:
		s.Brokers = func(_ S, grid *nodes.Grid) (brokers []nodes.BrokerSpec) {
			for node := range grid.Broker() {
				brokers = append(brokers, nodes.BrokerSpec{At: node, Serves: []clock.ActorID{node}})
			}
			return brokers
		}
		s.NewBroker = func(settings S, self clock.ActorID, grid *nodes.Grid) nodes.Broker {
			return s.OwnBroker(settings, grid.NodeOf(self), grid)
		}
	}
	return s
}

// erased returns the scheme without the type of its settings, so that one catalog can hold all schemes.
func (s Scheme[S]) erased() simulation.Scheme {
	row := simulation.Scheme{Messages: s.Messages}
	row.Agent = func(settings any, node clock.ActorID, grid *nodes.Grid) nodes.Agent {
		return s.Agent(*settings.(*S), node, grid)
	}
	if s.Notice != nil {
		row.Notice = func(settings any, grid *nodes.Grid) string { return s.Notice(*settings.(*S), grid) }
	}
	if s.Brokers != nil {
		row.Brokers = func(settings any, grid *nodes.Grid) []nodes.BrokerSpec { return s.Brokers(*settings.(*S), grid) }
		row.NewBroker = func(settings any, self clock.ActorID, grid *nodes.Grid) nodes.Broker {
			return s.NewBroker(*settings.(*S), self, grid)
		}
	}
	return row
}

func checkSettings[S any](interfaces []reflect.Type) error {
	if t := reflect.TypeFor[S](); t.Kind() != reflect.Struct {
		return fmt.Errorf("its settings have the type %v; make them a struct, or use NoSettings", t)
	}
	return simulation.CheckMethods(reflect.TypeFor[*S](), interfaces...)
}

func newSettings[S any]() any { return new(S) }
