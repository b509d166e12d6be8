package simulation

import (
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
	Broker   func(settings any, beside clock.ActorID, grid *nodes.Grid) nodes.Broker // or nil
	PerNode  bool                                                                    // there is a broker beside each
}

func (s *Scheme) silent() bool { return len(s.Messages) == 0 }

// NewCatalog returns an empty one.
func NewCatalog() *Catalog {
	return &Catalog{policies: map[string]func(any) nodes.Policy{}, schemes: map[string]Scheme{}}
}

// Choices returns what a scenario is checked against.
func (c *Catalog) Choices() config.Catalog { return c.choices }

// AddPolicy refuses a name that is empty or taken.
func (c *Catalog) AddPolicy(choice config.Choice, policy func(settings any) nodes.Policy) (added bool) {
	if _, taken := c.policies[choice.Name]; taken || choice.Name == "" {
		return false
	}
	c.policies[choice.Name], c.choices.Policies = policy, append(c.choices.Policies, choice)
	return true
}

// AddScheme refuses a name that is empty or taken.
func (c *Catalog) AddScheme(choice config.Choice, scheme Scheme) (added bool) {
	if _, taken := c.schemes[choice.Name]; taken || choice.Name == "" {
		return false
	}
	c.schemes[choice.Name], c.choices.Schemes = scheme, append(c.choices.Schemes, choice)
	return true
}
