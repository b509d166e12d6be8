package config

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/numbers/quantity"
	"github.com/gridweave/gridweave/nodes"
)

// This file has the terms on which a node takes part in the grid: when it does, and for whose jobs.

// Guests limits the jobs of other nodes on a node.
type Guests struct {
	From       []string        `key:"from"`
	MaxCores   *int            `key:"max_cores" min:"1" max:"1000000000"`
	MaxRunTime *clock.Duration `key:"max_run_time" min:"1us"`
	MaxShare   *Share          `key:"max_share"`

	Origins []NodeRange // nil if they may come from anywhere
}

// A Share is a part of a whole, in millionths. It is written as a percentage with its sign, since a bare 0.3 could
// mean 0.3% or 30%.
type Share int64

// WholeShare is 100%.
const WholeShare = 1_000_000

var shares = quantity.Scale{
	What: "a percentage", Examples: "30% or 12.5%", Max: WholeShare,
	Units: []quantity.Unit{{Size: WholeShare / 100, Names: []string{"%"}}, {Size: 1, Names: []string{"ppm"}}},
}

func (s Share) String() string { return string(quantity.AppendMillionths(nil, int64(s)*100)) + "%" }

// UnmarshalText reads a percentage.
func (s *Share) UnmarshalText(text []byte) error {
	n, err := shares.Parse(string(text))
	*s = Share(n)
	return err
}

// Of returns the share of a count, rounded down.
func (s Share) Of(count int64) int64 { return count * int64(s) / WholeShare }

func (r *resolver) checkGuests(path string, g *NodeGroup) {
	if g.Guests == nil {
		return
	}
	for i, name := range g.Guests.From {
		if at := entry(path+".from", i); r.sound(at) {
			g.Guests.Origins = append(g.Guests.Origins, r.findAll(at, name))
		}
	}
	if g.Guests.MaxShare != nil && g.Policy.Name != "" && g.Policy.Abilities&nodes.KeepsLimits == 0 {
		r.reject(path+".max_share", "the policy %s cannot keep guests within a share; use %s, or remove this key",
			g.Policy.Name, r.policiesThatOffer(nodes.KeepsLimits))
	}
}

func (r *resolver) checkPresence(path string, g *NodeGroup) {
	if g.LeavesAt == nil {
		return
	}
	if *g.LeavesAt == 0 || g.JoinsAt != nil && *g.LeavesAt <= *g.JoinsAt {
		r.reject(path+".leaves_at", "the node would never be in the grid; have it leave later than it joins")
	}
	if scheme := &r.Brokering.Scheme; scheme.Name != "" && !scheme.HandsOn {
		able := namesOf(r.catalog.Schemes, func(c Choice) bool { return c.HandsOn })
		r.reject(path+".leaves_at", "%s brokering cannot hand on the jobs of a node that leaves; use %s, or remove this key",
			scheme.Name, able)
	}
}
