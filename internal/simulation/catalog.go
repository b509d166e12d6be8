package simulation

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// A Catalog is the policies and schemes that scenarios may name, with their settings' types erased.
// Once it is filled, any number of runs may share it.
type Catalog struct {
	choices  config.Catalog
	policies map[string]func(settings any) nodes.Policy
	schemes  map[string]Scheme
}

// A Scheme makes the actors' parts for one way of brokering.
type Scheme struct {
	Messages []clock.Message
	Agent    func(settings any, node clock.ActorID, grid *nodes.Grid) nodes.Agent
	Notice   func(settings any, grid *nodes.Grid) string // may be nil

	// Both are nil if it has no brokers.
	Brokers   func(settings any, grid *nodes.Grid) []nodes.BrokerSpec
	NewBroker func(settings any, self clock.ActorID, grid *nodes.Grid) nodes.Broker
}

// NewCatalog returns an empty one.
func NewCatalog() *Catalog {
	return &Catalog{policies: map[string]func(any) nodes.Policy{}, schemes: map[string]Scheme{}}
}

// Choices returns what a scenario is checked against.
func (c *Catalog) Choices() config.Catalog { return c.choices }

// AddPolicy refuses a name that is empty or taken.
func (c *Catalog) AddPolicy(choice config.Choice, policy func(settings any) nodes.Policy) error {
	if err := checkNames(&choice, c.choices.Policies); err != nil {
		return err
	}
	c.policies[choice.Name] = policy
	c.choices.Policies = append(c.choices.Policies, choice)
	return nil
}

// AddScheme refuses a name or an alias that is empty or taken, and a message with a mistyped method.
func (c *Catalog) AddScheme(choice config.Choice, scheme Scheme) error {
	if err := checkNames(&choice, c.choices.Schemes); err != nil {
		return err
	}
	for _, m := range scheme.Messages {
		if m == nil {
			return errors.New("one of its Messages is nil; list a value of each type")
		}
		if err := CheckMethods(reflect.TypeOf(m), messageInterfaces...); err != nil {
			return err
		}
	}
	c.schemes[choice.Name] = scheme
	c.choices.Schemes = append(c.choices.Schemes, choice)
	return nil
}

func checkNames(choice *config.Choice, others []config.Choice) error {
	for _, name := range append([]string{choice.Name}, choice.Aliases...) {
		if name == "" {
			return errors.New("it needs a name of its own, and no alias may be empty")
		}
		for _, other := range others {
			if other.IsCalled(name) {
				return fmt.Errorf("%q already stands for %s; give it a name of its own", name, other.Name)
			}
		}
	}
	return nil
}
