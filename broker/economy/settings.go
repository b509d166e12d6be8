package economy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Settings are the scenario's keys for [Broker]. docs/economy.md explains them.
type Settings struct {
	Strategy    string          `key:"strategy" default:"cost-time" oneof:"cost time cost-time conservative-time none"`
	Deadline    *clock.Duration `key:"deadline"`
	Budget      *nodes.Money    `key:"budget" min:"0" max:"1e18"`
	DFactor     *float64        `key:"d_factor" min:"-1" max:"1000"`
	BFactor     *float64        `key:"b_factor" min:"-1" max:"1000"`
	JobsPerCore int             `key:"jobs_per_core" default:"1" min:"1" max:"1000000"`
	ShortPlans  *bool           `key:"short_plans"`
	Users       []user          `key:"users" default:"[]"`
}

// A user holds the terms of one user that differ from the common ones.
type user struct {
	Node     string          `key:"node" required:"yes"`
	Strategy string          `key:"strategy" oneof:"cost time cost-time conservative-time none"`
	Deadline *clock.Duration `key:"deadline"`
	Budget   *nodes.Money    `key:"budget" min:"0" max:"1e18"`
	DFactor  *float64        `key:"d_factor" min:"-1" max:"1000"`
	BFactor  *float64        `key:"b_factor" min:"-1" max:"1000"`
}

func (s Settings) shortPlans() bool { return s.ShortPlans != nil && *s.ShortPlans }

// of returns the settings of the user at a node.
func (s Settings) of(node string) Settings {
	if i := slices.IndexFunc(s.Users, func(u user) bool { return u.Node == node }); i >= 0 {
		u := s.Users[i]
		s.Strategy = cmp.Or(u.Strategy, s.Strategy)
		if u.Deadline != nil || u.DFactor != nil {
			s.Deadline, s.DFactor = u.Deadline, u.DFactor
		}
		if u.Budget != nil || u.BFactor != nil {
			s.Budget, s.BFactor = u.Budget, u.BFactor
		}
	}
	return s
}

// Check refuses a grid with nothing for sale, and terms that contradict each other.
func (s Settings) Check(grid *nodes.Grid) error {
	if !slices.ContainsFunc(grid.Kinds, func(k *nodes.Spec) bool { return k.Price != nil }) {
		return errors.New("no node has a price, so none is for sale; give the nodes one, such as \"price: 1\"")
	}
	for i, u := range s.Users {
		listedTwice := slices.ContainsFunc(s.Users[:i], func(other user) bool { return other.Node == u.Node })
		if listedTwice || !slices.Contains(grid.Names, u.Node) {
			return fmt.Errorf("users: %q is not the name of one node, or is listed twice; "+
				"name each user's node once, such as %q", u.Node, grid.Names[0])
		}
	}
	for node, name := range grid.Names {
		switch own := s.of(name); {
		case own.Deadline != nil && own.DFactor != nil, own.Budget != nil && own.BFactor != nil:
			return errors.New("a limit is given both outright and by a factor; " +
				"keep one of deadline and d_factor, and one of budget and b_factor")
		case (own.DFactor != nil || own.BFactor != nil) && !grid.IsBag(clock.ActorID(node)):
			return fmt.Errorf("a factor needs all of a user's jobs at once, and those of node %s come over time; "+
				"give a deadline and a budget outright", name)
		}
	}
	return nil
}
